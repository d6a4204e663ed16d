// Small things that the API reference promises.
// RUN: env CUDA_LAUNCH_BLOCKING=1 lockstep run %s
// RUN: env CUDA_LAUNCH_BLOCKING=1 lockstep run --target gfx1100 %s
#include <thread>

#define OK(...) (assert((__VA_ARGS__) == cudaSuccess))

__managed__ int counter[2] = {5, 6};
__global__ void count() { ++counter[1]; }
void notKernel() {}

__constant__ char table[100];
__global__ void lookUp(int index) { counter[0] = table[index]; }
__global__ void fault() { __trap(); }

void directionsYieldToArrays() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  int sent = 3, received = 0;
  cudaMemcpy3DParms copy{
      .srcPtr = {&sent, 4, 1, 1}, .extent = {1, 1, 1}, .kind = cudaMemcpyHostToHost};
  OK(cudaMallocArray(&copy.dstArray, &format, 1));
  OK(cudaMemcpy3D(&copy));
  const cudaMemcpy3DPeerParms back{
      .srcArray = copy.dstArray, .dstPtr = {&received, 4, 1, 1}, .extent = {1, 1, 1}};
  OK(cudaMemcpy3DPeer(&back));
  assert(received == 3);
}

#ifndef __LOCKSTEP_AMD__
__global__ void fetchOutside(cudaTextureObject_t texture) { counter[0] = tex1D<int>(texture, -1); }

void bordersOfIntegersAreBits() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  cudaResourceDesc resource{cudaResourceTypeArray};
  const cudaTextureDesc sampling{.addressMode = {cudaAddressModeBorder},
                                 .borderColor = {__builtin_bit_cast(float, 42)}};
  cudaTextureObject_t texture;
  OK(cudaMallocArray(&resource.res.array.array, &format, 1));
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  fetchOutside<<<1, 1>>>(texture);
  assert(counter[0] == 42);
}
#endif

void batchesAndEarlierForms() {
  cudaStream_t stream;
  int* cells;
  OK(cudaStreamCreate(&stream));
  OK(cudaMallocManaged(&cells, 8));
  const int sent[] = {1, 2};
  int* const to[] = {cells + 1, cells};
  const int* const from[] = {sent, sent + 1};
  const size_t sizes[] = {4, 4};
  OK(cudaMemcpyBatchAsync(to, from, sizes, 2, {cudaMemcpySrcAccessOrderAny}, stream));
  OK(cudaMemPrefetchAsync_v2(cells, 8, {cudaMemLocationTypeHost}, 0, stream));
  OK(cudaStreamSynchronize(stream));
  int place;
  OK(cudaMemRangeGetAttribute(&place, 4, cudaMemRangeAttributeLastPrefetchLocation, cells, 8));
  assert(cells[0] == 2 && cells[1] == 1 && place == cudaCpuDeviceId);

  cudaStreamCaptureStatus status;
  cudaGraph_t graph;
  const cudaGraphNode_t* last;
  size_t nodes = 0;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  count<<<1, 1, 0, stream>>>();
  OK(cudaStreamGetCaptureInfo(stream, &status, nullptr, &graph, &last, &nodes));
  assert(nodes == 1);
  OK(cudaStreamEndCapture(stream, &graph));
}

void aFaultLastsUntilAnyThreadResets() {
  fault<<<1, 1>>>();
  assert(cudaGetLastError() == cudaErrorLaunchFailure);
  assert(cudaGetLastError() == cudaErrorLaunchFailure);
  std::thread(cudaDeviceReset).join();
  cudaGetLastError();
  OK(cudaGetLastError());
}

int main() {
  count<<<1, 1>>>();
  assert(counter[1] == 7);
  int copy[2];
  size_t bytes;
  OK(cudaMemcpyFromSymbol(copy, counter, sizeof copy));
  OK(cudaGetSymbolSize(&bytes, counter));
  assert(copy[0] == 5 && copy[1] == 7 && bytes == sizeof copy);
  cudaPointerAttributes where;
  OK(cudaPointerGetAttributes(&where, counter + 1));
  assert(where.type == cudaMemoryTypeManaged);

  cudaKernel_t kernel;
  OK(cudaGetKernel(&kernel, count));
  OK(cudaLaunchKernel((const void*)kernel, 1, 1, nullptr, 0, nullptr));
  assert(counter[1] == 8);
  assert(cudaLaunchKernel(notKernel, 1, 1, nullptr) == cudaErrorInvalidDeviceFunction);

  cudaFuncAttributes attributes;
  OK(cudaFuncSetAttribute(count, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
  OK(cudaFuncGetAttributes(&attributes, count));
  assert(attributes.preferredShmemCarveout == 50);

  cudaStreamAttrValue hint{.accessPolicyWindow = {.num_bytes = 64}}, read;
  OK(cudaStreamSetAttribute(nullptr, cudaStreamAttributeAccessPolicyWindow, &hint));
  OK(cudaStreamGetAttribute(nullptr, cudaStreamAttributeAccessPolicyWindow, &read));
  assert(read.accessPolicyWindow.num_bytes == 64);

  assert(cudaMemcpyPeer(counter, 0, counter + 1, 1, 4) == cudaErrorInvalidDevice);
  assert(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield) ==
         cudaErrorInvalidValue);
  cudaEvent_t event;
  OK(cudaEventCreate(&event));
  assert(cudaStreamWaitEvent(nullptr, event, cudaEventWaitExternal) == cudaErrorIllegalState);

#ifndef __LOCKSTEP_AMD__
  OK(cudaFuncGetAttributes(&attributes, lookUp));
  assert(attributes.constSizeBytes == sizeof table);
  bordersOfIntegersAreBits();
#endif
  directionsYieldToArrays();
  batchesAndEarlierForms();
  aFaultLastsUntilAnyThreadResets();
}
