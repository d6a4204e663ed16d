#pragma once

#include "ir/evaluate.h"
#include "virtual_gpu/interpreter/code.h"

namespace lockstep::interpreter {

/// Lane-by-lane work that the IR has no single operation for.
enum class Primitive : uint8_t {
  Copy,
  Broadcast,
};

/// The handlers of one SIMD level. A choice is null where only the slow path will do.
struct Handlers {
  /// All operands but a b1 have the given shape. A unary operation has its rounding in `c`.
  Handler (*pure)(const ir::PureOperation&, ir::Shape);
  /// The type and shape are the result's.
  Handler (*primitive)(Primitive, ir::Type, ir::Shape);
  /// `a` is the whole wave's values.
  Handler (*permute)(ir::Type, ir::Shape);
  /// `a` is the address, `b` the half, and `c` or `result` the first element.
  Handler (*load)(const ir::Access&);
  Handler (*store)(const ir::Access&);
  Handler (*atomic)(const ir::Access&);  ///< `result` is 0 if there is none.

  // Targets are instruction indices, in `b` and `c`.
  Handler jump;
  Handler branch32;
  Handler branch64;
  Handler loop;
  Handler pollingLoop;  ///< Counts trips in `a`, and yields at `result`, a power of two.
  Handler meet;

  /// Test the floats in `a` for Watch::onlyUnusual; `b` has the exponent bits of their top word.
  Handler observeUnusual32;
  Handler observeUnusual64;
};

template <unsigned SimdLevel>
const Handlers& handlersOf();

}  // namespace lockstep::interpreter
