#include "virtual_gpu/jit/analysis/bounds.h"

#include <algorithm>
#include <bit>

#include "support/bits.h"

namespace lockstep::jit {
namespace {

using Wide = unsigned __int128;

uint64_t allBits(Type type) { return lowBits(ir::bitWidth(type)); }

/// Lets each of the two limits tighten the other. A `max` past the type means that it may wrap.
Bounds combine(Type type, uint64_t bits, Wide max) {
  bits &= allBits(type);
  if (max > allBits(type)) return {bits, bits};
  bits &= lowBits(std::bit_width(static_cast<uint64_t>(max)));
  return {bits, std::min<uint64_t>(max, bits)};
}

uint64_t fromBit(unsigned position) { return ~lowBits(position); }

Bounds boundsOfShift(const Graph& graph, const Node& node, Bounds a) {
  const unsigned width = ir::bitWidth(node.type);
  if (node.op == Op::ShrS && a.bits >> (width - 1) != 0) return Bounds::anything(node.type);
  const auto given = graph.constant(node.operands[1]);
  if (!given) return node.op == Op::Shl ? a.widened(node.type) : Bounds::upTo(a.max);
  const unsigned amount = *given % width;
  return node.op == Op::Shl ? combine(node.type, a.bits << amount, Wide{a.max} << amount)
                            : combine(node.type, a.bits >> amount, a.max >> amount);
}

}  // namespace

Bounds Bounds::upTo(uint64_t max) { return {lowBits(std::bit_width(max)), max}; }

Bounds Bounds::anything(Type type) { return exactly(allBits(type)); }

Bounds Bounds::operator|(const Bounds& other) const {
  return {bits | other.bits, std::max(max, other.max)};
}

Bounds Bounds::widened(Type type) const {
  return exactly(fromBit(std::countr_zero(bits)) & allBits(type));
}

Bounds boundsOf(const Graph& graph, const Node& node, std::span<const Bounds> operands) {
  const Type type = node.type;
  const Bounds a = operands.front();
  const Bounds b = operands.back();
  const uint64_t divisor = graph.constant(node.operands.back()).value_or(0);
  switch (node.op) {
    case Op::Add:
      return combine(type, a.bits | b.bits | fromBit(std::countr_zero(a.bits & b.bits)),
                     Wide{a.max} + b.max);
    case Op::Sub:
      return (a | b).widened(type);
    case Op::Mul:
      return combine(type, fromBit(std::countr_zero(a.bits) + std::countr_zero(b.bits)),
                     Wide{a.max} * b.max);
    case Op::And:
      return combine(type, a.bits & b.bits, std::min(a.max, b.max));
    case Op::Or:
    case Op::Xor:
      return combine(type, a.bits | b.bits, Wide{a.max} + b.max);
    case Op::Shl:
    case Op::ShrS:
    case Op::ShrU:
      return boundsOfShift(graph, node, a);
    case Op::DivU:
      return divisor != 0 ? Bounds::upTo(a.max / divisor) : Bounds::anything(type);
    case Op::RemU:
      return Bounds::upTo(divisor != 0 ? std::min(a.max, divisor - 1) : a.max);
    case Op::MinU:
      return combine(type, a.bits | b.bits, std::min(a.max, b.max));
    case Op::MinS:
    case Op::MaxS:
    case Op::MaxU:
      return a | b;
    case Op::Select:
      return operands[1] | b;
    case Op::PopCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros:
      return Bounds::upTo(ir::bitWidth(type));
    case Op::ZeroExtend:
      return a;
    case Op::SignExtend:
      return a.bits >> 31 == 0 ? a : Bounds::exactly(a.bits | fromBit(32));
    case Op::Truncate:
      return combine(type, a.bits, a.max);
    default:
      return Bounds::anything(type);
  }
}

}  // namespace lockstep::jit
