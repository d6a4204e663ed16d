#pragma once

#include <cstdint>
#include <span>

#include "virtual_gpu/jit/graph/graph.h"

namespace lockstep::jit {

/// What an integer can be, read as unsigned.
struct Bounds {
  uint64_t bits = 0;  ///< Those that may be set.
  uint64_t max = 0;

  static Bounds exactly(uint64_t value) { return {value, value}; }
  static Bounds upTo(uint64_t max);
  static Bounds anything(Type type);

  /// Either of the two.
  Bounds operator|(const Bounds& other) const;
  /// Keeps only the trailing zeros, so that a loop's bounds settle at once.
  Bounds widened(Type type) const;

  bool operator==(const Bounds&) const = default;
};

/// For a lane-wise node, given the bounds of its operands.
Bounds boundsOf(const Graph& graph, const Node& node, std::span<const Bounds> operands);

}  // namespace lockstep::jit
