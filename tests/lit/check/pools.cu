// An allocator that describes itself with NVTX's calls.
// RUN: %expect %s --target sm_80
// RUN: %expect %s --target gfx1100
// RUN: lockstep run %s
#include <nvtx3/nvToolsExtMemCudaRt.h>

#include "Inputs/buffers.h"

class Pool {
 public:
  Pool() {
    const nvtxMemVirtualRangeDesc_t whole{4096, start_};
    nvtxMemHeapDesc_t heap{NVTX_EXT_COMPATID_MEM, sizeof heap};
    heap.usage = NVTX_MEM_HEAP_USAGE_TYPE_SUB_ALLOCATOR;
    heap.type = NVTX_MEM_TYPE_VIRTUAL_ADDRESS;
    heap.typeSpecificDescSize = sizeof whole;
    heap.typeSpecificDesc = &whole;
    heap_ = nvtxMemHeapRegister(domain_, &heap);
  }

  int* take(size_t offset, size_t words) {
    const nvtxMemVirtualRangeDesc_t range{4 * words, start_ + offset};
    const nvtxMemRegionsRegisterBatch_t batch{
        NVTX_EXT_COMPATID_MEM, sizeof batch, NVTX_MEM_TYPE_VIRTUAL_ADDRESS, heap_, 1, sizeof range, &range};
    nvtxMemRegionsRegister(domain_, &batch);
    return reinterpret_cast<int*>(start_ + offset);
  }
  void resize(int* piece, size_t words) {
    const nvtxMemVirtualRangeDesc_t range{4 * words, piece};
    const nvtxMemRegionsResizeBatch_t batch{NVTX_EXT_COMPATID_MEM, sizeof batch, NVTX_MEM_TYPE_VIRTUAL_ADDRESS, 1,
                                            sizeof range,          &range};
    nvtxMemRegionsResize(domain_, &batch);
  }
  void markInitialized(int* piece, size_t words) {
    const nvtxMemVirtualRangeDesc_t range{4 * words, piece};
    const nvtxMemMarkInitializedBatch_t batch{NVTX_EXT_COMPATID_MEM, sizeof batch, NVTX_MEM_TYPE_VIRTUAL_ADDRESS, 1,
                                              sizeof range,          &range};
    nvtxMemCudaMarkInitialized(domain_, nullptr, 0, &batch);
  }
  void free(int* piece) {
    const nvtxMemRegionRef_t reference{piece};
    const nvtxMemRegionsUnregisterBatch_t batch{
        NVTX_EXT_COMPATID_MEM, sizeof batch, NVTX_MEM_REGION_REF_TYPE_POINTER, 1, sizeof reference, &reference};
    nvtxMemRegionsUnregister(domain_, &batch);
  }
  void clear() { cudaMemset(start_, 0, 4096); }
  void reset() { nvtxMemHeapReset(domain_, heap_); }
  void end() { nvtxMemHeapUnregister(domain_, heap_); }

 private:
  char* start_ = fresh<char>(4096);
  nvtxDomainHandle_t domain_ = nvtxDomainCreateA("pool");
  nvtxMemHeapHandle_t heap_;
};

__global__ void bump(int* data) { ++data[threadIdx.x]; }
__global__ void intoGap(int* data) { data[threadIdx.x] = 1; }        // BUG: out-of-bounds
__global__ void intoNeighbour(int* data) { data[threadIdx.x] = 1; }  // BUG: out-of-bounds
__global__ void afterFree(int* data) { data[threadIdx.x] = 1; }      // BUG: use-after-free
__global__ void afterReset(int* data) { data[threadIdx.x] = 1; }     // BUG: use-after-free
__global__ void afterReuse(int* data) { ++data[threadIdx.x]; }       // BUG: uninitialized
__global__ void hold(const volatile int* released) {
  while (*released == 0) {}
}

int main() {
  Pool pool;
  int *first = pool.take(0, 8), *second = pool.take(256, 8), *third = pool.take(288, 8);
  pool.clear();
  bump<<<1, 8>>>(first);
  intoGap<<<1, 9>>>(first);
  intoNeighbour<<<1, 9>>>(second);
  cudaMemset(third, 0, 36);  // BUG: out-of-bounds
  pool.resize(first, 16);
  bump<<<1, 16>>>(first);
  pool.free(second);
  afterFree<<<1, 8>>>(second);
  afterReuse<<<1, 8>>>(pool.take(256, 8));
  pool.free(second);
  pool.markInitialized(pool.take(256, 8), 8);
  bump<<<1, 8>>>(second);

  // A free in the order of the stream, while the kernel is still to run.
  int* released;
  cudaMallocHost(&released, sizeof(int));
  *released = 0;
  hold<<<1, 1>>>(released);
  bump<<<1, 8>>>(third);
  pool.free(third);
  __atomic_store_n(released, 1, __ATOMIC_RELEASE);
  cudaDeviceSynchronize();

  pool.reset();
  afterReset<<<1, 8>>>(first);
  pool.end();
  bump<<<1, 32>>>(first);
  return finish();
}
