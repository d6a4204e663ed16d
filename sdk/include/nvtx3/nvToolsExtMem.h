// An allocator describes its pools and their pieces with these calls, and `lockstep check` then
// knows their bounds. Otherwise they do nothing.
#pragma once

#include <dlfcn.h>

#include "nvToolsExt.h"

#define NVTX_EXT_MODULEID_MEM 1
#define NVTX_EXT_COMPATID_MEM 0x0102

#define NVTX_MEM_HEAP_HANDLE_PROCESS_WIDE ((nvtxMemHeapHandle_t)0)
#define NVTX_MEM_HEAP_HANDLE_NO_TOOL ((nvtxMemHeapHandle_t)(intptr_t)-1)
#define NVTX_MEM_REGION_HANDLE_NO_TOOL ((nvtxMemRegionHandle_t)(intptr_t)-1)
#define NVTX_MEM_PERMISSIONS_HANDLE_PROCESS_WIDE ((nvtxMemPermissionsHandle_t)0)
#define NVTX_MEM_HEAP_USAGE_UNKNOWN 0
#define NVTX_MEM_HEAP_USAGE_TYPE_SUB_ALLOCATOR 1
#define NVTX_MEM_HEAP_USAGE_TYPE_LAYOUT 2
#define NVTX_MEM_TYPE_UNKNOWN 0
#define NVTX_MEM_TYPE_VIRTUAL_ADDRESS 1
#define NVTX_MEM_REGION_REF_TYPE_UNKNOWN 0
#define NVTX_MEM_REGION_REF_TYPE_POINTER 1
#define NVTX_MEM_REGION_REF_TYPE_HANDLE 2
#define NVTX_MEM_PERMISSIONS_REGION_FLAGS_NONE 0
#define NVTX_MEM_PERMISSIONS_REGION_FLAGS_READ 1
#define NVTX_MEM_PERMISSIONS_REGION_FLAGS_WRITE 2
#define NVTX_MEM_PERMISSIONS_REGION_FLAGS_ATOMIC 4
#define NVTX_MEM_PERMISSIONS_REGION_FLAGS_RESET 8

typedef struct nvtxMemHeap_v1* nvtxMemHeapHandle_t;
typedef struct nvtxMemRegion_v1* nvtxMemRegionHandle_t;
typedef struct nvtxMemPermissions_v1* nvtxMemPermissionsHandle_t;

typedef union nvtxMemRegionRef_t {
  const void* pointer;
  nvtxMemRegionHandle_t handle;
} nvtxMemRegionRef_t;

typedef struct nvtxMemVirtualRangeDesc_v1 {
  size_t size;
  const void* ptr;
} nvtxMemVirtualRangeDesc_t;

typedef struct nvtxMemHeapDesc_v1 {
  uint16_t extCompatID, structSize;
  uint32_t reserved0, usage, type;
  size_t typeSpecificDescSize;
  const void* typeSpecificDesc;
  uint32_t category, messageType;
  nvtxMessageValue_t message;
} nvtxMemHeapDesc_t;

typedef struct nvtxMemRegionsRegisterBatch_v1 {
  uint16_t extCompatID, structSize;
  uint32_t regionType;
  nvtxMemHeapHandle_t heap;
  size_t regionCount, regionDescElementSize;
  const void* regionDescElements;
  nvtxMemRegionHandle_t* regionHandleElementsOut;
} nvtxMemRegionsRegisterBatch_t;

typedef struct nvtxMemRegionsResizeBatch_v1 {
  uint16_t extCompatID, structSize;
  uint32_t regionType;
  size_t regionDescCount, regionDescElementSize;
  const void* regionDescElements;
} nvtxMemRegionsResizeBatch_t;

typedef struct nvtxMemRegionsUnregisterBatch_v1 {
  uint16_t extCompatID, structSize;
  uint32_t refType;
  size_t refCount, refElementSize;
  const nvtxMemRegionRef_t* refElements;
} nvtxMemRegionsUnregisterBatch_t;

typedef struct nvtxMemRegionNameDesc_v1 {
  uint32_t regionRefType, nameType;
  nvtxMemRegionRef_t region;
  nvtxMessageValue_t name;
  uint32_t category, reserved0;
} nvtxMemRegionNameDesc_t;

typedef struct nvtxMemRegionsNameBatch_v1 {
  uint16_t extCompatID, structSize;
  uint32_t reserved0;
  size_t regionCount, regionElementSize;
  const nvtxMemRegionNameDesc_t* regionElements;
  size_t reserved1;
} nvtxMemRegionsNameBatch_t;

typedef struct nvtxMemPermissionsAssignRegionDesc_v1 {
  uint32_t flags, regionRefType;
  nvtxMemRegionRef_t region;
} nvtxMemPermissionsAssignRegionDesc_t;

typedef struct nvtxMemPermissionsAssignBatch_v1 {
  uint16_t extCompatID, structSize;
  uint32_t reserved0;
  nvtxMemPermissionsHandle_t permissions;
  size_t regionCount, regionElementSize;
  const nvtxMemPermissionsAssignRegionDesc_t* regionElements;
  size_t reserved1;
} nvtxMemPermissionsAssignBatch_t;

/// As NVTX numbers them for tools.
enum __LockstepMemorySlot {
  __kLockstepHeapRegister,
  __kLockstepHeapUnregister,
  __kLockstepHeapReset,
  __kLockstepRegionsRegister,
  __kLockstepRegionsResize,
  __kLockstepRegionsUnregister,
  __kLockstepPermissionsAssign = 7,
  __kLockstepMarkInitialized = 16
};

/// Null unless the virtual GPU is in use. It is loaded by the time that there is memory to
/// describe.
static __inline__ void* __lockstepMemoryFunction(int slot) {
  static void* (*find)(int);
  static int hasLooked;
  if (!__atomic_load_n(&hasLooked, __ATOMIC_ACQUIRE)) {
    void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (driver == NULL) return NULL;
    __atomic_store_n(&find, (void* (*)(int))dlsym(driver, "cuLockstepNvtxFunction"),
                     __ATOMIC_RELAXED);
    __atomic_store_n(&hasLooked, 1, __ATOMIC_RELEASE);
  }
  return find != NULL ? find(slot) : NULL;
}

static __inline__ nvtxMemHeapHandle_t nvtxMemHeapRegister(nvtxDomainHandle_t domain,
                                                          const nvtxMemHeapDesc_t* heap) {
  void* function = __lockstepMemoryFunction(__kLockstepHeapRegister);
  return function != NULL ? ((__typeof__(&nvtxMemHeapRegister))function)(domain, heap)
                          : NVTX_MEM_HEAP_HANDLE_NO_TOOL;
}

#define __CALL(name, Subject)                                                        \
  static __inline__ void nvtxMem##name(nvtxDomainHandle_t domain, Subject subject) { \
    void* function = __lockstepMemoryFunction(__kLockstep##name);                    \
    if (function != NULL) ((__typeof__(&nvtxMem##name))function)(domain, subject);   \
  }
__CALL(HeapUnregister, nvtxMemHeapHandle_t)
__CALL(HeapReset, nvtxMemHeapHandle_t)
__CALL(RegionsRegister, const nvtxMemRegionsRegisterBatch_t*)
__CALL(RegionsResize, const nvtxMemRegionsResizeBatch_t*)
__CALL(RegionsUnregister, const nvtxMemRegionsUnregisterBatch_t*)
__CALL(PermissionsAssign, const nvtxMemPermissionsAssignBatch_t*)
#undef __CALL

static __inline__ void nvtxMemRegionsName(__attribute__((unused)) nvtxDomainHandle_t domain,
                                          __attribute__((unused))
                                          const nvtxMemRegionsNameBatch_t* names) {}
