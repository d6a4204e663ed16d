#include "isa/amdgpu/decode/older_instructions.h"

#include <utility>

#include "support/text.h"

namespace lockstep::amdgpu {
namespace {

constexpr unsigned kToAgpr = kFirstAgpr - kFirstVgpr;

bool writesScalar(const Instruction& in) {
  return in.is(Role::ReadFirstLane) || in.is(Role::ReadLane) || in.is(Role::Compare) ||
         in.is(Role::CompareToExec);
}

/// M0 and NULL have changed places.
void renumberScalars(Instruction& in) {
  const auto renumber = [](unsigned& code) {
    if (code == kNull || code == kM0) code ^= kNull ^ kM0;
  };
  Fields& f = in.fields;
  for (unsigned* code : {&f.sdst, &f.ssrc0, &f.ssrc1, &f.src0, &f.src1, &f.src2, &f.soffset})
    renumber(*code);
  if (writesScalar(in)) renumber(f.vdst);
}

/// gfx9 has an immediate offset, a register or both.
void adaptScalarMemory(Instruction& in) {
  const bool hasImmediate = (in.words[0] >> 17 & 1) != 0,
             hasRegister = (in.words[0] >> 14 & 1) != 0;
  Fields& f = in.fields;
  if (!hasRegister) f.soffset = hasImmediate ? kM0 : f.offset & 0x7f;
  if (!hasImmediate) f.offset = 0;
}

/// They are all v_mov_b32, with an AGPR on one side or both.
void adaptAccumulatorMove(std::string_view name, Instruction& in) {
  Fields plain{.vdst = in.fields.vdst, .src0 = in.fields.src0, .literal = in.fields.literal};
  if (!contains(name, "write")) plain.src0 += kToAgpr;
  if (!contains(name, "read")) plain.vdst += kToAgpr;
  in.fields = plain;
  in.format = Format::Vop3;
}

/// MFMA keeps its broadcasts and its choice of AGPRs where others have their modifiers.
void adaptProduct(Instruction& in) {
  Fields& f = in.fields;
  const auto choose = [](unsigned& code, unsigned bit) {
    code += bit != 0 && code >= kFirstVgpr ? kToAgpr : 0;
  };
  choose(f.src0, f.opselHi & 1);
  choose(f.src1, f.opselHi & 2);
  choose(f.src2, f.clamp);
  f = {.vdst = f.vdst + f.clamp * kToAgpr,
       .src0 = f.src0,
       .src1 = f.src1,
       .src2 = f.src2,
       .cbsz = f.negHi,
       .abid = f.opsel | (f.opselHi >> 2) << 3,
       .blgp = f.neg};
}

bool keepsOtherHalf(std::string_view name) {
  return isAmong(name,
                 "v_mad_f16 v_mad_u16 v_mad_i16 v_fma_f16 v_div_fixup_f16 v_add_i16 v_sub_i16") ||
         contains(name, "3_") || name.starts_with("v_cvt_pk_");
}

}  // namespace

void adaptOlderInstruction(std::string_view ownName, Instruction& instruction) {
  if (instruction.generation == Generation::Gfx9) {
    if (instruction.format == Format::Smem) adaptScalarMemory(instruction);
    if (ownName.starts_with("v_accvgpr_")) adaptAccumulatorMove(ownName, instruction);
    if (instruction.traits.facts.cost.kind == ir::Cost::Kind::Matrix) adaptProduct(instruction);
    instruction.clearsOtherHalf = instruction.format != Format::Vop3p && !keepsOtherHalf(ownName);
  }
  if (ownName.starts_with("ds_cmpst_"))
    std::swap(instruction.fields.vdata, instruction.fields.vdata1);
  renumberScalars(instruction);
}

}  // namespace lockstep::amdgpu
