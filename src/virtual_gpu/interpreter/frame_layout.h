#pragma once

#include <map>
#include <tuple>

#include "virtual_gpu/interpreter/code.h"

namespace lockstep::interpreter {

/// Hands out the slots of a program's frame.
class FrameLayout {
 public:
  explicit FrameLayout(Code& code) : code_(code) { code.frameBytes = sizeof(Frame); }

  /// A slot that nothing else ever uses.
  Slot reserve(ir::Type type, ir::Shape shape);

  /// For a value. As none outlives a block or a wait, all functions share these.
  Slot borrow(ir::Type type, ir::Shape shape);
  void giveBack(Slot slot);

  /// The pooled result of a Source operation; per lane on request, unless it changes by block.
  Slot invariant(ir::Opcode opcode, uint64_t immediate, ir::Type type, ir::Shape shape);

  /// Where a call's argument or result travels.
  Slot transfer(size_t index, ir::Type type);

 private:
  uint32_t bytesOf(ir::Type type, ir::Shape shape) const;

  Code& code_;
  uint32_t nextWord_ = 0;  ///< Small slots are packed into cache lines of their own.
  std::map<uint32_t, std::vector<uint32_t>> freeBySize_;
  std::map<std::tuple<ir::Opcode, uint64_t, ir::Type, ir::Shape>, Slot> invariants_;
  std::map<std::pair<size_t, ir::Type>, Slot> transfers_;
};

}  // namespace lockstep::interpreter
