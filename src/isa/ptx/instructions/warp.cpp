// Instructions that pass values between the lanes of a warp.
#include <array>

#include "isa/ptx/instruction_table.h"

namespace lockstep::ptx {
namespace {

using ir::Special;

/// What the lanes brought to an instruction whose last operand is the member mask.
class Gathering {
 public:
  /// Before sm_70, shfl and vote come without .sync and a mask, and take the active lanes.
  Gathering(Instruction& in, Builder& b, size_t maskOperand, Value brought)
      : in_(in), b_(b), value_(brought) {
    if (isAmong(in.name(), "shfl vote") && !in.has("sync")) {
      present_ = b.ballot(b.active());
      return;
    }
    in.require("sync");
    maskOperand_ = maskOperand;
    const Builder::Meeting meeting = in.meet(in.read(maskOperand, kU32), {&brought, 1});
    present_ = meeting.lanes;
    value_ = meeting.values.front();
  }

  Value value() const { return value_; }
  /// All the lanes that are here, which may be several groups with masks of their own.
  Value present() const { return present_; }
  /// Those of them that each lane names.
  Value members() const {
    return maskOperand_ ? b_.bitAnd(present_, in_.read(*maskOperand_, kU32)) : present_;
  }

 private:
  Instruction& in_;
  Builder& b_;
  std::optional<size_t> maskOperand_;
  Value present_;
  Value value_;
};

/// x & mask, folded for the constants that compilers write.
Value masked(Builder& b, Value x, unsigned start, uint32_t mask) {
  if (const auto known = b.constantBits(x)) return b.b32(*known >> start & mask);
  return b.bitAnd(start == 0 ? x : b.shrU(x, start), mask);
}

void shfl(Instruction& in, Builder& b) {
  in.facts().shuffles = in.has("sync");
  const DataType type = in.type("b32");
  const std::string_view mode = in.require("up down bfly idx");
  const Gathering gathering(in, b, 4, in.read(1, type));
  const Value lane = b.special(Special::Lane);
  const Value distance = masked(b, in.read(2, type), 0, 31);
  const Value control = in.read(3, type);
  const Value segment = masked(b, control, 8, 31);
  const Value withinSegment = b.bitNot(segment);
  const Value firstLane = b.bitAnd(lane, segment);
  const Value bound = b.bitOr(firstLane, b.bitAnd(masked(b, control, 0, 31), withinSegment));
  const Value source = mode == "up"     ? b.sub(lane, distance)
                       : mode == "down" ? b.add(lane, distance)
                       : mode == "bfly" ? b.bitXor(lane, distance)
                                        : b.bitOr(firstLane, b.bitAnd(distance, withinSegment));
  const Value inRange = mode == "up" ? b.leS(bound, source) : b.leS(source, bound);
  const Value offered = b.select(b.laneBit(gathering.present()), gathering.value(), 0);
  const auto [value, predicate] = in.destinations(0);
  in.write(value, type, b.permute(offered, b.select(inRange, source, lane)));
  in.write(predicate, kPredicate, inRange);
}

void vote(Instruction& in, Builder& b) {
  const std::string_view mode = in.require("all any uni ballot");
  const DataType type = in.type(mode == "ballot" ? "b32" : "pred");
  const Gathering gathering(in, b, 2, in.read(1, kPredicate));
  const Value members = gathering.members();
  const Value ayes = b.bitAnd(b.ballot(gathering.value()), members);
  if (mode == "ballot") return in.write(0, type, ayes);
  if (mode == "any") return in.write(0, type, b.ne(ayes, 0));
  const Value all = b.eq(ayes, members);
  in.write(0, type, mode == "all" ? all : b.bitOr(all, b.eq(ayes, 0)));
}

void match(Instruction& in, Builder& b) {
  const bool any = in.require("any all") == "any";
  const Gathering gathering(in, b, 2, in.read(1, in.type("b32 b64")));
  const Value members = gathering.members();
  const Value alike = b.bitAnd(b.match(gathering.value()), members);
  if (any) return in.writeExtending(in.operand(0), kU32, alike);
  const Value all = b.eq(alike, members);
  const auto [mask, predicate] = in.destinations(0);
  in.writeExtending(mask, kU32, b.select(all, members, 0));
  in.write(predicate, kPredicate, all);
}

Opcode foldOf(std::string_view operation, bool isSigned) {
  if (operation == "min") return isSigned ? Opcode::MinS : Opcode::MinU;
  if (operation == "max") return isSigned ? Opcode::MaxS : Opcode::MaxU;
  if (operation == "and") return Opcode::And;
  if (operation == "or") return Opcode::Or;
  return operation == "xor" ? Opcode::Xor : Opcode::Add;
}

void reduceFloats(Instruction& in, Builder& b) {
  const Opcode fold = in.require("min max") == "min" ? Opcode::FMin : Opcode::FMax;
  const Gathering gathering(in, b, 2, in.read(1, kF32));
  const Value value =
      in.take("abs") ? b.pure(Opcode::FAbs, {gathering.value()}) : gathering.value();
  const Value result = b.reduce(fold, value, gathering.members());
  Value isNan = b.binary(Opcode::FUnordered, result, result);
  if (in.take("NaN"))
    isNan = b.ne(
        b.bitAnd(b.ballot(b.binary(Opcode::FUnordered, value, value)), gathering.members()), 0);
  in.write(0, kF32, b.select(isNan, ir::CanonicalNans().f32, result));
}

void redux(Instruction& in, Builder& b) {
  const DataType type = in.type("b32 u32 s32 f32");
  if (type.isFloat()) return reduceFloats(in, b);
  const Opcode fold = foldOf(in.require("add min max and or xor"), type.isSigned());
  const Gathering gathering(in, b, 2, in.read(1, type));
  in.write(0, type, b.reduce(fold, gathering.value(), gathering.members()));
}

void elect(Instruction& in, Builder& b) {
  const Gathering gathering(in, b, 1, b.b32(0));
  const Value leader = b.pure(Opcode::TrailingZeros, {gathering.members()});
  const auto [lane, elected] = in.destinations(0);
  in.write(lane, kU32, leader);
  in.write(elected, kPredicate, b.eq(leader, b.special(Special::Lane)));
}

void activemask(Instruction& in, Builder& b) { in.write(0, in.type("b32"), b.ballot(b.active())); }

void barWarp(Instruction& in, Builder& /*b*/) {
  in.require("sync");
  in.meet(in.read(0, kU32), {});
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"shfl", shfl, Guarding::Branch, kCrossLane},
    {"vote", vote, Guarding::Branch, kCrossLane},
    {"match", match, Guarding::Branch, kCrossLane},
    {"redux", redux, Guarding::Branch, kCrossLane},
    {"elect", elect, Guarding::Branch, kCrossLane},
    {"activemask", activemask, Guarding::Branch, kCrossLane},
    {"bar.warp", barWarp, Guarding::Branch, with(kWait, &ir::Facts::syncsLanes)},
});

}  // namespace

InstructionFamily warpInstructions() { return kRows; }

}  // namespace lockstep::ptx
