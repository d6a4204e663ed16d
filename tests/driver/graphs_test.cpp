#include <vector>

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

  CUgraphNode addAppending(CUgraph to, unsigned digit, const std::vector<CUgraphNode>& after = {}) {
    CUgraphNode node = nullptr;
    EXPECT_EQ(cuGraphAddKernelNode(&node, to, after.data(), after.size(), appending(digit)),
              CUDA_SUCCESS);
    return node;
  }

  static CUgraph newGraph() {
    CUgraph created = nullptr;
    EXPECT_EQ(cuGraphCreate(&created, 0), CUDA_SUCCESS);
    return created;
  }

  static CUDA_MEM_ALLOC_NODE_PARAMS fourBytes() {
    return {.poolProps = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED, .location = kDevice},
            .bytesize = 4};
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
  INVALID(cuGraphInstantiate(&executable, graph, 0));
}

TEST_F(Graphs, ANodeKeepsItsTypeWhenItsParametersChange) {
  CUgraphNode node = nullptr;
  CUDA_MEMSET_NODE_PARAMS fill{cell(0), 0, 1, 4, 1, 1};
  OK(cuGraphCreate(&graph, 0));
  OK(cuGraphAddMemsetNode(&node, graph, nullptr, 0, &fill, context));
  fill.value = 2;
  OK(cuGraphMemsetNodeSetParams(node, &fill));
  run();
  EXPECT_EQ(cells[0], 2);
  fill.value = 3;
  OK(cuGraphExecMemsetNodeSetParams(executable, node, &fill, context));
  INVALID(cuGraphExecKernelNodeSetParams(executable, node, appending(1)));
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

TEST_F(Graphs, AGraphThatIsBeingCapturedCannotBeUsedYet) {
  CUstream stream = newStream();
  CUstreamCaptureStatus status{};
  const CUgraphNode* last = nullptr;
  const CUgraphEdgeData* edges = nullptr;
  OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OK(launch("append", stream, cells, 1));
  INVALID(cuStreamGetCaptureInfo(stream, &status, nullptr, &graph, nullptr, &edges, nullptr));
  OK(cuStreamGetCaptureInfo(stream, &status, nullptr, &graph, &last, &edges, nullptr));
  EXPECT_EQ(edges[0].type, 0);
  INVALID(cuGraphInstantiate(&executable, graph, 0));
  INVALID(cuGraphDestroyNode(last[0]));
  INVALID(cuGraphDestroy(graph));
  OK(cuStreamEndCapture(stream, &graph));
  run();
  EXPECT_EQ(cells[0], 1);
}

TEST_F(Graphs, AskingAboutACapturedEventOrDestroyingTheOriginEndsACapture) {
  CUstream origin = newStream();
  CUstream branch = newStream();
  CUevent event = newEvent();
  OK(cuStreamBeginCapture(origin, CU_STREAM_CAPTURE_MODE_RELAXED));
  OK(cuEventRecord(event, origin));
  EXPECT_EQ(cuEventQuery(event), CUDA_ERROR_CAPTURED_EVENT);
  EXPECT_EQ(cuStreamEndCapture(origin, &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);

  OK(cuStreamBeginCapture(origin, CU_STREAM_CAPTURE_MODE_RELAXED));
  OK(cuEventRecord(event, origin));
  OK(cuStreamWaitEvent(branch, event, 0));
  OK(cuStreamDestroy(origin));
  OK(cuCtxSynchronize());
}

TEST_F(Graphs, AnUpdatePairsNodesByTheirEdgesAndNamesAMisfit) {
  graph = newGraph();
  addAppending(graph, 2, {addAppending(graph, 1)});
  run();
  CUgraph reversed = newGraph();
  CUgraphNode second = addAppending(reversed, 4);
  CUgraphNode first = addAppending(reversed, 3);
  CUgraphExecUpdateResultInfo info{};
  EXPECT_EQ(cuGraphExecUpdate(executable, reversed, &info), CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
  EXPECT_EQ(info.result, CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED);
  OK(cuGraphAddDependencies(reversed, &first, &second, nullptr, 1));
  OK(cuGraphExecUpdate(executable, reversed, &info));
  run();

  const CUkernelNodeAttrValue yes{.cooperative = 1};
  OK(cuGraphKernelNodeSetParams(first, appending(9)));
  OK(cuGraphKernelNodeSetAttribute(second, CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE, &yes));
  OK(cuGraphKernelNodeSetParams(second, appending(9)));
  EXPECT_EQ(cuGraphExecUpdate(executable, reversed, &info), CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
  EXPECT_EQ(std::pair(info.result, info.errorNode),
            std::pair(CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED, second));
  run();
  EXPECT_EQ(cells[0], 123434);
}

TEST_F(Graphs, AnExecutableKeepsTheShapesOfItsChildrenAndFills) {
  CUgraph child = newGraph();
  CUgraphNode inner = addAppending(child, 1);
  CUgraphNode holder = nullptr;
  CUgraphNode filler = nullptr;
  CUDA_MEMSET_NODE_PARAMS fill{cell(4), 8, 0, 4, 1, 2};
  graph = newGraph();
  OK(cuGraphAddChildGraphNode(&holder, graph, nullptr, 0, child));
  OK(cuGraphAddMemsetNode(&filler, graph, nullptr, 0, &fill, context));
  run();
  OK(cuGraphKernelNodeSetParams(inner, appending(2)));
  OK(cuGraphExecChildGraphNodeSetParams(executable, holder, child));
  addAppending(child, 3);
  INVALID(cuGraphExecChildGraphNodeSetParams(executable, holder, child));
  fill.width = 2;
  INVALID(cuGraphExecMemsetNodeSetParams(executable, filler, &fill, context));
  run();
  EXPECT_EQ(cells[0], 12);
}

TEST_F(Graphs, InstantiationNamesANodeOfACycle) {
  graph = newGraph();
  CUgraphNode first = addAppending(graph, 1);
  CUgraphNode second = addAppending(graph, 2, {first});
  OK(cuGraphAddDependencies(graph, &second, &first, nullptr, 1));
  CUDA_GRAPH_INSTANTIATE_PARAMS parameters{};
  INVALID(cuGraphInstantiateWithParams(&executable, graph, &parameters));
  EXPECT_EQ(parameters.result_out, CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE);
  EXPECT_THAT(parameters.hErrNode_out, testing::AnyOf(first, second));
}

TEST_F(Graphs, AMovedChildStaysEditableAndEndsWithItsParent) {
  graph = newGraph();
  CUgraph child = newGraph();
  CUgraphNode node = nullptr;
  CUgraphNodeParams moved{.type = CU_GRAPH_NODE_TYPE_GRAPH,
                          .graph = {child, CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE}};
  INVALID(cuGraphAddNode(&node, child, nullptr, nullptr, 0, &moved));
  OK(cuGraphAddNode(&node, graph, nullptr, nullptr, 0, &moved));
  INVALID(cuGraphAddNode(&node, newGraph(), nullptr, nullptr, 0, &moved));
  INVALID(cuGraphInstantiate(&executable, child, 0));
  INVALID(cuGraphDestroy(child));
  addAppending(child, 5);
  run();
  EXPECT_EQ(cells[0], 5);
  OK(cuGraphDestroy(graph));
  INVALID(cuGraphAddEmptyNode(&node, child, nullptr, 0));
}

TEST_F(Graphs, MemoryMustBeFreedOnceBetweenLaunches) {
  CUDA_MEM_ALLOC_NODE_PARAMS allocation = fourBytes();
  CUgraphNode node = nullptr;
  graph = newGraph();
  OK(cuGraphAddMemAllocNode(&node, graph, nullptr, 0, &allocation));
  run();
  INVALID(cuGraphLaunch(executable, nullptr));
  OK(cuMemFreeAsync(allocation.dptr, nullptr));
  INVALID(cuMemFree(allocation.dptr));
  run();
  OK(cuGraphExecDestroy(executable));

  constexpr cuuint64_t kFrees = CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
  cuuint64_t flags = 0;
  OK(cuGraphInstantiate(&executable, graph, kFrees | CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD));
  OK(cuGraphExecGetFlags(executable, &flags));
  EXPECT_EQ(flags, kFrees);
  run();
  OK(cuMemFree(allocation.dptr));
}

TEST_F(Graphs, OnesWithMemoryNodesAreRestricted) {
  CUDA_MEM_ALLOC_NODE_PARAMS allocation = fourBytes();
  CUgraphNode allocates = nullptr;
  CUgraphNode frees = nullptr;
  CUgraphNode other = nullptr;
  graph = newGraph();
  OK(cuGraphAddMemAllocNode(&allocates, graph, nullptr, 0, &allocation));
  OK(cuGraphAddMemFreeNode(&frees, graph, &allocates, 1, allocation.dptr));
  INVALID(cuGraphAddMemFreeNode(&other, graph, &frees, 1, allocation.dptr));
  INVALID(cuGraphAddMemFreeNode(&other, newGraph(), nullptr, 0, allocation.dptr));
  INVALID(cuGraphDestroyNode(frees));
  INVALID(cuGraphRemoveDependencies(graph, &allocates, &frees, nullptr, 1));
  CUgraph clone = nullptr;
  EXPECT_NE(cuGraphClone(&clone, graph), CUDA_SUCCESS);
  EXPECT_NE(cuGraphAddChildGraphNode(&other, newGraph(), nullptr, 0, graph), CUDA_SUCCESS);
  run();
  CUgraphExec second = nullptr;
  INVALID(cuGraphInstantiate(&second, graph, 0));
}

TEST_F(Graphs, AUserObjectLastsUntilItsLastLaunchHasRun) {
  CUuserObject object = nullptr;
  CUgraph clone = nullptr;
  const auto destroy = [](void* cell) { ++*static_cast<std::atomic<unsigned>*>(cell); };
  INVALID(cuUserObjectCreate(&object, &cells[1], destroy, 1, 0));
  OK(cuUserObjectCreate(&object, &cells[1], destroy, 2, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
  graph = newGraph();
  OK(cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE));
  OK(cuUserObjectRelease(object, 1));
  OK(cuGraphClone(&clone, graph));
  INVALID(cuGraphReleaseUserObject(graph, object, 2));
  OK(cuGraphReleaseUserObject(graph, object, 1));
  OK(cuGraphInstantiate(&executable, clone, 0));
  OK(cuGraphDestroy(clone));
  close(nullptr);
  OK(cuGraphLaunch(executable, nullptr));
  OK(cuGraphExecDestroy(executable));

  // Destructors share a thread with host functions, so one that was due would have run by then.
  CUstream free = newStream(CU_STREAM_NON_BLOCKING);
  OK(cuLaunchHostFunc(free, [](void*) {}, nullptr));
  OK(cuStreamSynchronize(free));
  EXPECT_EQ(cells[1], 0);
  open();
  OK(cuLaunchHostFunc(nullptr, [](void*) {}, nullptr));
  OK(cuCtxSynchronize());
  EXPECT_EQ(cells[1], 1);
}

TEST_F(Graphs, MemoryOperationsAreCapturedAndCanBeUpdated) {
  CUstream stream = newStream();
  OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OK(cuStreamWriteValue32(stream, cell(0), 1, 0));
  OK(cuStreamEndCapture(stream, &graph));
  run();
  CUgraphNode node = nullptr;
  size_t count = 1;
  CUDA_BATCH_MEM_OP_NODE_PARAMS batch{};
  OK(cuGraphGetNodes(graph, &node, &count));
  OK(cuGraphBatchMemOpNodeGetParams(node, &batch));
  CUstreamBatchMemOpParams changed = *batch.paramArray;
  batch.paramArray = &changed;
  changed.writeValue.address = cell(1);
  OK(cuGraphExecBatchMemOpNodeSetParams(executable, node, &batch));
  run();
  EXPECT_EQ(cells[0] + cells[1], 2);
  changed.operation = CU_STREAM_MEM_OP_WAIT_VALUE_32;
  INVALID(cuGraphExecBatchMemOpNodeSetParams(executable, node, &batch));
}

TEST_F(Graphs, ALongConditionalBodyRunsWholeButMayHoldNoHostFunction) {
  graph = newGraph();
  CUgraphNodeParams branch{.type = CU_GRAPH_NODE_TYPE_CONDITIONAL,
                           .conditional = {.type = CU_GRAPH_COND_TYPE_IF, .size = 3}};
  CUgraphNode node = nullptr;
  OK(cuGraphConditionalHandleCreate(&branch.conditional.handle, graph, context, 1,
                                    CU_GRAPH_COND_ASSIGN_DEFAULT));
  INVALID(cuGraphAddNode(&node, graph, nullptr, nullptr, 0, &branch));
  branch.conditional.size = 1;
  OK(cuGraphAddNode(&node, graph, nullptr, nullptr, 0, &branch));
  CUgraph body = branch.conditional.phGraph_out[0];
  INVALID(cuGraphAddNode(&node, graph, nullptr, nullptr, 0, &branch));
  CUstream stream = newStream();
  OK(cuStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0, CU_STREAM_CAPTURE_MODE_GLOBAL));
  for (int count = 0; count < 5000; ++count) OK(launch("meet", stream, cells, 0));
  OK(cuStreamEndCapture(stream, nullptr));
  run();
  EXPECT_EQ(cells[0], 5000);

  const CUDA_HOST_NODE_PARAMS call{[](void*) {}, nullptr};
  OK(cuGraphAddHostNode(&node, body, nullptr, 0, &call));
  INVALID(cuGraphInstantiate(&executable, graph, 0));
}

}  // namespace
}  // namespace lockstep::driver
