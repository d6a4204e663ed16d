#pragma once

#include <optional>
#include <vector>

#include "virtual_gpu/engine/observer.h"
#include "virtual_gpu/interpreter/handlers.h"

namespace lockstep::interpreter {

/// An operation as it will run. Its values keep their numbers, but may have become per wave.
struct Step {
  const ir::Operation* operation = nullptr;
  ir::Opcode opcode = ir::Opcode::Mark;
  uint64_t immediate = 0;  ///< For a memory operation, what to add to the address.
  engine::Watch watch;
  std::vector<ir::Value> operands;
  std::vector<ir::Value> results;

  bool isWatched() const { return watch.before || watch.after; }
  ir::OpcodeClass category() const { return ir::infoOf(opcode).category; }
  bool isSet() const { return opcode == ir::Opcode::Set || opcode == ir::Opcode::SetAllLanes; }
};

struct SimplifiedFunction {
  std::vector<std::vector<Step>> blocks;
  /// By value: whether what it holds in inactive lanes can have an effect.
  std::vector<bool> exposed;
  /// By variable: whether any step still reads it.
  std::vector<bool> isRead;
};

SimplifiedFunction simplify(const ir::Function& function, engine::KernelObserver* observer);

}  // namespace lockstep::interpreter
