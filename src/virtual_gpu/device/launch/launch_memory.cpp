#include "virtual_gpu/device/launch/launch_memory.h"

#include <algorithm>

#include "support/bits.h"

namespace lockstep::device {
namespace {

constexpr uint64_t kGridWorkspaceBytes = 256;

/// Compilers widen loads of arguments, and may so read a little past the last one.
constexpr uint64_t kArgumentSlack = 64;

OwnedMemory allocateInternal(Memory& memory, uint64_t size, const char* name) {
  return {memory,
          memory.allocate({.size = size, .kind = engine::MemoryKind::Internal, .name = name})};
}

}  // namespace

LaunchMemory::LaunchMemory(Context& context, const LaunchRequest& request, uint64_t launchId,
                           uint32_t localBytes, std::span<const uint64_t> segmentAddresses) {
  const Function& function = *request.function;
  const ir::KernelInfo& info = function.info();
  Memory& memory = context.device().memory();

  placeArguments(memory, std::max<uint64_t>(info.argumentBytes, request.parameters.size()));
  std::ranges::copy(request.parameters, arguments_.begin());
  if (info.printsToBuffer) {
    printBufferBytes_ = context.limits().printBytes;
    printBuffer_ = allocateInternal(memory, printBufferBytes_, "print buffer");
  }
  if (info.callsHost) {
    hostCallBuffer_ = allocateInternal(memory, ir::HostCalls::kBytes, "host calls");
    hostCalls_ = function.module().contents().startHostCalls(hostCallBuffer_.address(),
                                                             hostCallBuffer_.storage());
  }
  if (request.cooperative) {
    gridWorkspace_ = allocateInternal(memory, kGridWorkspaceBytes, "grid workspace");
  }
  const uint64_t heap = info.usesHeap ? context.rawHeap() : 0;
  function.module().contents().completeArguments(
      function.index(),
      {.grid = request.grid,
       .block = request.block,
       .cluster = request.statedCluster(),
       .dynamicSharedBytes = request.dynamicSharedBytes,
       .localBytes = localBytes,
       .launchId = launchId,
       .argumentAddress = argumentRange_.address(),
       .printBuffer = printBuffer_.address(),
       .printBufferBytes = {printBuffer_.storage(), printBufferBytes_},
       .hostCalls = hostCallBuffer_.address(),
       .heap = heap,
       .heapBytes = info.usesHeap ? std::span(memory.storageOf(heap), context.heapBytes())
                                  : std::span<std::byte>(),
       .gridWorkspace = gridWorkspace_.address(),
       .segmentAddresses = segmentAddresses},
      arguments_);
}

/// On the host's heap, because a fresh page would cost more than a small launch. That is closed
/// only where the program has freed memory without unregistering it.
void LaunchMemory::placeArguments(Memory& memory, uint64_t size) {
  constexpr uint64_t kAlignment = 256;
  storage_.resize(size + kArgumentSlack + kAlignment);
  const engine::Allocation range{.address = alignUp(addressOf(storage_.data()), kAlignment),
                                 .size = size + kArgumentSlack,
                                 .kind = engine::MemoryKind::Internal,
                                 .writable = false,
                                 .name = "arguments"};
  // Kernels take the address of these bytes for that of their arguments.
  engine::Allocation elsewhere = range;
  elsewhere.kind = engine::MemoryKind::ManagedModule;
  argumentRange_ = {memory, memory.adopt(range) ? range.address : memory.allocate(elsewhere)};
  arguments_ = {hostPointer(argumentRange_.address()), size};
}

}  // namespace lockstep::device
