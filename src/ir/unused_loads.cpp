// Compilers give a per-lane variable of their own to each element that they do not need, so it is
// enough to see that nothing reads it. Per-wave variables are a machine's few scalar registers,
// which are used again and again; for them, liveness is worked out.
#include "ir/unused_loads.h"

#include <algorithm>
#include <bitset>
#include <ranges>
#include <utility>

#include "support/bits.h"

namespace lockstep::ir {
namespace {

bool mayBeWidened(const Operation& operation) {
  const Access& access = operation.access;
  return operation.opcode == Opcode::Load && access.count > 1 && access.bytes() <= 64 &&
         access.order == Order::Plain;
}

bool hasWideLoad(const BasicBlock& block) {
  return std::ranges::any_of(block.operations, mayBeWidened);
}

class Marker {
 public:
  explicit Marker(Function& function)
      : function_(function),
        slots_(function.variables.size(), kUntracked),
        isRead_(function.variables.size()),
        isUsed_(function.valueCount),
        liveAtStart_(function.blocks.size()) {}

  void mark() {
    survey();
    for (bool changed = tracked_ != 0; std::exchange(changed, false);) {
      for (size_t block = function_.blocks.size(); block-- > 0;) {
        const Live live = walkBack(function_.blocks[block], /*marks=*/false);
        changed |= std::exchange(liveAtStart_[block], live) != live;
      }
    }
    for (BasicBlock& block : function_.blocks) {
      if (hasWideLoad(block)) walkBack(block, /*marks=*/true);
    }
  }

 private:
  static constexpr uint32_t kUntracked = 256;
  using Live = std::bitset<kUntracked>;

  void survey() {
    for (const BasicBlock& block : function_.blocks) {
      for (const Operation& operation : block.operations) {
        if (operation.opcode != Opcode::Get || isRead_[operation.immediate]) continue;
        isRead_[operation.immediate] = true;
        if (function_.variables[operation.immediate].shape == Shape::PerWave &&
            tracked_ < kUntracked)
          slots_[operation.immediate] = tracked_++;
      }
    }
  }

  /// Whether the operation matters, given what is live after it. `live` becomes what is before it.
  bool stepBack(const Operation& operation, Live& live) const {
    const Opcode opcode = operation.opcode;
    const bool isUsed =
        std::ranges::any_of(operation.results, [&](Value result) { return isUsed_[result.id]; });
    if (infoOf(opcode).category == OpcodeClass::Pure) return isUsed;
    if (opcode != Opcode::Get && opcode != Opcode::Set) return true;
    const uint32_t slot = slots_[operation.immediate];
    if (slot == kUntracked) return isRead_[operation.immediate];
    const bool wasLive = live[slot];
    live[slot] = opcode == Opcode::Get && (wasLive || isUsed);
    return wasLive;
  }

  Live walkBack(BasicBlock& block, bool marks) {
    Live live;
    for (const BlockId successor : block.successors) live |= liveAtStart_[successor];
    for (Operation& operation : std::views::reverse(block.operations)) {
      if (stepBack(operation, live)) {
        for (const Value operand : operation.operands) isUsed_[operand.id] = true;
      }
      if (marks && mayBeWidened(operation)) markElements(operation);
    }
    return live;
  }

  void markElements(Operation& load) const {
    Access& access = load.access;
    uint64_t unused = access.unusedBytes;
    for (unsigned element = 0; element < access.count; ++element) {
      if (!isUsed_[load.results[element].id])
        unused |= lowBits(access.elementBytes) << element * access.elementBytes;
    }
    if (unused != lowBits(access.bytes())) access.unusedBytes = unused;
  }

  Function& function_;
  std::vector<uint32_t> slots_;  ///< Each variable's place in a Live.
  uint32_t tracked_ = 0;
  std::vector<bool> isRead_;
  std::vector<bool> isUsed_;
  std::vector<Live> liveAtStart_;
};

}  // namespace

void markUnusedElements(Program& program) {
  for (Function& function : program.functions) {
    if (std::ranges::any_of(function.blocks, hasWideLoad)) Marker(function).mark();
  }
}

}  // namespace lockstep::ir
