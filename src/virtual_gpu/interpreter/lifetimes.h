#pragma once

#include "virtual_gpu/interpreter/simplify.h"

namespace lockstep::interpreter {

/// Decides which values live in a variable's own slot, so that their Get or Set costs nothing.
/// Positions count the steps of a function.
class Lifetimes {
 public:
  Lifetimes(const ir::Function& function, const SimplifiedFunction& simplified);

  /// That of its definition, if nothing uses it.
  uint32_t lastUse(ir::Value value) const { return values_[value.id].lastUse; }

  /// The variable that `value` is read from in place, or computed straight into.
  std::optional<uint32_t> home(ir::Value value) const { return values_[value.id].home; }

 private:
  static constexpr uint32_t kNever = ~uint32_t{0};

  struct ValueLife {
    uint32_t lastUse = 0;
    uint32_t firstSet =
        kNever;  ///< The first Set that takes it, unless other lanes are active then.
    std::optional<uint32_t> home;
  };

  /// Links a Get or Set to others of its variable.
  struct Links {
    uint32_t previousTouch = 0;
    uint32_t nextWrite = kNever;
  };

  void link(size_t variables);
  void findHome(uint32_t position, ir::Value value);

  const ir::Function& function_;
  const SimplifiedFunction& simplified_;
  std::vector<const Step*> steps_;
  std::vector<Links> links_;
  std::vector<ValueLife> values_;
  std::vector<uint32_t> busyUntil_;  ///< By variable: the last use of a value that lives in it.
};

}  // namespace lockstep::interpreter
