// One decoded machine instruction, free of LLVM's types.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>
#include "isa/amdgpu/decode/fields.h"
#include "isa/amdgpu/decode/mnemonics.h"

namespace lockstep::amdgpu {

/// The manual's microcode formats. Graphics stands for EXP, VINTERP and LDSDIR.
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
  Mtbuf,
  Mimg,
  Graphics,
  Illegal,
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
constexpr unsigned kFirstAgpr = 512;  ///< No field is so wide; a bit elsewhere chooses them.
constexpr unsigned kOperandCodes = 768;

/// The value of an operand that is one of the integers -16 to 64.
constexpr std::optional<int32_t> inlineInteger(unsigned code) {
  const int32_t index = static_cast<int32_t>(code - kFirstConstant);
  if (index < 0 || index > 80) return std::nullopt;
  return index <= 64 ? index : 64 - index;
}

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

/// One operation of a VOPD instruction, named as it is on its own.
struct PairedOperation {
  std::string name;
  Traits traits;
};

struct Instruction {
  uint64_t address = 0;  ///< In the code object's image.
  unsigned size = 4;
  Generation generation = Generation::Gfx11;
  Format format = Format::Illegal;
  Flow flow = Flow::Trap;
  /// As common_names.h has it. It finds the lifting function; all else goes by the traits.
  std::string name;
  std::string text;  ///< As LLVM prints it.
  /// A 16-bit result clears the rest of its register, as most do on gfx9.
  bool clearsOtherHalf = false;
  Traits traits;
  std::vector<PairedOperation> pair;
  Fields fields;
  std::vector<RegisterOperand> registers;
  std::array<uint32_t, 5> words{};  ///< For the decoder.

  bool is(Role role) const { return traits.role == role; }
  bool isScalar() const { return format <= Format::Smem; }
  bool isVectorAlu() const { return format >= Format::Vop1 && format <= Format::Vopd; }
  bool isVectorMemory() const { return format >= Format::Flat && format <= Format::Mimg; }

  bool reads(unsigned code) const { return touches(code, false); }
  bool writes(unsigned code) const { return touches(code, true); }
  bool touches(unsigned code, bool written) const {
    return std::ranges::any_of(registers, [&](const RegisterOperand& operand) {
      return operand.written == written && code - operand.first < operand.count;
    });
  }

  /// Spills and cross-lane code switch on the idle lanes for a moment.
  bool enablesWholeWave() const {
    return (is(Role::OrSaveExec) || is(Role::XorSaveExec)) && inlineInteger(fields.ssrc0) == -1;
  }

  uint64_t nextAddress() const { return address + size; }
  uint64_t branchTarget() const { return nextAddress() + int64_t{fields.signedImmediate()} * 4; }
};

}  // namespace lockstep::amdgpu
