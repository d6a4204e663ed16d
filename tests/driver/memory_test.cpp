#include <bit>
#include <numeric>
#include <thread>
#include <vector>

#include "driver/fixture.h"

namespace lockstep::driver {
namespace {

using Memory = DriverTest;

TEST_F(Memory, BadAddressesAreErrors) {
  CUdeviceptr address = 0;
  OK(cuMemAlloc(&address, 16));
  std::array<char, 32> host{};
  INVALID(cuMemcpyHtoD(address + 1, host.data(), 16));
  INVALID(cuMemcpyHtoD(reinterpret_cast<CUdeviceptr>(host.data()), host.data(), 1));
  INVALID(cuMemcpyDtoH(nullptr, address, 1));
  INVALID(cuMemsetD32(address + 2, 0, 1));
  INVALID(cuMemsetD32(address, 0, size_t{1} << 62));
  INVALID(cuMemFree(address + 4));
  OK(cuMemFree(address));
  INVALID(cuMemFree(address));
  INVALID(cuMemcpy(reinterpret_cast<CUdeviceptr>(host.data()), address, 1));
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
  INVALID(cuMemcpy3D(&in));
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

TEST_F(Memory, ACopyWithinTheHostIsDoneOnReturn) {
  cells[1] = 7;
  std::atomic<unsigned> returned = 0;
  close(nullptr);
  std::jthread copier([&] {
    OK(cuCtxSetCurrent(context));
    OK(cuMemcpyAsync(cell(0), cell(1), 4, nullptr));
    returned = cells[0].load();
  });
  while (cells[15] == 0) std::this_thread::yield();
  open();
  copier.join();
  EXPECT_EQ(returned, 7);
}

TEST_F(Memory, DescriptionsOfCopiesAreChecked) {
  const CUDA_MEMCPY3D valid{.srcMemoryType = CU_MEMORYTYPE_HOST,
                            .srcHost = "abcd",
                            .srcPitch = 2,
                            .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                            .dstDevice = cell(0),
                            .dstPitch = 2,
                            .WidthInBytes = 2,
                            .Height = 2,
                            .Depth = 1};
  const auto copyWith = [&](auto member, auto value) {
    CUDA_MEMCPY3D copy = valid;
    copy.*member = value;
    return cuMemcpy3D(&copy);
  };
  OK(cuMemcpy3D(&valid));
  INVALID(copyWith(&CUDA_MEMCPY3D::srcLOD, 1));
  INVALID(copyWith(&CUDA_MEMCPY3D::dstMemoryType, std::bit_cast<CUmemorytype>(0)));
  INVALID(copyWith(&CUDA_MEMCPY3D::srcPitch, size_t{1} << 31));
  INVALID(copyWith(&CUDA_MEMCPY3D::srcXInBytes, SIZE_MAX));
}

TEST_F(Memory, RegisteredMemoryMayBeReadOnlyAndIsNoPartOfALargerCopy) {
  std::array<unsigned, 2> host{};
  unsigned flags = 0;
  OK(cuMemHostRegister(&host[1], 4, CU_MEMHOSTREGISTER_READ_ONLY));
  OK(cuMemcpyHtoD(cell(0), &host[1], 4));
  INVALID(cuMemcpyDtoH(&host[1], cell(0), 4));
  INVALID(cuMemcpyHtoD(cell(0), host.data(), 8));
  INVALID(cuMemHostGetFlags(&flags, &host[1]));
  OK(cuMemHostUnregister(&host[1]));
}

TEST_F(Memory, ABatchReadsEachSourceWhenItsAttributesSay) {
  CUstream stream = newStream();
  std::array to{cell(0), cell(1), cell(2)};
  std::array from{cell(4), cell(4), cell(4)};
  std::array<size_t, 3> sizes{4, 4, 4};
  std::array<CUmemcpyAttributes, 2> attributes{
      {{.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL},
       {.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM}}};
  const auto copy = [&](std::array<size_t, 2> firstUses, CUstream in) {
    return cuMemcpyBatchAsync(to.data(), from.data(), sizes.data(), 3, attributes.data(),
                              firstUses.data(), 2, in);
  };
  INVALID(copy({1, 2}, stream));
  INVALID(copy({0, 0}, stream));
  INVALID(copy({0, 3}, stream));
  INVALID(copy({0, 2}, nullptr));
  cells[4] = 1;
  close(stream);
  OK(copy({0, 2}, stream));
  cells[4] = 2;
  open();
  OK(cuStreamSynchronize(stream));
  EXPECT_EQ(cells[0] * 100 + cells[1] * 10 + cells[2], 112);
}

TEST_F(Memory, ABatchOfBoxesCountsInTheTexelsOfItsArray) {
  CUstream stream = newStream();
  const CUDA_ARRAY_DESCRIPTOR shape{4, 1, CU_AD_FORMAT_UNSIGNED_INT32, 1};
  CUarray array = nullptr;
  OK(cuArrayCreate(&array, &shape));
  cells[0] = 5;
  cells[1] = 6;
  CUDA_MEMCPY3D_BATCH_OP copy{.src = {CU_MEMCPY_OPERAND_TYPE_POINTER, {.ptr = {.ptr = cell(0)}}},
                              .dst = {CU_MEMCPY_OPERAND_TYPE_ARRAY, {.array = {array, {2, 0, 0}}}},
                              .extent = {2, 1, 1}};
  INVALID(cuMemcpy3DBatchAsync(1, &copy, 0, stream));
  copy.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
  OK(cuMemcpy3DBatchAsync(1, &copy, 0, stream));
  INVALID(cuMemcpyAtoH(&cells[2], array, 2, 4));
  OK(cuMemcpyAtoH(&cells[2], array, 12, 4));
  EXPECT_EQ(cells[2], 6);
}

}  // namespace
}  // namespace lockstep::driver
