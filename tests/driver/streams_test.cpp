// No test here depends on time: a stream is held up by a kernel that waits for the host.
#include <thread>

#include "driver/fixture.h"

extern "C" CUresult cuStreamSynchronize_ptsz(CUstream stream);

namespace lockstep::driver {
namespace {

using Streams = DriverTest;

TEST_F(Streams, ALaunchReturnsAtOnceAndRunsWithoutFurtherCalls) {
  close(nullptr);
  OK(launch("append", nullptr, cells, 7));
  EXPECT_EQ(cuStreamQuery(nullptr), CUDA_ERROR_NOT_READY);
  EXPECT_EQ(cells[0], 0);
  open();
  while (cells[0] != 7) std::this_thread::yield();
}

TEST_F(Streams, TheDefaultStreamAndBlockingStreamsWaitForEachOther) {
  CUstream first = newStream();
  CUstream second = newStream();
  close(first);
  OK(launch("append", first, cells, 1));
  EXPECT_EQ(cuStreamQuery(nullptr), CUDA_ERROR_NOT_READY);
  OK(launch("append", nullptr, cells, 2));
  OK(launch("append", second, cells, 3));
  open();
  OK(cuStreamSynchronize(second));
  EXPECT_EQ(cells[0], 123);
}

TEST_F(Streams, NonBlockingAndPerThreadStreamsOvertake) {
  CUstream free = newStream(CU_STREAM_NON_BLOCKING);
  close(newStream());
  OK(launch("append", CU_STREAM_PER_THREAD, cells, 1));
  OK(cuStreamSynchronize_ptsz(nullptr));
  OK(launch("append", nullptr, cells, 3));
  OK(launch("append", free, cells, 2));
  OK(cuStreamSynchronize(free));
  open();
  OK(cuCtxSynchronize());
  EXPECT_EQ(cells[0], 123);
}

TEST_F(Streams, AWaitIsForTheRecordAtThatTime) {
  CUstream first = newStream();
  CUstream second = newStream();
  CUevent start = newEvent();
  CUevent event = newEvent();
  OK(cuEventQuery(event));
  OK(cuEventRecord(start, first));
  close(first);
  OK(launch("append", first, cells, 1));
  OK(cuEventRecord(event, first));
  float milliseconds = 0;
  EXPECT_EQ(cuEventElapsedTime(&milliseconds, start, event), CUDA_ERROR_NOT_READY);
  OK(cuStreamWaitEvent(second, event, 0));
  OK(cuEventRecord(event, newStream()));
  OK(cuEventSynchronize(event));
  OK(launch("append", second, cells, 2));
  OK(cuStreamDestroy(first));
  open();
  OK(cuStreamSynchronize(second));
  EXPECT_EQ(cells[0], 12);
  EXPECT_EQ(cuStreamQuery(first), CUDA_ERROR_INVALID_HANDLE);
}

TEST_F(Streams, BlocksAndStreamsThatWaitForOneAnotherAllFinish) {
  OK(launch("meet", nullptr, &cells[0], 40, 40));
  for (int count = 0; count < 20; ++count) OK(launch("meet", newStream(), &cells[1], 20));
  OK(cuCtxSynchronize());
  EXPECT_EQ(cells[0], 40);
  EXPECT_EQ(cells[1], 20);
}

TEST_F(Streams, TheLargestCooperativeLaunchFinishesAndALargerOneIsRefused) {
  int perProcessor = 0;
  int processors = 0;
  OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&perProcessor, kernel("meet"), 1, 0));
  OK(cuDeviceGetAttribute(&processors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0));
  unsigned blocks = perProcessor * processors;
  std::array<void*, 2> arguments{&cells, &blocks};
  const auto launchAll = [&](unsigned grid) {
    return cuLaunchCooperativeKernel(kernel("meet"), grid, 1, 1, 1, 1, 1, 0, nullptr,
                                     arguments.data());
  };
  EXPECT_EQ(launchAll(blocks + 1), CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
  OK(launchAll(blocks));
  OK(cuCtxSynchronize());
  EXPECT_EQ(cells[0], blocks);
}

TEST_F(Streams, AHostFunctionRunsInOrderAndMayNotWait) {
  OK(launch("append", nullptr, cells, 1));
  const auto function = [](void* data) {
    auto* cell = static_cast<std::atomic<unsigned>*>(data);
    *cell = *cell * 10 + 2;
  };
  OK(cuLaunchHostFunc(nullptr, function, cells));
  OK(launch("append", nullptr, cells, 3));
  CUresult inside = CUDA_SUCCESS;
  const auto waits = [](CUstream stream, CUresult, void* result) {
    *static_cast<CUresult*>(result) = cuStreamSynchronize(stream);
  };
  OK(cuStreamAddCallback(newStream(), waits, &inside, 0));
  OK(cuCtxSynchronize());
  EXPECT_EQ(cells[0], 123);
  EXPECT_EQ(inside, CUDA_ERROR_NOT_PERMITTED);
}

TEST_F(Streams, ManyHostThreadsKeepTheirOwnOrder) {
  const auto work = [&](int index) {
    OK(cuCtxSetCurrent(context));
    CUstream stream = index % 2 == 0 ? newStream() : nullptr;
    for (int round = 0; round < 100; ++round) {
      OK(cuMemsetD32Async(reinterpret_cast<CUdeviceptr>(&cells[index]), 0, 1, stream));
      for (unsigned digit = 1; digit <= 3; ++digit)
        OK(launch("append", stream, &cells[index], digit));
      OK(cuStreamSynchronize(stream));
      ASSERT_EQ(cells[index], 123);
    }
  };
  const std::array threads{std::jthread(work, 0), std::jthread(work, 1), std::jthread(work, 2),
                           std::jthread(work, 3)};
}

TEST_F(Streams, AFaultStopsOtherStreamsAndStaysUntilTheContextEnds) {
  close(newStream());
  CUstream stream = newStream();
  testing::internal::CaptureStderr();
  OK(launch("append", stream, &cells[16], 1));
  launch("append", stream, cells, 1);
  EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS);
  const std::string message = testing::internal::GetCapturedStderr();
  EXPECT_THAT(message, testing::HasSubstr("0 bytes past the end of the 64-byte allocation"));
  EXPECT_THAT(message, testing::HasSubstr("kernel append, block (0,0,0), thread (0,0,0)"));
  EXPECT_EQ(cells[0], 0);
  CUdeviceptr address = 0;
  EXPECT_EQ(cuMemAlloc(&address, 4), CUDA_ERROR_ILLEGAL_ADDRESS);

  TearDown();
  SetUp();
  OK(launch("append", nullptr, cells, 1));
  OK(cuCtxSynchronize());
}

}  // namespace
}  // namespace lockstep::driver
