// Code for the nodes that only compute.
#pragma once

#include "virtual_gpu/jit/codegen/value_table.h"

namespace lockstep::jit {

/// A lane-wise node, on scalars or on vectors. A Select's condition may be a scalar either way.
Value* emitLaneWise(KernelFunction& function, const Node& node, const Values& operands);

/// The float operations and Convert; null for those that the host has no good instructions for.
Value* emitFloat(KernelFunction& function, const Node& node, const Values& operands);

/// A cheaper form of a varying comparison of a 64-bit index with a limit; null for other nodes.
Value* emitIndexComparison(KernelFunction& function, ValueTable& values, const Node& node);

/// The parts of a node of class CrossLane.
Values emitCrossLane(KernelFunction& function, ValueTable& values, NodeId id);

}  // namespace lockstep::jit
