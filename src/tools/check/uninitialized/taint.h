// Which bits of a value are uninitialised, and what each operation makes of them.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "ir/operation.h"
#include "tools/check/uninitialized/definedness.h"

namespace lockstep::check {

struct LaneTaint {
  uint64_t bits = 0;
  // The last load, or the shuffle that read an absent lane.
  uint64_t address = 0;
  uint32_t origin = 0;
  uint16_t thread = 0;
  ir::Space space = ir::Space::Global;
  uint8_t bytes = 0;    ///< 0 for a shuffle.
  uint16_t source = 0;  ///< An earlier load, if the value has been through memory since.
  Handling handling = Handling::Copied;
  /// A random number that stands for the unknown part of the value, and is added and subtracted
  /// along with it. Where it comes to 0 that part has cancelled, as in an exclusive scan.
  uint32_t token = 0;
};

/// A per-wave value has the same in every lane.
using LaneTaints = std::array<LaneTaint, 64>;

/// Null where all is initialised.
using Taint = std::shared_ptr<const LaneTaints>;

/// One lane's operand.
struct TaintedOperand {
  const LaneTaint& taint;
  std::optional<uint64_t> value;
};

/// A token, never 0, that has no simple relation to those made from other `ingredients`.
uint32_t tokenFor(std::initializer_list<uint64_t> ingredients);

/// For an operation of class Pure.
LaneTaint propagate(const ir::Operation& operation, const TaintedOperand& a,
                    const TaintedOperand& b, const TaintedOperand& c);

/// What is made from `taint` by arithmetic.
LaneTaint computedFrom(LaneTaint taint, ir::Type type);

}  // namespace lockstep::check
