// Completes the facts that an instruction's name gives with those that its operands do.
#include "isa/amdgpu/decode/facts.h"

namespace lockstep::amdgpu {
namespace {

using Branch = ir::Cost::Branch;
using Kind = ir::Cost::Kind;

bool isExec(unsigned code) { return code / 2 == kExec / 2; }

/// Going from an `if` to its `else`, or restoring the mask, is no new branch.
Branch branchOf(const Instruction& in, const Instruction* next) {
  const Fields& fields = in.fields;
  const auto byMaskIf = [&](bool narrows) {
    return isExec(fields.sdst) && narrows ? Branch::ByMask : Branch::None;
  };
  switch (in.traits.role) {
    case Role::IfScc:
    case Role::IfNotScc:
    case Role::IfNoVcc:
    case Role::IfAnyVcc:
      return Branch::Uniform;
    case Role::CompareToExec:
    case Role::AndSaveExec:
    case Role::AndNotWriteExec:
    case Role::NotAndWriteExec:
      return Branch::ByMask;
    case Role::Move:
      return byMaskIf(next != nullptr && next->is(Role::IfNoLane));
    case Role::And:
      return byMaskIf(isExec(fields.ssrc0) || isExec(fields.ssrc1));
    case Role::AndNot:
      return byMaskIf(isExec(fields.ssrc0));
    default:
      return Branch::None;
  }
}

/// A choice of an infinity or a NaN is one among floats, or among the high words of doubles.
void noteChosenLiteral(uint32_t literal, ir::ResultFacts& result) {
  if (result.role != ir::ResultFacts::Role::Chooses || result.exponent != 0) return;
  const uint32_t size = literal & INT32_MAX;
  if (size == 0x7f800000 || size == 0x7fc00000) result.exponent = ir::kSingleExponent;
  if (size == 0x7ff00000 || literal == 0x7ff80000) result.exponent = ir::kDoubleExponent >> 32;
}

ir::Facts factsOfPair(const Instruction& in) {
  ir::Facts facts = in.pair[0].traits.facts;
  const ir::Facts& second = in.pair[1].traits.facts;
  facts.paired = true;
  if (second.cost.kind == Kind::Floating) facts.cost.kind = Kind::Floating;
  facts.cost.flops += second.cost.flops;
  facts.cost.precision = ir::Cost::Precision::Single;
  facts.results[1] = second.results[0];
  if (in.fields.src0 == kLiteral) noteChosenLiteral(in.fields.literal, facts.results[0]);
  if (in.fields.src0Y == kLiteral) noteChosenLiteral(in.fields.literal, facts.results[1]);
  return facts;
}

}  // namespace

ir::Facts factsOf(const Instruction& instruction, const Instruction* next) {
  if (instruction.format == Format::Vopd) return factsOfPair(instruction);
  const Fields& fields = instruction.fields;
  ir::Facts facts = instruction.traits.facts;
  facts.cost.branch = branchOf(instruction, next);
  facts.hints = {fields.glc != 0, fields.slc != 0, fields.dlc != 0};
  if (instruction.is(Role::VectorMove) && fields.dpp != Dpp::None)
    facts.cost.kind = Kind::CrossLane;
  if (fields.src0 == kLiteral || fields.src1 == kLiteral) {
    for (ir::ResultFacts& result : facts.results) noteChosenLiteral(fields.literal, result);
  }
  return facts;
}

}  // namespace lockstep::amdgpu
