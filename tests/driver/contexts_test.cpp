#include <latch>
#include <thread>

#include "driver/fixture.h"

namespace lockstep::driver {
namespace {

using Contexts = DriverTest;

TEST_F(Contexts, ADestroyedContextStaysCurrentInOtherThreads) {
  CUcontext other = nullptr;
  OK(cuCtxCreate(&other, nullptr, 0, 0));
  std::thread([&] { OK(cuCtxDestroy(other)); }).join();
  EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_CONTEXT_IS_DESTROYED);
  OK(cuCtxPopCurrent(nullptr));
  OK(cuCtxSynchronize());
  std::thread([] { EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_INVALID_CONTEXT); }).join();
}

TEST_F(Contexts, AResetEndsThePrimaryContextsActivityButNotItsRetains) {
  CUcontext primary = nullptr;
  unsigned flags = 0;
  int active = 0;
  OK(cuDevicePrimaryCtxRetain(&primary, 0));
  OK(cuCtxPushCurrent(primary));
  OK(cuCtxSetFlags(CU_CTX_SCHED_YIELD));
  OK(cuCtxPopCurrent(nullptr));
  OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
  EXPECT_EQ(std::pair(flags, active), std::pair(unsigned{CU_CTX_SCHED_YIELD}, 1));
  OK(cuDevicePrimaryCtxReset(0));
  OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
  EXPECT_EQ(active, 0);
  OK(cuDevicePrimaryCtxRelease(0));
  EXPECT_EQ(cuDevicePrimaryCtxRelease(0), CUDA_ERROR_INVALID_CONTEXT);
}

TEST_F(Contexts, EventsAndKernelsBelongToTheirOwn) {
  CUevent event = newEvent();
  CUstream stream = newStream();
  CUcontext other = nullptr;
  OK(cuCtxCreate(&other, nullptr, 0, 0));
  EXPECT_EQ(cuEventRecord(event, nullptr), CUDA_ERROR_INVALID_HANDLE);
  EXPECT_EQ(launch("append", nullptr, cells, 1), CUDA_ERROR_INVALID_HANDLE);
  INVALID(cuStreamCopyAttributes(nullptr, stream));
  OK(launch("append", stream, cells, 2));
  OK(cuEventRecord(event, stream));
  OK(cuStreamWaitEvent(nullptr, event, 0));
  OK(cuCtxSynchronize());
  EXPECT_EQ(cells[0], 2);

  EXPECT_EQ(cuCtxEnablePeerAccess(other, 0), CUDA_ERROR_INVALID_CONTEXT);
  INVALID(cuCtxEnablePeerAccess(context, 1));
  EXPECT_EQ(cuCtxEnablePeerAccess(context, 0), CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
  OK(cuCtxDestroy(other));
  EXPECT_EQ(cuCtxDisablePeerAccess(other), CUDA_ERROR_INVALID_CONTEXT);
}

TEST_F(Contexts, LimitsHaveTheirDefaultsAndRanges) {
  const auto limit = [](CUlimit which) {
    size_t value = 0;
    EXPECT_EQ(cuCtxGetLimit(&value, which), CUDA_SUCCESS);
    return value;
  };
  EXPECT_EQ(limit(CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH), 2);
  EXPECT_EQ(limit(CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT), 2048);
  OK(cuCtxSetLimit(CU_LIMIT_MAX_L2_FETCH_GRANULARITY, 1000));
  EXPECT_EQ(limit(CU_LIMIT_MAX_L2_FETCH_GRANULARITY), 128);
  EXPECT_EQ(cuCtxSetLimit(CU_LIMIT_MAX, 1), CUDA_ERROR_UNSUPPORTED_LIMIT);
}

TEST_F(Contexts, BanksStayFourBytesWide) {
  CUsharedconfig config{};
  OK(cuCtxSetSharedMemConfig(CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE));
  OK(cuCtxGetSharedMemConfig(&config));
  EXPECT_EQ(config, CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE);
}

TEST_F(Contexts, ThreadsShareAnExecutableAPoolAndAnEvent) {
  CUstream origin = newStream(CU_STREAM_NON_BLOCKING);
  CUevent event = newEvent();
  CUgraph graph = nullptr;
  CUgraphExec executable = nullptr;
  OK(cuStreamBeginCapture(origin, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OK(launch("meet", origin, cells, 0));
  OK(cuStreamEndCapture(origin, &graph));
  OK(cuGraphInstantiate(&executable, graph, 0));
  std::latch start(4);
  const auto work = [&] {
    start.arrive_and_wait();
    OK(cuCtxSetCurrent(context));
    for (int round = 0; round < 50; ++round) {
      CUdeviceptr address = 0;
      OK(cuMemAllocAsync(&address, 64, CU_STREAM_PER_THREAD));
      OK(cuGraphLaunch(executable, CU_STREAM_PER_THREAD));
      OK(cuEventRecord(event, CU_STREAM_PER_THREAD));
      OK(round % 2 == 0 ? cuMemFree(address) : cuMemFreeAsync(address, CU_STREAM_PER_THREAD));
      OK(cuEventSynchronize(event));
    }
  };
  std::array threads{std::thread(work), std::thread(work), std::thread(work), std::thread(work)};
  for (std::thread& thread : threads) thread.join();
  OK(cuCtxSynchronize());
  EXPECT_EQ(cells[0], 200);
}

}  // namespace
}  // namespace lockstep::driver
