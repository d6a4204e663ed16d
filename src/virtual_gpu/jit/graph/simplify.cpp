// LLVM simplifies the generated code later. These rules exist only to show the analysis what it
// needs: extensions as extensions, shifts for powers of two, and a constant offset outermost.
#include <bit>

#include "support/bits.h"
#include "virtual_gpu/jit/graph/identities.h"
#include "virtual_gpu/jit/graph/passes.h"

namespace lockstep::jit {
namespace {

constexpr unsigned kMaxPasses = 3;
constexpr unsigned kMaxDepth = 16;

class Simplifier : public IdentityRewriter {
 public:
  using IdentityRewriter::IdentityRewriter;

 private:
  NodeId rewrite(NodeId id) override {
    if (const NodeId simpler = IdentityRewriter::rewrite(id); simpler != id) return simpler;
    const Node& node = graph_[id];
    if (!isLaneWise(node.op)) return id;
    const NodeId a = node.operands[0];
    const NodeId b = node.operands.back();
    if (node.operands.size() == 2 && node.op < Op::FAdd && is(b, Op::Constant) &&
        choosesConstant(a))
      return select(operandOf(a, 0), make(node.op, operandOf(a, 1), b),
                    make(node.op, operandOf(a, 2), b));
    switch (node.op) {
      case Op::High:
        return make(Op::Truncate, make(Op::ShrU, a, amount(32)));
      case Op::Join: {
        const NodeId high = make(Op::Shl, make(Op::ZeroExtend, b), amount(32));
        return make(Op::Or, make(Op::ZeroExtend, a), high);
      }
      case Op::Truncate:
        return narrowArithmetic(id, a);
      case Op::Add:
        return moveOffsetOut(id, a, b);
      default:
        break;
    }
    if (node.operands.size() != 2) return id;
    if (const auto right = graph_.constant(b)) return withConstantRight(id, a, *right);
    if (const auto left = graph_.constant(a)) return withConstantLeft(id, *left, b);
    return id;
  }

  NodeId amount(uint64_t bits) { return constant(Type::B32, bits); }

  NodeId like(NodeId model, uint64_t bits) { return constant(graph_[model].type, bits); }

  bool hasConstantRight(NodeId id, Op op) const {
    return is(id, op) && is(operandOf(id, 1), Op::Constant);
  }

  bool choosesConstant(NodeId id) const {
    return is(id, Op::Select) && is(operandOf(id, 1), Op::Constant) &&
           is(operandOf(id, 2), Op::Constant);
  }

  NodeId moveOffsetOut(NodeId id, NodeId a, NodeId b) {
    if (hasConstantRight(b, Op::Add)) std::swap(a, b);
    if (!hasConstantRight(a, Op::Add)) return id;
    const NodeId base = operandOf(a, 0);
    const NodeId offset = operandOf(a, 1);
    return is(b, Op::Constant) ? make(Op::Add, base, make(Op::Add, offset, b))
                               : make(Op::Add, make(Op::Add, base, b), offset);
  }

  /// Addresses in shared memory are often computed in 64 bits, which is twice the work.
  NodeId narrowArithmetic(NodeId id, NodeId wide) {
    const Op op = graph_[wide].op;
    if (op == Op::Shl && graph_.isConstant(operandOf(wide, 1), 32)) return amount(0);
    const bool shifts =
        hasConstantRight(wide, Op::Shl) && graph_[operandOf(wide, 1)].immediate < 32;
    const bool keepsLowBits = op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::And ||
                              op == Op::Or || op == Op::Xor;
    if ((!shifts && !keepsLowBits) || steps_ > kMaxDepth) return id;
    const bool outermost = steps_++ == 0;
    const NodeId a = make(Op::Truncate, operandOf(wide, 0));
    const NodeId b = shifts ? operandOf(wide, 1) : make(Op::Truncate, operandOf(wide, 1));
    if (outermost) steps_ = 0;
    return make(op, a, b);
  }

  NodeId withConstantRight(NodeId id, NodeId a, uint64_t value) {
    const Op op = graph_[id].op;
    const unsigned width = ir::bitWidth(graph_[a].type);
    const bool isPowerOfTwo = std::has_single_bit(value);
    switch (op) {
      case Op::Sub:
        return make(Op::Add, a, like(a, -value));
      case Op::Mul:
        return isPowerOfTwo ? make(Op::Shl, a, amount(std::countr_zero(value))) : distribute(id, a);
      case Op::Shl:
        return distribute(id, a);
      case Op::DivU:
        return isPowerOfTwo ? make(Op::ShrU, a, amount(std::countr_zero(value))) : id;
      case Op::RemU:
        return isPowerOfTwo ? make(Op::And, a, like(a, value - 1)) : id;
      case Op::And:
        return width == 64 && value == lowBits(32) ? make(Op::ZeroExtend, make(Op::Truncate, a))
                                                   : id;
      case Op::ShrS:
      case Op::ShrU:
        return width == 64 ? extensionByShifts(id, a, value) : id;
      case Op::LeU:
        return value == lowBits(width) ? id : make(Op::LtU, a, like(a, value + 1));
      case Op::LeS:
        return value == lowBits(width - 1) ? id : make(Op::LtS, a, like(a, value + 1));
      default:
        return id;
    }
  }

  NodeId withConstantLeft(NodeId id, uint64_t value, NodeId b) {
    const auto negated = [&](Op opposite) {
      return make(Op::Not, make(opposite, b, like(b, value)));
    };
    switch (graph_[id].op) {
      case Op::LtU:
        return negated(Op::LeU);
      case Op::LeU:
        return negated(Op::LtU);
      case Op::LtS:
        return negated(Op::LeS);
      case Op::LeS:
        return negated(Op::LtS);
      default:
        return id;
    }
  }

  /// (x + c) * k is x * k + c * k.
  NodeId distribute(NodeId id, NodeId sum) {
    if (!hasConstantRight(sum, Op::Add)) return id;
    const Op op = graph_[id].op;
    const NodeId scaled = make(op, operandOf(sum, 0), operandOf(id, 1));
    return make(Op::Add, scaled, make(op, operandOf(sum, 1), operandOf(id, 1)));
  }

  /// (x << 32) >> n extends the low half and scales it.
  NodeId extensionByShifts(NodeId id, NodeId shifted, uint64_t right) {
    if (right > 32 || !is(shifted, Op::Shl) || !graph_.isConstant(operandOf(shifted, 1), 32)) {
      return id;
    }
    const Op extend = is(id, Op::ShrS) ? Op::SignExtend : Op::ZeroExtend;
    const NodeId wide = make(extend, make(Op::Truncate, operandOf(shifted, 0)));
    return make(Op::Shl, wide, amount(32 - right));
  }

  unsigned steps_ = 0;
};

}  // namespace

void simplify(Graph& graph) {
  for (unsigned pass = 0; pass < kMaxPasses && Simplifier(graph).run();) ++pass;
}

}  // namespace lockstep::jit
