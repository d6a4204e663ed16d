// The parts of the runtime API that do more than pass a call on to the driver.
//
// RUN: lockstep run %s --target sm_86 | FileCheck %s -DARCH=sm_86 -DMAJOR=8
// RUN: lockstep run %s --target gfx1100 | FileCheck %s -DARCH=gfx1100 -DMAJOR=11
// RUN: lockstep run %s --target sm_86 -DCUDA_API_PER_THREAD_DEFAULT_STREAM | FileCheck %s -DARCH=sm_86 -DMAJOR=8
#include <cstdio>
#include <cstring>

#define EXPECT(condition) \
  if (!(condition)) return printf("line %d: %s\n", __LINE__, #condition), 1
#define OK(call) EXPECT((call) == cudaSuccess)

__constant__ int factors[2];
__managed__ int product = 1;

__global__ void __launch_bounds__(128) multiply(int index, double extra) {
  product *= factors[index] + extra;
}

cudaMemoryType typeOf(const void* pointer) {
  cudaPointerAttributes attributes;
  return cudaPointerGetAttributes(&attributes, pointer) == cudaSuccess ? attributes.type
                                                                       : cudaMemoryType(-1);
}

int main() {
  cudaDeviceProp properties;
  OK(cudaGetDeviceProperties(&properties, 0));
  // CHECK: ([[ARCH]]) [[MAJOR]] 32
  printf("%s %d %d\n", strrchr(properties.name, '('), properties.major, properties.warpSize);

  const int values[] = {3, 5};
  OK(cudaMemcpyToSymbol(factors, values, sizeof values));
  EXPECT(cudaMemcpyToSymbol(factors, values, 8, 4) == cudaErrorInvalidValue);
  EXPECT(cudaMemcpyToSymbol(values, values, 4) == cudaErrorInvalidSymbol);
  EXPECT(cudaMemcpyToSymbol(factors, values, 4, 0, cudaMemcpyDeviceToHost) ==
         cudaErrorInvalidMemcpyDirection);
  EXPECT(cudaGetLastError() == cudaErrorInvalidMemcpyDirection &&
         cudaGetLastError() == cudaSuccess);

  int grid, block;
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, multiply));
  EXPECT(block == 128 &&
         grid == properties.multiProcessorCount * properties.maxThreadsPerMultiProcessor / 128);

  cudaLaunchConfig_t config = {1, 1};
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  OK(cudaStreamCreate(&config.stream));
  OK(cudaStreamBeginCapture(config.stream, cudaStreamCaptureModeGlobal));
  OK(cudaLaunchKernelEx(&config, multiply, 1, 2));
  OK(cudaStreamEndCapture(config.stream, &graph));
  OK(cudaGraphInstantiate(&executable, graph));
  multiply<<<1, 1>>>(0, 0);
  OK(cudaStreamSynchronize(0));
  for (int count = 0; count < 2; ++count) OK(cudaGraphLaunch(executable, config.stream));
  OK(cudaThreadSynchronize());
  int copied = 0;
  OK(cudaMemcpyFromSymbol(&copied, product, sizeof copied));
  EXPECT(product == 3 * 7 * 7 && copied == product);

  cudaPitchedPtr box;
  char rows[] = "............";
  OK(cudaMalloc3D(&box, make_cudaExtent(3, 2, 2)));
  OK(cudaMemset3D(box, '-', make_cudaExtent(3, 2, 2)));
  OK(cudaMemset3D(box, 'x', make_cudaExtent(2, 1, 2)));
  OK(cudaMemcpy2D(rows, 3, box.ptr, box.pitch, 3, 4, cudaMemcpyDeviceToHost));
  EXPECT(strcmp(rows, "xx----xx----") == 0);

  void *pinned, *managed;
  OK(cudaMallocHost(&pinned, 4));
  OK(cudaMallocManaged(&managed, 4));
  OK(cudaMemPrefetchAsync(managed, 4, 0));
  EXPECT(typeOf(box.ptr) == cudaMemoryTypeDevice && typeOf(pinned) == cudaMemoryTypeHost);
  EXPECT(typeOf(managed) == cudaMemoryTypeManaged && typeOf(rows) == cudaMemoryTypeUnregistered);

  // CHECK-NEXT: out of memory; stream capture unjoined
  printf("%s; %s\n", cudaGetErrorString(cudaErrorMemoryAllocation),
         cudaGetErrorString(cudaErrorStreamCaptureUnjoined));
}
