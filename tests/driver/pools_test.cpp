#include "driver/fixture.h"

namespace lockstep::driver {
namespace {

using Pools = DriverTest;

TEST_F(Pools, AStreamOrderedFreeWaitsItsTurn) {
  const CUmemPoolProps properties{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED, .location = kDevice};
  CUmemoryPool pool = nullptr;
  OK(cuMemPoolCreate(&pool, &properties));
  CUdeviceptr address = 0;
  close(nullptr);
  OK(cuMemAllocFromPoolAsync(&address, 100, pool, nullptr));
  OK(cuMemsetD32Async(address, 9, 1, nullptr));
  OK(cuMemcpyDtoHAsync(cells, address, 4, nullptr));
  OK(cuMemFreeAsync(address, nullptr));
  INVALID(cuMemFreeAsync(address, nullptr));
  open();
  OK(cuCtxSynchronize());
  EXPECT_EQ(cells[0], 9);
  EXPECT_EQ(cuMemGetAddressRange(nullptr, nullptr, address), CUDA_ERROR_NOT_FOUND);
  uint64_t now = 1;
  uint64_t most = 0;
  OK(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &now));
  OK(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH, &most));
  EXPECT_EQ(std::pair(now, most), (std::pair<uint64_t, uint64_t>{0, 100}));
  OK(cuMemPoolDestroy(pool));
}

TEST_F(Pools, APlainFreeDoesNotWaitForTheDevice) {
  CUdeviceptr address = 0;
  OK(cuMemAllocAsync(&address, 4, nullptr));
  close(nullptr);
  OK(cuMemFree(address));
  INVALID(cuMemFree(address));
  open();
  OK(cuCtxSynchronize());
  EXPECT_EQ(cuMemGetAddressRange(nullptr, nullptr, address), CUDA_ERROR_NOT_FOUND);
}

TEST_F(Pools, HoldHostAndManagedMemoryToo) {
  const auto attributeOfMemoryFrom = [](CUmemoryPool pool, CUpointer_attribute attribute) {
    CUdeviceptr address = 0;
    unsigned value = 0;
    EXPECT_EQ(cuMemAllocFromPoolAsync(&address, 4, pool, nullptr), CUDA_SUCCESS);
    EXPECT_EQ(cuPointerGetAttribute(&value, attribute, address), CUDA_SUCCESS);
    EXPECT_EQ(cuMemFreeAsync(address, nullptr), CUDA_SUCCESS);
    return value;
  };
  CUmemLocation nowhere{};
  CUmemoryPool pool = nullptr;
  INVALID(cuMemGetDefaultMemPool(&pool, &nowhere, CU_MEM_ALLOCATION_TYPE_PINNED));
  OK(cuMemGetDefaultMemPool(&pool, &nowhere, CU_MEM_ALLOCATION_TYPE_MANAGED));
  EXPECT_EQ(attributeOfMemoryFrom(pool, CU_POINTER_ATTRIBUTE_IS_MANAGED), 1);
  INVALID(cuMemPoolDestroy(pool));

  CUmemPoolProps properties{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED, .location = kHost};
  OK(cuMemPoolCreate(&pool, &properties));
  EXPECT_EQ(attributeOfMemoryFrom(pool, CU_POINTER_ATTRIBUTE_MEMORY_TYPE), CU_MEMORYTYPE_HOST);
  CUmemAccessDesc access{kDevice, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemAccess_flags granted = access.flags;
  OK(cuMemPoolGetAccess(&granted, pool, &access.location));
  EXPECT_EQ(granted, CU_MEM_ACCESS_FLAGS_PROT_NONE);
  OK(cuMemPoolSetAccess(pool, &access, 1));
  OK(cuMemPoolGetAccess(&granted, pool, &access.location));
  EXPECT_EQ(granted, access.flags);

  INVALID(cuDeviceSetMemPool(0, pool));
  OK(cuMemSetMemPool(&properties.location, properties.allocType, pool));
  OK(cuMemPoolDestroy(pool));
  CUmemoryPool fallback = nullptr;
  OK(cuMemGetMemPool(&pool, &properties.location, properties.allocType));
  OK(cuMemGetDefaultMemPool(&fallback, &properties.location, properties.allocType));
  EXPECT_EQ(pool, fallback);
  properties.handleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  INVALID(cuMemPoolCreate(&pool, &properties));
}

}  // namespace
}  // namespace lockstep::driver
