// Ranks talk through mailboxes in the host's memory, one for each pair and kind of call. A rank
// posts copies of its data in its stream's order, and its stream then waits for those that it
// needs.
#pragma once

#include <nccl.h>

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include "interfaces/libraries/common/entry.h"

namespace lockstep::libraries::nccl {

constexpr Statuses<ncclResult_t> kNccl{"NCCL", ncclInvalidArgument, ncclSystemError,
                                       ncclUnhandledCudaError, ncclInvalidUsage};

struct Message {
  std::string call;  ///< What the sender and the receiver must agree on.
  std::shared_ptr<const std::vector<std::byte>> bytes;
  size_t offset = 0;
};

/// The ranks of one communicator.
struct Clique {
  struct Channel {
    int from, to;
    bool isCollective;

    auto operator<=>(const Channel&) const = default;
  };

  explicit Clique(int size);
  ~Clique();

  const int size;
  /// For each rank, the one that it raises when it posts.
  std::vector<uint64_t> flags;
  std::atomic<bool> isAborted = false;

  std::mutex mutex;
  std::map<int, CUdevice> devices;  ///< Of the ranks that have joined.
  std::map<Channel, std::deque<Message>> mailboxes;
};

}  // namespace lockstep::libraries::nccl

struct ncclComm {
  std::shared_ptr<lockstep::libraries::nccl::Clique> clique;
  int rank = 0;
  CUdevice device = 0;
  CUcontext context = nullptr;
};

namespace lockstep::libraries::nccl {

/// Fails unless it is one.
ncclComm communicatorOf(ncclComm_t handle);

/// Says why on standard error, where NCCL would only with NCCL_DEBUG, and fails.
[[noreturn]] void reject(ncclResult_t result, const std::string& why);

}  // namespace lockstep::libraries::nccl
