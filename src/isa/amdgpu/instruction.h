// One decoded machine instruction, free of LLVM's types.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace lockstep::amdgpu {

/// The manual's microcode formats. Graphics stands for MTBUF, MIMG, EXP, VINTERP and LDSDIR.
enum class Format : uint8_t {
  Sop1,
  Sop2,
  Sopk,
  Sopc,
  Sopp,
  Smem,
  Vop1,
  Vop2,
  Vopc,
  Vop3,
  Vop3p,
  Vopd,
  Ds,
  Flat,
  Scratch,
  Global,
  Mubuf,
  Graphics,
  Illegal,
};

/// Where a wave goes after an instruction.
enum class Flow : uint8_t {
  Next,
  Branch,             ///< To branchTarget().
  ConditionalBranch,  ///< To branchTarget(), or on.
  Call,               ///< s_call_b64, to branchTarget().
  IndirectCall,       ///< s_swappc_b64
  IndirectJump,       ///< s_setpc_b64
  End,                ///< s_endpgm
  Trap,               ///< s_trap, and whatever may not be executed.
};

// How operand fields number their registers and constants. s0 is 0.
constexpr unsigned kVcc = 106;
constexpr unsigned kFirstTrapTemporary = 108;
constexpr unsigned kNull = 124;
constexpr unsigned kM0 = 125;
constexpr unsigned kExec = 126;
constexpr unsigned kFirstConstant = 128;
constexpr unsigned kScc = 253;
constexpr unsigned kLiteral = 255;
constexpr unsigned kFirstVgpr = 256;
constexpr unsigned kOperandCodes = 512;

/// The value of an operand that is one of the integers -16 to 64.
constexpr std::optional<int32_t> inlineInteger(unsigned code) {
  const int32_t index = static_cast<int32_t>(code - kFirstConstant);
  if (index < 0 || index > 80) return std::nullopt;
  return index <= 64 ? index : 64 - index;
}

enum class Half : uint8_t { Both, Low, High };

/// Consecutive registers. One that is both read and written is listed twice.
struct RegisterOperand {
  uint16_t first = 0;  ///< Numbered as above.
  uint8_t count = 1;
  Half half = Half::Both;
  bool written = false;
  bool implicit = false;  ///< No field of the encoding names it.

  bool isVector() const { return first >= kFirstVgpr; }
  bool operator==(const RegisterOperand&) const = default;
};

struct Instruction {
  uint64_t address = 0;  ///< In the code object's image.
  unsigned size = 4;
  Format format = Format::Illegal;
  Flow flow = Flow::Trap;
  std::string name;        ///< As the manual has it, in lower case and without _e32, _e64 or _dpp.
  std::string pairedName;  ///< The second operation of a VOPD instruction.
  std::string text;        ///< As LLVM prints it.
  std::array<uint32_t, 3> words{};
  std::vector<RegisterOperand> registers;

  /// A field of the encoding, placed as in the manual's tables. It may not span two words.
  uint32_t bits(unsigned offset, unsigned width) const {
    return words[offset / 32] >> offset % 32 & ~uint32_t{0} >> (32 - width);
  }
  bool bit(unsigned offset) const { return bits(offset, 1) != 0; }

  /// What an operand of kLiteral stands for.
  uint32_t literal() const { return words[size / 4 - 1]; }
  int16_t simm16() const { return static_cast<int16_t>(bits(0, 16)); }
  unsigned ssrc0() const { return bits(0, 8); }
  unsigned ssrc1() const { return bits(8, 8); }
  unsigned sdst() const { return bits(16, 7); }

  uint64_t nextAddress() const { return address + size; }
  uint64_t branchTarget() const { return nextAddress() + int64_t{simm16()} * 4; }
  bool isScalar() const { return format <= Format::Smem; }
};

Format formatOf(uint32_t firstWord);

/// Needs the instruction's name and words.
Flow flowOf(const Instruction& instruction);

}  // namespace lockstep::amdgpu
