#include "isa/amdgpu/instruction.h"

#include <string_view>
#include <utility>

namespace lockstep::amdgpu {

Format formatOf(uint32_t firstWord) {
  struct Prefix {
    uint32_t bits;
    unsigned width;
    Format format;
  };
  static constexpr Prefix kPrefixes[] = {
      {0b101111101, 9, Format::Sop1}, {0b101111110, 9, Format::Sopc},
      {0b101111111, 9, Format::Sopp}, {0b1011, 4, Format::Sopk},
      {0b10, 2, Format::Sop2},        {0b111101, 6, Format::Smem},
      {0b0111111, 7, Format::Vop1},   {0b0111110, 7, Format::Vopc},
      {0b0, 1, Format::Vop2},         {0b110101, 6, Format::Vop3},
      {0b11001100, 8, Format::Vop3p}, {0b110010, 6, Format::Vopd},
      {0b110110, 6, Format::Ds},      {0b110111, 6, Format::Flat},
      {0b111000, 6, Format::Mubuf},
  };
  static constexpr Format kSegments[] = {Format::Flat, Format::Scratch, Format::Global,
                                         Format::Illegal};
  for (const auto& [bits, width, format] : kPrefixes) {
    if (firstWord >> (32 - width) != bits) continue;
    return format == Format::Flat ? kSegments[firstWord >> 16 & 3] : format;
  }
  return Format::Graphics;
}

Flow flowOf(const Instruction& instruction) {
  static constexpr std::pair<std::string_view, Flow> kFlows[] = {
      {"s_branch", Flow::Branch},
      {"s_call_b64", Flow::Call},
      {"s_swappc_b64", Flow::IndirectCall},
      {"s_setpc_b64", Flow::IndirectJump},
      {"s_endpgm", Flow::End},
      {"s_code_end", Flow::Trap},
      {"v_illegal", Flow::Trap},
  };
  for (const auto& [name, flow] : kFlows) {
    if (instruction.name == name) return flow;
  }
  if (instruction.name.starts_with("s_cbranch_")) return Flow::ConditionalBranch;
  // With no debugger attached, ROCm's handler returns from a debug trap.
  constexpr unsigned kDebugTrap = 3;
  if (instruction.name == "s_trap" && instruction.bits(0, 8) != kDebugTrap) return Flow::Trap;
  return Flow::Next;
}

}  // namespace lockstep::amdgpu
