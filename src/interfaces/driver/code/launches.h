#pragma once

#include "interfaces/driver/streams/streams.h"

namespace lockstep::driver {

/// Checks the launch and copies its arguments now.
Operation launchOperation(const CUDA_KERNEL_NODE_PARAMS& launch, Attributes attributes);

Attributes attributesOf(const CUlaunchConfig& config);
std::optional<Dim3> clusterOf(const Attributes& attributes);
bool isCooperative(const Attributes& attributes);

}  // namespace lockstep::driver
