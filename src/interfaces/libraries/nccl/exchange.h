// One rank's part in a collective, or in a send or a receive.
#pragma once

#include <optional>

#include "interfaces/libraries/nccl/communicator.h"

namespace lockstep::libraries::nccl {

struct Exchange {
  const char* name = nullptr;  ///< A literal.
  ncclComm own;
  CUstream stream = nullptr;
  const void* from = nullptr;
  void* to = nullptr;
  size_t count = 0;
  ncclDataType_t type = ncclInt8;
  std::optional<ncclRedOp_t> op = {};  ///< Without one, what arrives is laid end to end.
  std::optional<int> root = {};
  bool isCollective = true;
  /// Each receiver gets `count` elements of its own, and not the same as the others.
  bool scatters = false;
  std::vector<int> receivers = {};
  std::vector<int> senders = {};
};

/// All posts come before all waits, so that the calls of a group cannot hold each other up.
void submit(std::span<const Exchange> exchanges);

}  // namespace lockstep::libraries::nccl
