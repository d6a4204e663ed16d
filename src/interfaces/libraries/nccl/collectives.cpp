// NCCL's calls that move data, as who sends to whom.
#include <numeric>

#include "interfaces/libraries/nccl/exchange.h"
#include "interfaces/libraries/nccl/reduction.h"

namespace lockstep::libraries::nccl {
namespace {

/// It keeps every count of bytes in range.
constexpr size_t kMostElements = size_t{1} << 48;

struct Group {
  unsigned depth = 0;
  std::vector<Exchange> exchanges;
};

thread_local Group group;

enum class Pattern : uint8_t { AllToAll, AllToRoot, RootToAll, Send, Receive };

/// For Send and Receive, `exchange.root` is the peer.
ncclResult_t start(ncclComm_t handle, Pattern pattern, Exchange exchange) {
  return kNccl.guarded([&] {
    exchange.own = communicatorOf(handle);
    const int root = exchange.root.value_or(0);
    std::vector<int> all(exchange.own.clique->size);
    std::iota(all.begin(), all.end(), 0);
    if (root < 0 || root >= std::ssize(all))
      reject(ncclInvalidArgument, fmt::format("{}: there is no rank {}", exchange.name, root));
    bytesOf(exchange.type);
    kNccl.require(exchange.op.value_or(ncclSum) < ncclNumOps && exchange.count <= kMostElements);
    const std::vector<int> allIfRoot = exchange.own.rank == root ? all : std::vector<int>();
    switch (pattern) {
      case Pattern::AllToAll:
        exchange.receivers = exchange.senders = all;
        break;
      case Pattern::AllToRoot:
        exchange.senders = allIfRoot;
        [[fallthrough]];
      case Pattern::Send:
        exchange.receivers = {root};
        break;
      case Pattern::RootToAll:
        exchange.receivers = allIfRoot;
        [[fallthrough]];
      case Pattern::Receive:
        exchange.senders = {root};
        break;
    }
    exchange.isCollective = pattern < Pattern::Send;
    if (!exchange.isCollective) exchange.root.reset();
    if (group.depth == 0) return submit({&exchange, 1});
    group.exchanges.push_back(std::move(exchange));
  });
}

}  // namespace

#define DATA const void *from, void *to, size_t count, ncclDataType_t type
#define WHERE ncclComm_t communicator, cudaStream_t stream
#define START(pattern, ...)             \
  start(communicator, Pattern::pattern, \
        {.name = __func__,              \
         .stream = stream,              \
         .from = from,                  \
         .to = to,                      \
         .count = count,                \
         .type = type,                  \
         __VA_ARGS__})

extern "C" {

ncclResult_t ncclGroupStart() {
  return kNccl.guarded([] { ++group.depth; });
}

ncclResult_t ncclGroupEnd() {
  return kNccl.guarded([] {
    if (group.depth == 0) reject(ncclInvalidUsage, "ncclGroupEnd has no ncclGroupStart");
    if (--group.depth == 0) submit(std::exchange(group.exchanges, {}));
  });
}

ncclResult_t ncclAllReduce(DATA, ncclRedOp_t op, WHERE) { return START(AllToAll, .op = op); }
ncclResult_t ncclReduce(DATA, ncclRedOp_t op, int root, WHERE) {
  return START(AllToRoot, .op = op, .root = root);
}
ncclResult_t ncclReduceScatter(DATA, ncclRedOp_t op, WHERE) {
  return START(AllToAll, .op = op, .scatters = true);
}
ncclResult_t ncclBroadcast(DATA, int root, WHERE) { return START(RootToAll, .root = root); }
ncclResult_t ncclAllGather(DATA, WHERE) { return START(AllToAll); }
ncclResult_t ncclAlltoAll(DATA, WHERE) { return START(AllToAll, .scatters = true); }
ncclResult_t ncclGather(DATA, int root, WHERE) { return START(AllToRoot, .root = root); }
ncclResult_t ncclScatter(DATA, int root, WHERE) {
  return START(RootToAll, .root = root, .scatters = true);
}

ncclResult_t ncclBcast(void* buffer, size_t count, ncclDataType_t type, int root, WHERE) {
  return ncclBroadcast(buffer, buffer, count, type, root, communicator, stream);
}

ncclResult_t ncclSend(const void* from, size_t count, ncclDataType_t type, int peer, WHERE) {
  void* const to = nullptr;
  return START(Send, .root = peer);
}

ncclResult_t ncclRecv(void* to, size_t count, ncclDataType_t type, int peer, WHERE) {
  const void* const from = nullptr;
  return START(Receive, .root = peer);
}

}  // extern "C"
}  // namespace lockstep::libraries::nccl
