// NVTX's memory annotations, for our own headers and for NVIDIA's. A handle is its memory's
// address.
#include <nvtx3/nvToolsExtMem.h>

#include "interfaces/driver/api_error.h"
#include "interfaces/driver/callers.h"
#include "interfaces/driver/tools.h"

namespace lockstep::driver {
namespace {

using Kind = engine::Annotation::Kind;

void annotate(Kind kind, const void* address, size_t bytes = 0) {
  engine::DeviceObserver* tool = currentTool();
  if (tool == nullptr) return;
  guarded([&] {
    const engine::CallerScope caller(findCaller());
    tool->annotated({kind, reinterpret_cast<uint64_t>(address), bytes});
  });
}

bool requireFollowed(bool isFollowed, const char* what) {
  if (engine::DeviceObserver* tool = currentTool(); tool != nullptr && !isFollowed)
    tool->ignored(what);
  return isFollowed;
}

bool isLinear(uint32_t type) {
  return requireFollowed(type == NVTX_MEM_TYPE_VIRTUAL_ADDRESS,
                         "NVTX's annotations of CUDA arrays");
}

template <class Element>
const Element& elementAt(const void* first, size_t size, size_t index) {
  return *reinterpret_cast<const Element*>(static_cast<const char*>(first) + index * size);
}

nvtxMemHeapHandle_t registerHeap(nvtxDomainHandle_t /*domain*/, const nvtxMemHeapDesc_t* heap) {
  if (heap == nullptr || heap->typeSpecificDesc == nullptr || !isLinear(heap->type) ||
      !requireFollowed(heap->usage != NVTX_MEM_HEAP_USAGE_TYPE_LAYOUT, "NVTX's layouts"))
    return NVTX_MEM_HEAP_HANDLE_NO_TOOL;
  const auto& range = *static_cast<const nvtxMemVirtualRangeDesc_t*>(heap->typeSpecificDesc);
  annotate(Kind::Pool, range.ptr, range.size);
  return static_cast<nvtxMemHeapHandle_t>(const_cast<void*>(range.ptr));
}

template <Kind kKind>
void changeHeap(nvtxDomainHandle_t /*domain*/, nvtxMemHeapHandle_t heap) {
  annotate(kKind, heap);
}

void registerRegions(nvtxDomainHandle_t /*domain*/, const nvtxMemRegionsRegisterBatch_t* batch) {
  if (batch == nullptr || batch->regionDescElements == nullptr || !isLinear(batch->regionType))
    return;
  for (size_t index = 0; index < batch->regionCount; ++index) {
    const auto& range = elementAt<nvtxMemVirtualRangeDesc_t>(batch->regionDescElements,
                                                             batch->regionDescElementSize, index);
    if (batch->heap != NVTX_MEM_HEAP_HANDLE_NO_TOOL) annotate(Kind::Piece, range.ptr, range.size);
    if (batch->regionHandleElementsOut != nullptr)
      batch->regionHandleElementsOut[index] =
          static_cast<nvtxMemRegionHandle_t>(const_cast<void*>(range.ptr));
  }
}

template <Kind kKind>
void changeRanges(nvtxDomainHandle_t /*domain*/, const nvtxMemRegionsResizeBatch_t* batch) {
  if (batch == nullptr || batch->regionDescElements == nullptr || !isLinear(batch->regionType))
    return;
  for (size_t index = 0; index < batch->regionDescCount; ++index) {
    const auto& range = elementAt<nvtxMemVirtualRangeDesc_t>(batch->regionDescElements,
                                                             batch->regionDescElementSize, index);
    annotate(kKind, range.ptr, range.size);
  }
}

void unregisterRegions(nvtxDomainHandle_t /*domain*/,
                       const nvtxMemRegionsUnregisterBatch_t* batch) {
  if (batch == nullptr || batch->refElements == nullptr) return;
  for (size_t index = 0; index < batch->refCount; ++index)
    annotate(
        Kind::PieceEnds,
        elementAt<nvtxMemRegionRef_t>(batch->refElements, batch->refElementSize, index).pointer);
}

void assignPermissions(nvtxDomainHandle_t /*domain*/, const void* /*batch*/) {
  requireFollowed(false, "NVTX's permissions");
}

void markInitialized(nvtxDomainHandle_t domain, CUstream /*stream*/, uint8_t /*isPerThread*/,
                     const nvtxMemRegionsResizeBatch_t* batch) {
  changeRanges<Kind::Written>(domain, batch);
}

/// What NVIDIA's headers give to a tool, for it to fill the slots.
struct Extension {
  struct Segment {
    size_t id;
    size_t slotCount;
    void** slots;
  };

  uint16_t version, size, module, compatibility;
  size_t segmentCount;
  const Segment* segments;
};

}  // namespace

extern "C" __attribute__((visibility("default"))) void* cuLockstepNvtxFunction(int slot) {
  switch (slot) {
    case __kLockstepHeapRegister:
      return reinterpret_cast<void*>(registerHeap);
    case __kLockstepHeapUnregister:
      return reinterpret_cast<void*>(changeHeap<Kind::PoolEnds>);
    case __kLockstepHeapReset:
      return reinterpret_cast<void*>(changeHeap<Kind::PoolResets>);
    case __kLockstepRegionsRegister:
      return reinterpret_cast<void*>(registerRegions);
    case __kLockstepRegionsResize:
      return reinterpret_cast<void*>(changeRanges<Kind::PieceResized>);
    case __kLockstepRegionsUnregister:
      return reinterpret_cast<void*>(unregisterRegions);
    case __kLockstepPermissionsAssign:
      return reinterpret_cast<void*>(assignPermissions);
    case __kLockstepMarkInitialized:
      return reinterpret_cast<void*>(markInitialized);
    default:
      return nullptr;
  }
}

// NOLINTNEXTLINE(readability-identifier-naming): NVTX looks it up by this name.
extern "C" __attribute__((visibility("default"))) int InitializeInjectionNvtxExtension(
    const void* info) {
  const Extension& extension = *static_cast<const Extension*>(info);
  if (extension.module != NVTX_EXT_MODULEID_MEM || extension.segmentCount == 0) return 0;
  const Extension::Segment& segment = extension.segments[0];
  for (size_t slot = 0; slot < segment.slotCount; ++slot) {
    if (void* function = cuLockstepNvtxFunction(static_cast<int>(slot)))
      segment.slots[slot] = function;
  }
  return 1;
}

}  // namespace lockstep::driver
