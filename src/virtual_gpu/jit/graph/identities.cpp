#include "virtual_gpu/jit/graph/identities.h"

#include <algorithm>

#include "support/bits.h"

namespace lockstep::jit {
namespace {

bool commutes(Op op) {
  return op == Op::Add || op == Op::Mul || op == Op::And || op == Op::Or || op == Op::Xor ||
         op == Op::Eq || op == Op::Ne;
}

}  // namespace

NodeId IdentityRewriter::rewrite(NodeId id) {
  const Node& node = graph_[id];
  const NodeId a = node.operands.empty() ? kNone : node.operands[0];
  switch (node.op) {
    case Op::Special:
      return rewriteSpecial(id);
    case Op::Result:
      return rewriteResult(id);
    case Op::Load:
      // Its results are replaced next, and then nothing refers to it.
      return argumentOffset(node) ? insert({Op::Undefined, Type::B32, {}, id}) : id;
    case Op::Not:
      return is(a, Op::Not) ? operandOf(a, 0) : id;
    case Op::Merge:
      return graph_.isAllOnes(a) ? node.operands[1] : id;
    case Op::Select:
      if (const auto condition = graph_.constant(a)) return node.operands[*condition != 0 ? 1 : 2];
      return node.operands[1] == node.operands[2] ? node.operands[1] : id;
    case Op::Truncate:
      return is(a, Op::ZeroExtend) || is(a, Op::SignExtend) || is(a, Op::Join) ? operandOf(a, 0)
                                                                               : id;
    case Op::Ballot:
      if (const auto value = graph_.constant(a)) return constant(node.type, -*value);
      return is(a, Op::LaneBit) ? operandOf(a, 0) : id;
    case Op::LaneBit:
      if (graph_.isConstant(a, 0) || graph_.isAllOnes(a)) {
        return constant(Type::B1, graph_[a].immediate);
      }
      return is(a, Op::Ballot) ? operandOf(a, 0) : id;
    default:
      return isLaneWise(node.op) && node.operands.size() == 2 ? rewriteBinary(id) : id;
  }
}

NodeId IdentityRewriter::rewriteSpecial(NodeId id) {
  const uint64_t which = graph_[id].immediate;
  const Dim3 block = graph_.specialisation.block;
  const uint64_t sizeAxis = which - static_cast<uint64_t>(ir::Special::BlockSizeX);
  const uint64_t threadAxis = which - static_cast<uint64_t>(ir::Special::ThreadX);
  if (sizeAxis < 3) return constant(Type::B32, block[sizeAxis]);
  if (threadAxis < 3 && block[threadAxis] == 1) return constant(Type::B32, 0);
  return id;
}

std::pair<NodeId, uint64_t> IdentityRewriter::splitOffset(NodeId address) const {
  uint64_t offset = 0;
  while (is(address, Op::Add) && is(operandOf(address, 1), Op::Constant)) {
    offset += graph_[operandOf(address, 1)].immediate;
    address = operandOf(address, 0);
  }
  if (is(address, Op::Constant)) return {kNone, offset + graph_[address].immediate};
  return {address, offset};
}

bool IdentityRewriter::isArgumentAddress(NodeId id) const {
  return is(id, Op::Special) &&
         graph_[id].immediate == static_cast<uint64_t>(ir::Special::ArgumentAddress);
}

/// Whether the mask only clears bits that an address in the argument buffer does not have.
bool IdentityRewriter::alignsArguments(NodeId address, NodeId mask) const {
  const uint64_t cleared = ~graph_.constant(mask).value_or(0);
  if (cleared >= engine::kArgumentAlignment) return false;
  const auto [base, offset] = splitOffset(address);
  return base != kNone && isArgumentAddress(base) && (offset & cleared) == 0;
}

/// Set for a load that cannot fail and reads the launch's arguments.
std::optional<uint64_t> IdentityRewriter::argumentOffset(const Node& load) const {
  const ir::Access& access = load.access;
  const auto [base, offset] = splitOffset(load.operands[0]);
  const bool isArgument =
      base == kNone ? access.space == ir::Space::Argument : isArgumentAddress(base);
  const uint64_t size = graph_.specialisation.argumentBytes;
  if (!isArgument || offset % access.alignment != 0 || offset > size ||
      access.bytes() > size - offset) {
    return std::nullopt;
  }
  const bool isReplaceable =
      access.elementBytes >= 4 || (!access.signExtend && fixedArgument(offset, access.bytes()));
  return isReplaceable ? std::optional(offset) : std::nullopt;
}

/// Those bytes of the arguments, if the block's size settles them.
std::optional<uint64_t> IdentityRewriter::fixedArgument(uint64_t offset, unsigned bytes) const {
  const Dim3 block = graph_.specialisation.block;
  const uint64_t sizes = block.x | uint64_t{block.y} << 16 | uint64_t{block.z} << 32;
  for (const uint64_t start : graph_.program->blockSizeOffsets) {
    if (start <= offset && offset + bytes <= start + sizeof sizes) {
      return sizes >> 8 * (offset - start) & lowBits(8 * bytes);
    }
  }
  return std::nullopt;
}

NodeId IdentityRewriter::rewriteResult(NodeId id) {
  const Node& result = graph_[id];
  if (!is(result.operands[0], Op::Undefined)) return id;
  const Node& load = graph_[graph_[result.operands[0]].immediate];
  const uint64_t offset = *argumentOffset(load) + result.immediate * load.access.elementBytes;
  if (const auto bits = fixedArgument(offset, load.access.elementBytes)) {
    return constant(result.type, *bits);
  }
  return insert({Op::Argument, result.type, {}, offset});
}

NodeId IdentityRewriter::rewriteBinary(NodeId id) {
  Node& node = graph_[id];
  if (commutes(node.op) && is(node.operands[0], Op::Constant)) {
    std::swap(node.operands[0], node.operands[1]);
  }
  const NodeId a = node.operands[0];
  const NodeId b = node.operands[1];
  const bool zero = graph_.isConstant(b, 0);
  switch (node.op) {
    case Op::Add:
    case Op::Sub:
    case Op::Shl:
    case Op::ShrS:
    case Op::ShrU:
      return zero ? a : id;
    case Op::Mul:
      return zero ? b : graph_.isConstant(b, 1) ? a : id;
    case Op::And:
      return zero ? b : a == b || graph_.isAllOnes(b) || alignsArguments(a, b) ? a : id;
    case Op::Or:
      return zero || a == b ? a : graph_.isAllOnes(b) ? b : id;
    case Op::Xor:
      if (a == b) return constant(node.type, 0);
      return zero ? a : graph_.isAllOnes(b) ? make(Op::Not, a) : id;
    default:
      return id;
  }
}

}  // namespace lockstep::jit
