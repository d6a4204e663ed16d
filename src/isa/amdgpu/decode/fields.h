// The fields of all encodings, by the manuals' names. Those that a format lacks are zero.
#pragma once

#include <array>
#include <cstdint>

namespace lockstep::amdgpu {

/// The chips that share their encodings, by the major number of their targets.
enum class Generation : uint8_t { Gfx9 = 9, Gfx10, Gfx11, Gfx12 };

enum class Dpp : uint8_t { None, Eight, EightFetchingInactive, Sixteen };

/// Sources, addresses and data are operand codes: see instruction.h. Modifiers have a bit for each
/// source.
struct Fields {
  unsigned sdst = 0;  ///< Also SMEM's SDATA, and the lane mask that VOP3SD writes.
  unsigned ssrc0 = 0;
  unsigned ssrc1 = 0;
  unsigned simm16 = 0;

  unsigned vdst = 0;  ///< A register's number, which for some instructions is an SGPR's.
  unsigned src0 = 0;
  unsigned src1 = 0;
  unsigned src2 = 0;
  unsigned abs = 0;
  unsigned neg = 0;
  unsigned negHi = 0;
  unsigned opsel = 0;  ///< Its fourth bit is the destination's.
  unsigned opselHi = 0;
  unsigned clamp = 0;
  unsigned omod = 0;

  // The second operation of VOPD.
  unsigned vdstY = 0;
  unsigned src0Y = 0;
  unsigned src1Y = 0;

  Dpp dpp = Dpp::None;
  unsigned dppSource = 0;   ///< Takes the place of src0.
  unsigned dppControl = 0;  ///< For DPP8, the table of lanes.
  unsigned fetchInactive = 0;
  unsigned boundControl = 0;
  unsigned bankMask = 0;
  unsigned rowMask = 0;

  // SDWA chooses a byte (0 to 3), a half (4 and 5) or the word (6).
  bool isSdwa = false;
  unsigned select0 = 0;
  unsigned select1 = 0;
  unsigned signExtend = 0;
  unsigned selectDestination = 0;
  unsigned unusedBits = 0;  ///< Of the destination: zero, the sign, or as they were.

  // MFMA's broadcasts.
  unsigned cbsz = 0;
  unsigned abid = 0;
  unsigned blgp = 0;

  unsigned vaddr = 0;
  unsigned vdata = 0;
  unsigned vdata1 = 0;
  unsigned sbase = 0;  ///< Also SADDR, which is kNull when it is off, and SRSRC.
  unsigned soffset = 0;
  unsigned offset = 0;  ///< Sign-extended where the format has it signed.
  unsigned offset0 = 0;
  unsigned offset1 = 0;
  unsigned glc = 0;  ///< It misses the nearest cache or, as an atomic, returns the old value.
  unsigned slc = 0;
  unsigned dlc = 0;
  unsigned scope = 0;  ///< With `hint`, what gfx942 and RDNA4 have in the place of those three.
  unsigned hint = 0;
  unsigned toLds = 0;
  unsigned gds = 0;
  unsigned offen = 0;  ///< Also SVE.
  unsigned idxen = 0;
  unsigned tfe = 0;

  // What some instructions keep in SIMM16.
  unsigned loadCount = 0;
  unsigned scalarCount = 0;
  unsigned sharedCount = 0;
  unsigned storeCount = 0;
  unsigned vectorAluCount = 0;
  unsigned count = 0;  ///< Of s_nop and s_clause; one less than the cycles or instructions.
  unsigned id = 0;     ///< Of a trap, a message or a hardware register; or a value for MODE.
  unsigned firstBit = 0;
  unsigned lastBit = 0;  ///< Counted from firstBit.
  unsigned delay0 = 0;
  unsigned delaySkip = 0;
  unsigned delay1 = 0;

  unsigned literal = 0;  ///< What an operand of kLiteral stands for.

  unsigned source(unsigned index) const { return std::array{src0, src1, src2}[index]; }
  int64_t signedOffset() const { return static_cast<int32_t>(offset); }
  int16_t signedImmediate() const { return static_cast<int16_t>(simm16); }
};

}  // namespace lockstep::amdgpu
