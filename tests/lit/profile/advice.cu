// Each kernel has one fault, which must lead its advice, at its line, for both instruction sets.
// RUN: lockstep profile %s --target sm_86 --lines --json %t.json 2>&1 | FileCheck %s
// RUN: %adds_up %t.json
// RUN: lockstep profile %s --target gfx1100 --lines --json %t.json 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,AMD
// RUN: %adds_up %t.json

// The summary of them all fits a screen.
// RUN: lockstep profile %s --target gfx1100 2> %t.txt
// RUN: %python -c "import sys; lines = sys.stdin.read().splitlines(); \
// RUN:   assert 12 < len(lines) <= 24 and max(map(len, lines)) <= 100" < %t.txt

struct Particle {
  float x, y, z, mass;
};

// CHECK-LABEL: {{^}}structs(
// CHECK: ~saves
// CHECK-NEXT: advice.cu:[[@LINE+2]]: a store uses 25% of its sectors at a stride of 16 bytes
// CHECK: split the structs into arrays
__global__ void structs(Particle* all) { all[threadIdx.x].mass = 1; }

// CHECK-LABEL: {{^}}misaligned(
// CHECK: ~saves
// CHECK-NEXT: advice.cu:[[@LINE+1]]: a store uses 80% of its sectors; align each row to 32 bytes
__global__ void misaligned(float* out) { out[threadIdx.x + 1] = 1; }

// CHECK-LABEL: {{^}}column(
// CHECK: ~saves
// CHECK-NEXT: advice.cu:[[@LINE+4]]: 16-way bank conflict in a load at a stride of 64 bytes; pad
__global__ void column(float* out) {
  __shared__ volatile float rows[256][16];
  float sum = 0;
  for (int k = 0; k < 16; ++k) sum += rows[threadIdx.x][k];
  out[threadIdx.x] = sum;
}

// CHECK-LABEL: {{^}}uneven(
// CHECK: ~saves
// CHECK-NEXT: advice.cu:[[@LINE+4]]: a branch diverges
__global__ void uneven(float* out) {
  float x = 0;
#pragma unroll 1
  for (int k = 0; k <= threadIdx.x % 32 * 20; ++k) x = x * 0.5f + 1;
  out[threadIdx.x] = x;
}

// CHECK-LABEL: {{^}}contended(
// CHECK: ~saves
// CHECK-NEXT: advice.cu:[[@LINE+1]]: 94% of an atomic's lanes repeat an address
__global__ void contended(int* out) { atomicAdd(&out[threadIdx.x % 2], 1); }

// CHECK-LABEL: {{^}}indexed(
// CHECK: ~saves
// CHECK-NEXT: advice.cu:[[@LINE+3]]: local memory holds
__global__ void indexed(int* out, int which) {
  volatile int table[64];
  for (int k = 0; k < 64; ++k) table[k] = k;
  out[threadIdx.x] = table[which];
}

// CHECK-LABEL: {{^}}promoted(
// CHECK: ~saves
// CHECK-NEXT: advice.cu:[[@LINE+3]]: double precision
__global__ void promoted(float* out) {
  float x = threadIdx.x;
  for (int k = 0; k < 50; ++k) x = x * 0.3 + 1;
  out[threadIdx.x] = x;
}

// CHECK-LABEL: {{^}}rereading(
// CHECK: ~saves
// CHECK-NEXT: advice.cu:[[@LINE+3]]: the kernel loads each byte about {{[0-9]+}} times
__global__ void rereading(const float* in, float* out) {
  float sum = 0;
  for (int k = 0; k < 256; ++k) sum += in[k * 32 + threadIdx.x % 32];
  out[threadIdx.x] = sum;
}

// CHECK-LABEL: {{^}}narrow(
// CHECK: ~saves
// CHECK-NEXT: blocks end in a partly empty wave; use a multiple of 32 threads
__global__ void narrow(float* out) {
  float x = threadIdx.x;
  for (int k = 0; k < 50; ++k) x = x * x * 1e-3f + 1;
  out[threadIdx.x] = x;
}

template <int kFactor>
__device__ float shrink(float x) {
  for (int k = 0; k < 50; ++k) x = x * (0.1f * kFactor) + 1;
  return x;
}
__device__ float (*ways[])(float) = {shrink<1>, shrink<2>, shrink<3>, shrink<4>};

// CHECK-LABEL: {{^}}pointers(
// AMD: 32 trips in 8 waterfall loops
// CHECK: ~saves
// AMD-NEXT: advice.cu:[[@LINE+1]]: a waterfall loop takes 4.0 trips
__global__ void pointers(float* out) { out[threadIdx.x] = ways[threadIdx.x % 4](threadIdx.x); }

// CHECK-LABEL: {{^}}faultless(
// CHECK-NOT: advice{{$}}
__global__ void faultless(float* out) { out[threadIdx.x] *= 2; }

int main() {
  float* data;
  cudaMalloc(&data, 1 << 16);
  structs<<<1, 256>>>(reinterpret_cast<Particle*>(data));
  misaligned<<<1, 256>>>(data);
  column<<<1, 256>>>(data);
  uneven<<<1, 256>>>(data);
  contended<<<1, 256>>>(reinterpret_cast<int*>(data));
  indexed<<<1, 256>>>(reinterpret_cast<int*>(data), 3);
  promoted<<<1, 256>>>(data);
  rereading<<<1, 1024>>>(data, data + 8192);
  narrow<<<1, 8>>>(data);
  pointers<<<1, 256>>>(data);
  faultless<<<1, 256>>>(data);
  return cudaDeviceSynchronize();
}
