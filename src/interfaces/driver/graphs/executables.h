#pragma once

#include "interfaces/driver/graphs/snapshots.h"

namespace lockstep::driver {

/// Lets `change` act on what an executable keeps of a node, for its later launches.
void changeNodeIn(CUgraphExec executable, CUgraphNode node,
                  const std::function<void(Snapshot::Node&)>& change);

}  // namespace lockstep::driver
