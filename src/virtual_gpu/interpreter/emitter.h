#pragma once

#include <initializer_list>
#include <span>

#include "virtual_gpu/interpreter/handlers.h"

namespace lockstep::interpreter {

constexpr Slot kActiveLanes{offsetof(Frame, active), ir::Type::B1, ir::Shape::PerLane};
constexpr Slot kEveryLane{offsetof(Frame, everyLane), ir::Type::B1, ir::Shape::PerLane};
constexpr Slot kPermittedLanes{offsetof(Frame, permitted), ir::Type::B1, ir::Shape::PerLane};

/// Appends instructions, one for each half of the wave where that is needed.
class Emitter {
 public:
  Emitter(Code& code, const Handlers& handlers) : code_(code), handlers_(handlers) {}

  unsigned halves() const { return code_.program->lanes / kHalf; }
  uint32_t position() const { return code_.instructions.size(); }

  void append(const Instruction& instruction) { code_.instructions.push_back(instruction); }

  /// An operand with no slot of its own is passed as a per-wave slot with that offset.
  void elementwise(Handler handler, Slot result, std::span<const Slot> operands, Slot lanes) {
    for (unsigned half = 0; half < (result.shape == ir::Shape::PerLane ? halves() : 1); ++half) {
      const auto operand = [&](size_t index) {
        return index < operands.size() ? offsetOfHalf(operands[index], half) : 0;
      };
      append({handler, offsetOfHalf(result, half), operand(0), operand(1), operand(2),
              offsetOfHalf(lanes, half)});
    }
  }

  void primitive(Primitive which, Slot result, std::initializer_list<Slot> operands,
                 Slot lanes = kEveryLane) {
    elementwise(handlers_.primitive(which, result.type, result.shape), result, operands, lanes);
  }

  void copy(Slot to, Slot from, Slot lanes = kEveryLane) {
    if (to.offset == from.offset) return;
    if (to.type != ir::Type::B1) {
      primitive(to.shape == from.shape ? Primitive::Copy : Primitive::Broadcast, to, {from}, lanes);
    } else if (to.shape == ir::Shape::PerLane && lanes.offset != kEveryLane.offset) {
      elementwise(handlers_.pure({ir::Opcode::Select, ir::Type::B1}, to.shape), to,
                  std::array{lanes, from, to}, kEveryLane);
    } else {
      elementwise(handlers_.primitive(Primitive::Copy, ir::Type::B32, ir::Shape::PerWave), to,
                  std::array{from}, kEveryLane);
    }
  }

 private:
  Code& code_;
  const Handlers& handlers_;
};

}  // namespace lockstep::interpreter
