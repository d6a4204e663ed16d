// RUN: lockstep run %s --engine interpreter | grep -x ok
// RUN: lockstep run %s --engine jit-only | grep -x ok

// The host runtime: a pipeline over two streams ordered by an event, async copies, a host callback,
// pinned, mapped and managed memory, and the error codes of bad calls, none of which is sticky.
#include <cstdio>
#include <initializer_list>

#define EXPECT(condition) \
  if (!(condition)) return printf("line %d: %s\n", __LINE__, #condition), 1
#define OK(call) EXPECT((call) == cudaSuccess)

constexpr int N = 4096;
constexpr size_t BYTES = N * sizeof(int);

__global__ void affine(const int* in, int* out, int a, int b) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = a * in[i] + b;
}
__global__ void nothing() {}

void bumpAll(void* data) {
  for (int i = 0; i < N; ++i) ++static_cast<int*>(data)[i];
}

// Which of the two codes a bad launch gives depends on the CUDA version.
bool rejected(dim3 grid, dim3 block, size_t shared = 0) {
  nothing<<<grid, block, shared>>>();
  cudaError_t error = cudaPeekAtLastError();
  return (error == cudaErrorInvalidConfiguration || error == cudaErrorInvalidValue) &&
         cudaGetLastError() == error && cudaGetLastError() == cudaSuccess;
}

int main() {
  int *pinned, *mapped, *mappedOnDevice, *managed, *a, *b, devices;
  cudaStream_t first, second;
  cudaEvent_t start, handOver, stop;
  OK(cudaMallocHost(&pinned, BYTES));
  OK(cudaHostAlloc(&mapped, BYTES, cudaHostAllocMapped));
  OK(cudaHostGetDevicePointer(&mappedOnDevice, mapped, 0));
  OK(cudaMallocManaged(&managed, BYTES));
  OK(cudaMalloc(&a, BYTES));
  OK(cudaMalloc(&b, BYTES));
  OK(cudaStreamCreate(&first));
  OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&stop));
  OK(cudaEventCreateWithFlags(&handOver, cudaEventDisableTiming));
  for (int i = 0; i < N; ++i) pinned[i] = i;

  OK(cudaEventRecord(start, first));
  OK(cudaLaunchHostFunc(first, bumpAll, pinned));
  OK(cudaMemcpyAsync(a, pinned, BYTES, cudaMemcpyHostToDevice, first));
  affine<<<N / 256, 256, 0, first>>>(a, b, 3, 0);
  OK(cudaEventRecord(handOver, first));
  OK(cudaStreamWaitEvent(second, handOver, 0));
  OK(cudaMemsetAsync(a, 1, BYTES, second));
  OK(cudaMemcpyAsync(a, b, BYTES / 2, cudaMemcpyDeviceToDevice, second));
  affine<<<N / 256, 256, 0, second>>>(a, mappedOnDevice, 2, 5);
  OK(cudaMemcpyAsync(pinned, b, BYTES, cudaMemcpyDefault, second));
  OK(cudaEventRecord(stop, second));
  OK(cudaEventSynchronize(stop));
  OK(cudaEventQuery(handOver));
  OK(cudaStreamQuery(second));
  float milliseconds = -1;
  OK(cudaEventElapsedTime(&milliseconds, start, stop));
  EXPECT(milliseconds >= 0);
  for (int i = 0; i < N; ++i) {
    EXPECT(pinned[i] == 3 * (i + 1));
    EXPECT(mapped[i] == 2 * (i < N / 2 ? 3 * (i + 1) : 0x01010101) + 5);
  }

  EXPECT(rejected(1, 1025));
  EXPECT(rejected(0, 32));
  EXPECT(rejected(1, dim3(32, 32, 2)));
  EXPECT(rejected(1, 32, 1 << 20));
  void* huge;
  EXPECT(cudaMalloc(&huge, size_t(1) << 50) == cudaErrorMemoryAllocation);
  OK(cudaGetDeviceCount(&devices));
  EXPECT(cudaSetDevice(devices) == cudaErrorInvalidDevice);
  EXPECT(cudaEventElapsedTime(&milliseconds, start, handOver) == cudaErrorInvalidResourceHandle);
  EXPECT(cudaGetLastError() == cudaErrorInvalidResourceHandle);

  for (int i = 0; i < N; ++i) managed[i] = -i;
  affine<<<N / 256, 256, 0, first>>>(managed, managed, 7, 1);
  affine<<<N / 256, 256>>>(managed, managed, 2, 0);  // The default stream waits for `first`.
  OK(cudaGetLastError());
  OK(cudaDeviceSynchronize());
  for (int i = 0; i < N; ++i) EXPECT(managed[i] == 2 - 14 * i);

  for (cudaEvent_t event : {start, handOver, stop}) OK(cudaEventDestroy(event));
  for (cudaStream_t stream : {first, second}) OK(cudaStreamDestroy(stream));
  for (int* p : {pinned, mapped}) OK(cudaFreeHost(p));
  for (int* p : {a, b, managed, static_cast<int*>(nullptr)}) OK(cudaFree(p));
  puts("ok");
}
