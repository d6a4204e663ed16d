#include "driver/fixture.h"

namespace lockstep::driver {
namespace {

class Graphs : public DriverTest {
 protected:
  /// Valid until the next call.
  const CUDA_KERNEL_NODE_PARAMS* appending(unsigned digit) {
    digit_ = digit;
    launch_ = {kernel("append"), 1, 1, 1, 1, 1, 1, 0, arguments_.data(), nullptr, nullptr, nullptr};
    return &launch_;
  }

  void run() {
    if (executable == nullptr) OK(cuGraphInstantiate(&executable, graph, 0));
    OK(cuGraphLaunch(executable, nullptr));
    OK(cuCtxSynchronize());
  }

  CUgraph graph = nullptr;
  CUgraphExec executable = nullptr;

 private:
  unsigned digit_ = 0;
  std::array<void*, 2> arguments_{&cells, &digit_};
  CUDA_KERNEL_NODE_PARAMS launch_{};
};

TEST_F(Graphs, EdgesDecideTheOrderAndUpdatesReachOnlyTheExecutable) {
  CUgraphNode first = nullptr;
  CUgraphNode second = nullptr;
  OK(cuGraphCreate(&graph, 0));
  OK(cuGraphAddKernelNode(&second, graph, nullptr, 0, appending(2)));
  OK(cuGraphAddKernelNode(&first, graph, nullptr, 0, appending(1)));
  OK(cuGraphAddDependencies(graph, &first, &second, nullptr, 1));
  run();
  OK(cuGraphExecKernelNodeSetParams(executable, first, appending(3)));
  run();
  CUgraphExecUpdateResultInfo result{};
  OK(cuGraphExecUpdate(executable, graph, &result));
  run();
  EXPECT_EQ(cells[0], 123212);

  OK(cuGraphAddEmptyNode(&first, graph, &second, 1));
  EXPECT_EQ(cuGraphExecUpdate(executable, graph, &result), CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
  OK(cuGraphAddDependencies(graph, &first, &second, nullptr, 1));
  EXPECT_EQ(cuGraphInstantiate(&executable, graph, 0), CUDA_ERROR_INVALID_VALUE);
}

TEST_F(Graphs, ANodeKeepsItsTypeWhenItsParametersChange) {
  CUgraphNode node = nullptr;
  CUDA_MEMSET_NODE_PARAMS fill{reinterpret_cast<CUdeviceptr>(cells), 0, 1, 4, 1, 1};
  OK(cuGraphCreate(&graph, 0));
  OK(cuGraphAddMemsetNode(&node, graph, nullptr, 0, &fill, context));
  fill.value = 2;
  OK(cuGraphMemsetNodeSetParams(node, &fill));
  run();
  EXPECT_EQ(cells[0], 2);
  fill.value = 3;
  OK(cuGraphExecMemsetNodeSetParams(executable, node, &fill, context));
  EXPECT_EQ(cuGraphExecKernelNodeSetParams(executable, node, appending(1)),
            CUDA_ERROR_INVALID_VALUE);
  run();
  EXPECT_EQ(cells[0], 3);
}

TEST_F(Graphs, ACaptureForksAndJoinsAndRunsNothingItself) {
  CUstream origin = newStream();
  CUstream branch = newStream();
  CUevent event = newEvent();
  OK(cuStreamBeginCapture(origin, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OK(launch("append", origin, cells, 1));
  OK(cuEventRecord(event, origin));
  OK(cuStreamWaitEvent(branch, event, 0));
  OK(launch("append", branch, cells, 2));
  OK(cuEventRecord(event, branch));
  OK(cuStreamWaitEvent(origin, event, 0));
  OK(launch("append", origin, cells, 3));
  OK(cuStreamEndCapture(origin, &graph));
  OK(cuCtxSynchronize());
  EXPECT_EQ(cells[0], 0);
  run();
  OK(cuGraphDestroy(graph));
  run();
  EXPECT_EQ(cells[0], 123123);
}

TEST_F(Graphs, MisuseEndsACaptureWithAnError) {
  CUstream origin = newStream();
  CUevent event = newEvent();
  EXPECT_EQ(cuStreamBeginCapture(nullptr, CU_STREAM_CAPTURE_MODE_GLOBAL),
            CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  OK(cuStreamBeginCapture(origin, CU_STREAM_CAPTURE_MODE_GLOBAL));
  EXPECT_EQ(launch("append", nullptr, cells, 1), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  EXPECT_EQ(cuStreamEndCapture(origin, &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);

  CUstream branch = newStream();
  OK(cuStreamBeginCapture(origin, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OK(cuEventRecord(event, origin));
  OK(cuStreamWaitEvent(branch, event, 0));
  OK(launch("append", branch, cells, 1));
  EXPECT_EQ(cuStreamEndCapture(origin, &graph), CUDA_ERROR_STREAM_CAPTURE_UNJOINED);
  EXPECT_EQ(graph, nullptr);
  OK(cuStreamSynchronize(branch));
}

TEST_F(Graphs, CapturedMemoryLastsAsLongAsItsGraph) {
  CUstream stream = newStream();
  CUdeviceptr address = 0;
  OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OK(cuMemAllocAsync(&address, 4, stream));
  OK(cuMemsetD32Async(address, 8, 1, stream));
  OK(cuMemcpyDtoHAsync(cells, address, 4, stream));
  OK(cuMemFreeAsync(address, stream));
  OK(cuStreamEndCapture(stream, &graph));
  run();
  OK(cuGraphDestroy(graph));
  OK(cuDeviceGraphMemTrim(0));
  EXPECT_EQ(cells[0].exchange(0), 8);
  run();
  EXPECT_EQ(cells[0], 8);
  OK(cuGraphExecDestroy(executable));
  OK(cuDeviceGraphMemTrim(0));
  EXPECT_EQ(cuMemGetAddressRange(nullptr, nullptr, address), CUDA_ERROR_NOT_FOUND);
}

}  // namespace
}  // namespace lockstep::driver
