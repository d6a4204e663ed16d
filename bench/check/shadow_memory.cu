// Prints how much memory the process holds at its peak, per byte of device memory that it touches.
//   lockstep run|check shadow_memory.cu -- PATTERN MEBIBYTES LAUNCHES
// The difference between the two commands is the shadow memory.
#include <sys/resource.h>

#include <cstdio>
#include <cstdlib>
#include <string>

// Each word is read and written by one thread.
__global__ void stream(unsigned* data, size_t words) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (i < words) data[i] += i;
}

// The worst case: each byte has readers in several blocks, on several lines.
__global__ void crowded(const unsigned char* bytes, size_t size, unsigned* out) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  unsigned sum = bytes[i];
  sum += bytes[(i + 1000) % size];
  if (sum == 1) *out = sum;
}

static long peakKibibytes() {
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

int main(int argc, char** argv) {
  if (argc != 4) return fputs("expected: stream|crowded MEBIBYTES LAUNCHES\n", stderr), 2;
  const size_t size = size_t(atoi(argv[2])) << 20;
  const auto run = [&](size_t bytes, int launches) {
    unsigned* data;
    cudaMalloc(&data, bytes + 4);
    cudaMemset(data, 0, bytes);
    for (int launch = 0; launch < launches; ++launch) {
      if (std::string(argv[1]) == "stream") {
        stream<<<bytes / 4 / 256, 256>>>(data, bytes / 4);
      } else {
        crowded<<<bytes / 256, 256>>>(reinterpret_cast<unsigned char*>(data), bytes,
                                      data + bytes / 4);
      }
    }
    return cudaFree(data) == cudaSuccess;
  };
  const bool warm = run(1024, 1);
  const long before = peakKibibytes();
  if (!warm || !run(size, atoi(argv[3]))) return 1;
  printf("%.1f\n", (peakKibibytes() - before) * 1024.0 / size);
}
