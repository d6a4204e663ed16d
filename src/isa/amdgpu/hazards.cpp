// From the CDNA3 manual's "Manually Inserted Wait States" and "Dependency Resolution".
#include "isa/amdgpu/hazards.h"

#include <fmt/core.h>

namespace lockstep::amdgpu {
namespace {

using Kind = ir::Cost::Kind;

constexpr unsigned kLongestWait = 18;

bool isOfKind(const Instruction& in, Kind kind) { return in.traits.facts.cost.kind == kind; }

/// Whether `later` reads a register between those codes that `earlier` writes.
bool feeds(const Instruction& earlier, const Instruction& later, unsigned first, unsigned end) {
  return std::ranges::any_of(later.registers, [&](const RegisterOperand& operand) {
    if (operand.written || operand.implicit || operand.first < first || operand.first >= end)
      return false;
    for (unsigned at = 0; at < operand.count; ++at) {
      if (earlier.writes(operand.first + at)) return true;
    }
    return false;
  });
}

bool feedsVector(const Instruction& earlier, const Instruction& later) {
  return feeds(earlier, later, kFirstVgpr, kOperandCodes);
}

/// Each pass takes four cycles, and a product has at least so many.
unsigned passesOf(const Instruction& product) {
  const RegisterOperand& sums = product.registers.front();
  return product.name.find("_4x4") != std::string::npos ? 2
         : sums.count >= 32                             ? 16
         : sums.count >= 16                             ? 8
                                                        : 4;
}

unsigned afterProduct(const Instruction& product, const Instruction& later) {
  if (!isOfKind(later, Kind::Matrix))
    return feedsVector(product, later) ? passesOf(product) + 2 : 0;
  const bool feedsFactor = product.writes(later.fields.src0) || product.writes(later.fields.src1);
  return feedsFactor ? passesOf(product) + 2 : 0;
}

unsigned afterVectorAlu(const Instruction& earlier, const Instruction& later) {
  const Fields& fields = later.fields;
  if (later.isVectorMemory()) return feeds(earlier, later, 0, kFirstTrapTemporary) ? 5 : 0;
  if (!later.isVectorAlu()) return 0;
  if (fields.dpp != Dpp::None && earlier.writes(kExec)) return 5;
  if (later.is(Role::DivideFmas) && earlier.writes(kVcc)) return 4;
  const bool choosesLane = later.is(Role::ReadLane) || later.is(Role::WriteLane);
  if (choosesLane && fields.src1 < kFirstTrapTemporary && earlier.writes(fields.src1)) return 4;
  if (!feedsVector(earlier, later)) return 0;
  if (isOfKind(later, Kind::Matrix) ||
      (fields.dpp != Dpp::None && earlier.writes(fields.dppSource)))
    return 2;
  const bool readsLane = later.is(Role::ReadLane) || later.is(Role::ReadFirstLane);
  return readsLane || (isOfKind(earlier, Kind::Special) && !isOfKind(later, Kind::Special)) ? 1 : 0;
}

/// A store of more than two words goes on reading its data.
unsigned afterStore(const Instruction& store, const Instruction& later) {
  const bool isSpared = store.format == Format::Mubuf && store.fields.soffset < kFirstConstant;
  if (store.traits.bits <= 64 || isSpared || !later.isVectorAlu()) return 0;
  for (unsigned at = 0; at < store.traits.bits / 32U; ++at) {
    if (later.writes(store.fields.vdata + at)) return 2;
  }
  return 0;
}

unsigned statesBetween(const Instruction& earlier, const Instruction& later) {
  if (isOfKind(earlier, Kind::Matrix)) return afterProduct(earlier, later);
  if (earlier.isVectorAlu()) return afterVectorAlu(earlier, later);
  if (earlier.isVectorMemory() && earlier.traits.access == Traits::Access::Store)
    return afterStore(earlier, later);
  const bool usesRegister = later.is(Role::GetRegister) || later.is(Role::SetRegister);
  return earlier.is(Role::SetRegister) && usesRegister && earlier.fields.id == later.fields.id ? 2
                                                                                               : 0;
}

}  // namespace

std::string hazardOf(const ReachableCode& code, const Instruction& instruction) {
  if (instruction.generation != Generation::Gfx9) return {};
  auto at = code.instructions.find(instruction.address);
  for (unsigned states = 0; states < kLongestWait && at != code.instructions.begin() &&
                            !code.labels.contains(at->first);) {
    const Instruction& earlier = (--at)->second;
    if (const unsigned needed = statesBetween(earlier, instruction); needed > states) {
      return fmt::format(
          "this needs {} wait state{} after `{}`, and has {}; put `s_nop {}` before it", needed,
          needed == 1 ? "" : "s", earlier.text, states, needed - states - 1);
    }
    states += 1 + (earlier.is(Role::Nop) ? earlier.fields.count : 0);
  }
  return {};
}

}  // namespace lockstep::amdgpu
