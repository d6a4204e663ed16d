// The JIT's own form of a kernel: one function in static single assignment form, with the blocks in
// the order of ir::orderBlocks(). Under Divergence::ByBranch a value leaves the loop that defines
// it only through a phi, because lanes leave on different trips.
#pragma once

#include <deque>
#include <limits>
#include <optional>
#include <vector>

#include "ir/control_flow.h"
#include "ir/evaluate.h"
#include "virtual_gpu/jit/jit.h"

namespace lockstep::jit {

using ir::BlockId;
using ir::Type;
using NodeId = uint32_t;

constexpr uint32_t kNone = std::numeric_limits<uint32_t>::max();

/// The IR's opcodes, and more. Those that act on the active lanes get their mask as a last operand:
/// Load, Store, Atomic, PermuteTo, Unit, Service, Meet, Barrier, BarrierArrive and Trap.
enum class Op : uint8_t {
#define OPCODE(name, text, operands, category) name,
#include "ir/opcodes.inc"
#undef OPCODE
  Phi,          ///< One operand per predecessor.
  Result,       ///< One result of its operand, which lists it in `results`.
  Undefined,    ///< A variable that was never set.
  Argument,     ///< The launch's argument buffer at offset `immediate`.
  StartLanes,   ///< The mask of the lanes that hold a thread.
  BranchLanes,  ///< Under Divergence::ByBranch, the mask of the lanes that are here now.
  Incoming,     ///< The function's parameter `immediate`.
  // This, Join and High are gone by the time the graph is analysed.
  Merge,  ///< (mask, new, old): a variable after a write to some lanes.
};

constexpr Op opOf(ir::Opcode opcode) { return static_cast<Op>(opcode); }

/// Available everywhere, and so in no block.
bool isLeaf(Op op);
/// Each lane's result follows from that lane's operands.
bool isLaneWise(Op op);
/// It follows from its operands alone, so it can be shared, and dropped when unused.
bool isPure(Op op);

struct Node {
  Op op = Op::Undefined;
  Type type = Type::B32;
  std::vector<NodeId> operands{};
  uint64_t immediate = 0;
  ir::Rounding rounding = ir::Rounding::NearestEven;
  ir::Number from = ir::Number::F32;
  ir::Number to = ir::Number::F32;
  ir::Access access{};
  uint32_t origin = 0;
  std::vector<NodeId> results{};  ///< kNone for one that is unused.
  BlockId block = 0;
  uint32_t sequence = 0;  ///< Grows along the program.
};

/// In place of a TrapReason. The operand is the address that was called.
constexpr uint32_t kInvalidCall = kNone;

/// A Trap that hands its lanes to the interpreter; see cutOffFailures().
inline bool handsOver(const Node& node) {
  return node.op == Op::Trap && node.operands.size() > 1 && node.immediate != kInvalidCall;
}

/// If a value is known to rise by the same amount from each lane to the next, that amount.
using Stride = std::optional<int64_t>;

struct Block {
  std::vector<NodeId> phis;
  std::vector<NodeId> body;  ///< Ends in the terminator.
  std::vector<BlockId> successors;
  std::vector<BlockId> predecessors;  ///< Of a loop's header: the preheader, then the latch.
  BlockId dominator = 0;
  BlockId loop = kNone;      ///< The header of the innermost loop around it.
  BlockId latch = kNone;     ///< Set in a header.
  ir::Loop closes;           ///< Set in a latch.
  bool isDoomed = false;     ///< It only leads to a failure, so its speed does not matter.
  NodeId entryMask = kNone;  ///< The active lanes, while there are Merge nodes.
};

struct Graph {
  const ir::Program* program = nullptr;
  Specialisation specialisation;
  std::deque<Node> nodes;  ///< A deque, so that adding a node moves no other.
  std::vector<Block> blocks;
  uint32_t function = 0;         ///< Other than 0 for a routine; see chooseRoutines().
  std::vector<Stride> incoming;  ///< For each parameter.
  bool hasLocalPointers = true;  ///< A generic address may lie in local memory.

  Node& operator[](NodeId id) { return nodes[id]; }
  const Node& operator[](NodeId id) const { return nodes[id]; }
  NodeId add(Node node);

  unsigned lanes() const { return program->lanes; }
  Type maskType() const { return lanes() == 64 ? Type::B64 : Type::B32; }
  bool isRoutine() const { return function != 0; }
  bool mayBeLocal(ir::Space space) const {
    return space == ir::Space::Local || (space == ir::Space::Generic && hasLocalPointers);
  }
  bool byMask() const { return program->divergence == ir::Divergence::ByMask; }
  unsigned waveCount() const;

  std::optional<uint64_t> constant(NodeId id) const;
  bool isConstant(NodeId id, uint64_t bits) const;
  bool isAllOnes(NodeId id) const;
  /// Whether it waits for the whole block at a known barrier, and nothing reads its tally.
  bool isPlainBarrier(const Node& node) const;
  /// Only for the IR's own Pure opcodes.
  ir::PureOperation pureOperation(const Node& node) const;

  bool dominates(BlockId above, BlockId below) const;
  /// Whether `user` can use the value of a dominating block without a phi at a loop's exit.
  bool staysInLoop(NodeId id, BlockId user) const;

  /// Drops the nodes on which no effect depends.
  void removeDeadNodes();
  size_t size() const;
};

/// Thrown where a kernel is outside what the JIT compiles.
class Declined : public Error {
 public:
  using Error::Error;
};

}  // namespace lockstep::jit
