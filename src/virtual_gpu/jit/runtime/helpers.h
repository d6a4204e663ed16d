// The out-of-line paths of generated code. They keep the caller's general registers, so that a rare
// call costs the common path nothing. One that fails does not return; see Runner::abandonBlock().
#pragma once

#include <span>

#include "virtual_gpu/jit/runtime/abi.h"

namespace lockstep::jit {

enum class Helper : uint8_t {
  /// (AccessSite, lanes): a load, store or atomic, with its data in `rows` and old values in
  /// `results`.
  Access,
  /// (AccessSite, lanes): the service in AccessSite::span, on AccessSite::run rows of arguments.
  Service,
  /// (AccessSite, lanes): ends the launch for the TrapReason in AccessSite::span.
  Trap,
  /// (index): notes the first row as that variable of the hand-over that follows.
  KeepVariable,
  /// (function and block, lanes): lets the interpreter run the strand to its failure.
  HandOver,
  /// (ir::PureOperation, lane count): from three rows to `results`.
  Evaluate,
  /// The cross-lane operations, from two rows to `results`. The word is the lanes or the fold.
  Permute,
  PermuteTo,
  Match,
  Reduce,
  Clock,
  /// (ir::MatrixProduct): on `rows`.
  Multiply,
  /// (UnitSite, lanes): on `rows`.
  Request,
};

using HelperFunction = __attribute__((preserve_most)) void(Context*, const Strand*,
                                                           const void* description, uint64_t word);

struct HelperSymbol {
  const char* name;
  HelperFunction* function;
};

/// In the order of Helper.
std::span<const HelperSymbol> helperSymbols();

}  // namespace lockstep::jit
