// A child doubles its parent's memory, and tells it so with an event.
// RUN: lockstep run %s
// RUN: lockstep check %s
#include <sys/wait.h>
#include <unistd.h>

struct Handles {
  cudaIpcMemHandle_t memory;
  cudaIpcEventHandle_t event;
};

__global__ void fill(int* values) { values[threadIdx.x] = threadIdx.x; }
__global__ void twice(int* values) { values[threadIdx.x] *= 2; }

int serve(int channel) {
  Handles handles;
  int* values;
  cudaEvent_t done;
  assert(read(channel, &handles, sizeof handles) == sizeof handles);
  assert(!cudaIpcOpenMemHandle((void**)&values, handles.memory, cudaIpcMemLazyEnablePeerAccess));
  assert(!cudaIpcOpenEventHandle(&done, handles.event));
  twice<<<1, 32>>>(values);
  assert(!cudaEventRecord(done) && !cudaDeviceSynchronize());
  return cudaIpcCloseMemHandle(values);
}

// A pointer belongs to one pool.
void importsFromItsPool() {
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.handleTypes = cudaMemHandleTypePosixFileDescriptor;
  properties.location.type = cudaMemLocationTypeDevice;
  cudaMemPool_t own[2], imported[2];
  for (int i = 0; i < 2; ++i) {
    int file = -1;
    assert(!cudaMemPoolCreate(&own[i], &properties));
    assert(!cudaMemPoolExportToShareableHandle(&file, own[i], properties.handleTypes, 0));
    assert(!cudaMemPoolImportFromShareableHandle(&imported[i], (void*)(long)file,
                                                 properties.handleTypes, 0));
  }
  void* pointer;
  cudaMemPoolPtrExportData data;
  assert(!cudaMallocAsync(&pointer, 4, own[1], 0) && !cudaMemPoolExportPointer(&data, pointer));
  assert(cudaMemPoolImportPointer(&pointer, imported[0], &data) == cudaErrorInvalidValue);
  assert(!cudaMemPoolImportPointer(&pointer, imported[1], &data));
}

int main() {
  int ends[2], status = -1, last = 0, *values;
  assert(!pipe(ends));
  if (fork() == 0) return close(ends[1]), serve(ends[0]);

  Handles handles;
  cudaEvent_t done;
  assert(!cudaMalloc(&values, 32 * 4));
  fill<<<1, 32>>>(values);
  assert(!cudaDeviceSynchronize());
  assert(!cudaEventCreateWithFlags(&done, cudaEventInterprocess | cudaEventDisableTiming));
  assert(!cudaIpcGetMemHandle(&handles.memory, values));
  assert(!cudaIpcGetEventHandle(&handles.event, done));
  void* own;
  assert(cudaIpcOpenMemHandle(&own, handles.memory, cudaIpcMemLazyEnablePeerAccess));
  assert(write(ends[1], &handles, sizeof handles) == sizeof handles);
  assert(wait(&status) > 0 && status == 0);
  assert(!cudaEventSynchronize(done));
  assert(!cudaMemcpy(&last, values + 31, 4, cudaMemcpyDeviceToHost) && last == 62);
  assert(!cudaFree(values));
  importsFromItsPool();
}
