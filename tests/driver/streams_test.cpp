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

TEST_F(Streams, AWaitInTheDefaultStreamHoldsUpThePerThreadStream) {
  CUstream free = newStream(CU_STREAM_NON_BLOCKING);
  CUevent event = newEvent();
  close(free);
  OK(launch("append", free, cells, 1));
  OK(cuEventRecord(event, free));
  OK(cuStreamWaitEvent(CU_STREAM_LEGACY, event, 0));
  OK(launch("append", CU_STREAM_PER_THREAD, cells, 2));
  OK(launch("append", CU_STREAM_LEGACY, cells, 3));
  open();
  OK(cuStreamSynchronize(CU_STREAM_LEGACY));
  EXPECT_EQ(cells[0], 123);
}

TEST_F(Streams, EachThreadHasItsOwnPerThreadStream) {
  close(CU_STREAM_PER_THREAD);
  OK(launch("append", CU_STREAM_PER_THREAD, cells, 2));
  std::thread([&] {
    OK(cuCtxSetCurrent(context));
    OK(launch("append", CU_STREAM_PER_THREAD, cells, 1));
    OK(cuStreamSynchronize(CU_STREAM_PER_THREAD));
  }).join();
  open();
  OK(cuCtxSynchronize());
  EXPECT_EQ(cells[0], 12);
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
      OK(cuMemsetD32Async(cell(index), 0, 1, stream));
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
  OK(cuStreamWaitValue32(newStream(), cell(1), 1, CU_STREAM_WAIT_VALUE_EQ));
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

TEST_F(Streams, AHostFunctionMayNotEnqueueWork) {
  CUresult inside = CUDA_SUCCESS;
  const auto enqueues = [](CUstream stream, CUresult, void* result) {
    *static_cast<CUresult*>(result) = cuLaunchHostFunc(stream, [](void*) {}, nullptr);
  };
  OK(cuStreamAddCallback(newStream(), enqueues, &inside, 0));
  OK(cuCtxSynchronize());
  EXPECT_EQ(inside, CUDA_ERROR_NOT_PERMITTED);
}

TEST_F(Streams, ThePriorityIsAnAttributeAndIsClamped) {
  CUstream first = newStream();
  CUstream second = newStream();
  int greatest = 0;
  int priority = 0;
  const CUstreamAttrValue urgent{.priority = -1000};
  OK(cuCtxGetStreamPriorityRange(nullptr, &greatest));
  OK(cuStreamSetAttribute(first, CU_STREAM_ATTRIBUTE_PRIORITY, &urgent));
  OK(cuStreamCopyAttributes(second, first));
  OK(cuStreamGetPriority(second, &priority));
  EXPECT_EQ(priority, greatest);
  INVALID(cuStreamSetAttribute(first, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &urgent));
}

TEST_F(Streams, ALaunchRecordsTheEventAmongItsAttributes) {
  unsigned digit = 1;
  std::array<void*, 2> arguments{&cells, &digit};
  CUlaunchAttribute attribute{.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT};
  const CUlaunchConfig config{1, 1, 1, 1, 1, 1, 0, nullptr, &attribute, 1};
  attribute.value.programmaticEvent.event = newEvent();
  INVALID(cuLaunchKernelEx(&config, kernel("append"), arguments.data(), nullptr));
  CUevent event = attribute.value.programmaticEvent.event = newEvent(CU_EVENT_DISABLE_TIMING);
  close(nullptr);
  OK(cuLaunchKernelEx(&config, kernel("append"), arguments.data(), nullptr));
  EXPECT_EQ(cuEventQuery(event), CUDA_ERROR_NOT_READY);
  open();
  OK(cuEventSynchronize(event));
}

TEST_F(Streams, AStreamWaitsUntilAWordPassesEachKindOfTest) {
  struct Case {
    unsigned test, value, failing, passing;
  };
  for (const auto& [test, value, failing, passing] :
       {Case{CU_STREAM_WAIT_VALUE_GEQ, 0xfffffff0, 0xffffffe0, 5},
        Case{CU_STREAM_WAIT_VALUE_EQ, 7, 8, 7}, Case{CU_STREAM_WAIT_VALUE_AND, 6, 9, 2},
        Case{CU_STREAM_WAIT_VALUE_NOR, 0xffffff00, 0xff, 0xfe}}) {
    CUstream waiting = newStream();
    CUstream writing = newStream();
    cells[0] = failing;
    cells[1] = 0;
    OK(cuStreamWaitValue32(waiting, cell(0), value, test));
    OK(launch("append", waiting, &cells[1], 2));
    OK(launch("append", writing, &cells[1], 1));
    OK(cuStreamSynchronize(writing));
    EXPECT_EQ(cuStreamQuery(waiting), CUDA_ERROR_NOT_READY);
    OK(cuStreamWriteValue32(writing, cell(0), passing, 0));
    OK(cuStreamSynchronize(waiting));
    EXPECT_EQ(cells[1], 12);
  }
}

TEST_F(Streams, WordsOfEightBytesMustBeAlignedAndNotManaged) {
  CUdeviceptr managed = 0;
  OK(cuMemAllocManaged(&managed, 8, CU_MEM_ATTACH_GLOBAL));
  INVALID(cuStreamWaitValue64(nullptr, managed, 0, 0));
  INVALID(cuStreamWriteValue64(nullptr, cell(1), 0, 0));
  CUstream waiting = newStream();
  OK(cuStreamWaitValue64(waiting, cell(0), uint64_t{3} << 32, CU_STREAM_WAIT_VALUE_GEQ));
  EXPECT_EQ(cuStreamQuery(waiting), CUDA_ERROR_NOT_READY);
  OK(cuStreamWriteValue64(newStream(), cell(0), uint64_t{4} << 32, 0));
  OK(cuStreamSynchronize(waiting));
  EXPECT_EQ(cells[1], 4);
}

}  // namespace
}  // namespace lockstep::driver
