#include "ir/operation.h"

#include <array>

namespace lockstep::ir {

const OpcodeInfo& infoOf(Opcode opcode) {
  constexpr int kAny = OpcodeInfo::kAny;
  static constexpr std::array kTable{
#define OPCODE(name, text, operands, category) OpcodeInfo{text, operands, OpcodeClass::category},
#include "ir/opcodes.inc"
#undef OPCODE
  };
  return kTable[static_cast<size_t>(opcode)];
}

}  // namespace lockstep::ir
