// The constructors and destructors of a source's globals can launch its kernels.
// RUN: lockstep run %s | FileCheck %s
// RUN: lockstep run %s --target gfx1100 | FileCheck %s
// CHECK:      first 1
// CHECK-NEXT: second 2
// CHECK-NEXT: main 3
// CHECK-NEXT: second 4
// CHECK-NEXT: first 5

__managed__ int launches;

__global__ void count() { ++launches; }

void launch(const char* name) {
  count<<<1, 1>>>();
  cudaDeviceSynchronize();
  printf("%s %d\n", name, launches);
}

struct Launcher {
  explicit Launcher(const char* name) : name(name) { launch(name); }
  ~Launcher() { launch(name); }
  const char* name;
} first("first"), second("second");

int main() { launch("main"); }
