#include <numeric>
#include <vector>

#include "driver/fixture.h"

namespace lockstep::driver {
namespace {

using Memory = DriverTest;

TEST_F(Memory, BadAddressesAreErrors) {
  CUdeviceptr address = 0;
  OK(cuMemAlloc(&address, 16));
  std::array<char, 32> host{};
  EXPECT_EQ(cuMemcpyHtoD(address + 1, host.data(), 16), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemcpyHtoD(reinterpret_cast<CUdeviceptr>(host.data()), host.data(), 1),
            CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemcpyDtoH(nullptr, address, 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemsetD32(address + 2, 0, 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemsetD32(address, 0, size_t{1} << 62), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemFree(address + 4), CUDA_ERROR_INVALID_VALUE);
  OK(cuMemFree(address));
  EXPECT_EQ(cuMemFree(address), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemcpy(reinterpret_cast<CUdeviceptr>(host.data()), address, 1),
            CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Memory, ALargeCopyArrivesWhole) {
  std::vector<unsigned> sent(2'500'001);
  std::iota(sent.begin(), sent.end(), 0);
  std::vector<unsigned> received(sent.size());
  CUdeviceptr address = 0;
  OK(cuMemAlloc(&address, sent.size() * 4));
  OK(cuMemcpyHtoD(address, sent.data(), sent.size() * 4));
  OK(cuMemcpyDtoH(received.data(), address, sent.size() * 4));
  EXPECT_TRUE(received == sent);
}

TEST_F(Memory, AnAsynchronousCopyReadsPageableMemoryBeforeItReturns) {
  CUdeviceptr address = 0;
  OK(cuMemAlloc(&address, 4));
  close(nullptr);
  unsigned value = 5;
  OK(cuMemcpyHtoDAsync(address, &value, 4, nullptr));
  value = 0;
  open();
  OK(cuMemcpyDtoHAsync(&value, address, 4, nullptr));
  EXPECT_EQ(value, 5);
}

TEST_F(Memory, BoxesAreCopiedAndFilledAtTheirPitch) {
  CUdeviceptr address = 0;
  size_t pitch = 0;
  OK(cuMemAllocPitch(&address, &pitch, 4, 6, 4));
  OK(cuMemsetD2D16(address, pitch, 0x2e2e, 2, 6));
  CUDA_MEMCPY3D in{.srcMemoryType = CU_MEMORYTYPE_HOST,
                   .srcHost = "abcdefgh",
                   .srcPitch = 2,
                   .srcHeight = 2,
                   .dstXInBytes = 1,
                   .dstY = 1,
                   .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                   .dstDevice = address,
                   .dstPitch = pitch,
                   .dstHeight = 3,
                   .WidthInBytes = 2,
                   .Height = 2,
                   .Depth = 2};
  OK(cuMemcpy3D(&in));
  std::string all(24, ' ');
  const CUDA_MEMCPY2D out{.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                          .srcDevice = address,
                          .srcPitch = pitch,
                          .dstMemoryType = CU_MEMORYTYPE_HOST,
                          .dstHost = all.data(),
                          .dstPitch = 4,
                          .WidthInBytes = 4,
                          .Height = 6};
  OK(cuMemcpy2D(&out));
  EXPECT_EQ(all, ".....ab..cd......ef..gh.");
  in.dstZ = 1;
  EXPECT_EQ(cuMemcpy3D(&in), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Memory, KernelsReachHostMemoryOnlyWhileItIsRegistered) {
  unsigned value = 1;
  OK(cuMemHostRegister(&value, sizeof value, 0));
  EXPECT_EQ(cuMemHostRegister(&value, 1, 0), CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  OK(launch("append", nullptr, &value, 2));
  OK(cuMemHostUnregister(&value));
  EXPECT_EQ(cuMemHostUnregister(&value), CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
  testing::internal::CaptureStderr();
  OK(launch("append", nullptr, &value, 3));
  EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("host pointer"));
  EXPECT_EQ(value, 12);
}

TEST_F(Memory, LaunchesSurviveHeapMemoryThatWasFreedWhileRegistered) {
  for (int round = 0; round < 50; ++round) {
    std::vector<char> forgotten(2000);
    cuMemHostRegister(forgotten.data(), forgotten.size(), 0);
    forgotten = std::vector<char>();
    OK(launch("meet", nullptr, cells, 0));
    OK(cuCtxSynchronize());
  }
  EXPECT_EQ(cells[0], 50);
}

TEST_F(Memory, AStreamOrderedFreeWaitsItsTurn) {
  const CUmemPoolProps properties{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                  .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemoryPool pool = nullptr;
  OK(cuMemPoolCreate(&pool, &properties));
  CUdeviceptr address = 0;
  close(nullptr);
  OK(cuMemAllocFromPoolAsync(&address, 100, pool, nullptr));
  OK(cuMemsetD32Async(address, 9, 1, nullptr));
  OK(cuMemcpyDtoHAsync(cells, address, 4, nullptr));
  OK(cuMemFreeAsync(address, nullptr));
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

}  // namespace
}  // namespace lockstep::driver
