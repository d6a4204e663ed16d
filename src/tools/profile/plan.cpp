#include "tools/profile/plan.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

namespace lockstep::profile {
namespace {

using ir::Opcode;
using ir::Operation;
using Action = Probe::Action;
using Operations = std::span<const Operation>;

constexpr uint32_t kNone = Listing::kNone;

bool isMark(const Operation& operation) { return operation.opcode == Opcode::Mark; }

bool endsStretch(const Operation& operation) {
  return operation.opcode == Opcode::SetActive || classOf(operation) == ir::OpcodeClass::Wait ||
         classOf(operation) == ir::OpcodeClass::Terminator;
}

}  // namespace

class Plan::Builder {
 public:
  Builder(Plan& plan, const ir::Program& program)
      : plan_(plan),
        listing_(plan.listing_),
        program_(program),
        siteOf_(listing_.instructions().size(), kNone),
        accessBlocks_(listing_.instructions().size()) {
    for (const ListedInstruction& each : listing_.instructions()) {
      if (each.facts.waterfallHead) waterfallHeads_.insert(*each.facts.waterfallHead);
    }
  }

  void run() {
    forEachBlock([&](Operations block) { noteAccesses(block); });
    forEachBlock([&](Operations block) { planBlock(block); });
    for (const auto& [operation, result] : findFloatResults(program_, listing_)) {
      probeAt(*operation).result = result;
    }
  }

 private:
  template <class Visit>
  void forEachBlock(Visit visit) const {
    for (const ir::Function& function : program_.functions) {
      for (const ir::BasicBlock& block : function.blocks) visit(block.operations);
    }
  }

  void noteAccesses(Operations block) {
    uint32_t last = kNone;
    for (const Operation& operation : block) {
      const uint32_t index = listing_.indexOf(operation);
      if (classOf(operation) != ir::OpcodeClass::Memory || index == kNone) continue;
      if (std::exchange(last, index) != index) ++accessBlocks_[index];
    }
  }

  void planBlock(Operations block) {
    marked_ = kNone;
    for (auto begin = block.begin(); begin != block.end();) {
      const auto end = std::find_if(begin, block.end(), endsStretch) + 1;
      const auto firstMark = std::find_if(begin, end, isMark);
      for (auto at = begin; at != firstMark; ++at) planOperation(block, at - block.begin());
      if (firstMark != end) planStretch(block, firstMark - block.begin(), end - block.begin());
      begin = end;
    }
  }

  void planStretch(Operations block, size_t begin, size_t end) {
    Stretch& stretch = plan_.stretches_.emplace_back();
    const Operation* counter = nullptr;
    for (size_t at = begin; at < end; ++at) {
      if (isMark(block[at])) {
        marked_ = listing_.indexOf(block[at]);
        extend(stretch, marked_);
      }
      if (planOperation(block, at) && counter == nullptr) counter = &block[at];
    }
    Probe& probe = probeAt(counter != nullptr ? *counter : block[begin]);
    probe.countsStretch = true;
    probe.vectorInstructions = std::ranges::count_if(
        stretch.instructions, [&](uint32_t index) { return !listing_[index].facts.cost.scalar; });
  }

  void extend(Stretch& stretch, uint32_t instruction) const {
    const auto lineOf = [&](uint32_t index) { return listing_[index].position / kCodeLineBytes; };
    if (stretch.instructions.empty() ||
        lineOf(stretch.instructions.back()) != lineOf(instruction)) {
      stretch.lineStarts.push_back(instruction);
    }
    stretch.instructions.push_back(instruction);
  }

  /// Whether it gets an event.
  bool planOperation(Operations block, size_t at) {
    const Operation& operation = block[at];
    uint32_t index = listing_.indexOf(operation);
    if (index == kNone) return false;
    Action action = actionFor(operation, index);
    if (isMark(operation) && waterfallHeads_.contains(listing_[index].position))
      action = Action::WaterfallTrip;
    const std::optional<uint64_t> head = listing_[index].facts.waterfallHead;
    if (head && index == marked_ && &operation == &block.back()) {
      action = Action::WaterfallRepeat;
      index = listing_.indexAt(*head);
    }
    if (action == Action::None) return false;

    Probe& probe = probeAt(operation);
    probe.action = action;
    probe.hints = listing_[index].facts.hints;
    if (siteOf_[index] == kNone) {
      siteOf_[index] = plan_.sites_.size();
      plan_.sites_.push_back(index);
    }
    probe.site = siteOf_[index];
    probe.hints.deviceScope |= action == Action::Request;
    probe.spread = index != marked_;
    if (action == Action::Access || action == Action::ScalarLoad) placeInRequest(probe, block, at);
    if (action == Action::Request) probe.access = plan_.accessCount_++;
    return true;
  }

  Action actionFor(const Operation& operation, uint32_t index) const {
    const ir::Facts& facts = listing_[index].facts;
    if (operation.opcode == Opcode::Unit) {
      const ir::Unit unit = operation.access.unit;
      return unit == ir::Unit::BulkCopy || unit == ir::Unit::TensorCopy ||
                     unit == ir::Unit::ColumnProduct
                 ? Action::Request
                 : Action::None;
    }
    if (classOf(operation) == ir::OpcodeClass::Memory) {
      if (facts.cost.kind != ir::Cost::Kind::Memory || facts.texture) return Action::None;
      if (facts.cost.constantLoad) return byMask() ? Action::ScalarLoad : Action::None;
      return operation.access.space == ir::Space::Argument ? Action::None : Action::Access;
    }
    if (facts.cost.branch == ir::Cost::Branch::ByMask) {
      return operation.opcode == Opcode::SetActive ? Action::NarrowMask : Action::None;
    }
    if (facts.cost.branch != ir::Cost::Branch::ByLane) return Action::None;
    if (operation.opcode == Opcode::CallIndirect) return Action::IndirectCall;
    // A jump table is a search, but other branches away from their Mark only arrange loops.
    const bool isOwn = index == marked_ || facts.jumpTable;
    return operation.opcode == Opcode::Branch && isOwn ? Action::Branch : Action::None;
  }

  void placeInRequest(Probe& probe, Operations block, size_t at) {
    const Operation& operation = block[at];
    const auto isSibling = [&](const Operation& other) { return other.opcode == operation.opcode; };
    const auto isForeign = [&](const Operation& other) { return other.origin != operation.origin; };
    const auto after = block.begin() + at + 1;
    const auto before = std::make_reverse_iterator(block.begin() + at);
    probe.access = plan_.accessCount_++;
    probe.opensRequest =
        std::none_of(before, std::find_if(before, block.rend(), isForeign), isSibling);
    probe.closesRequest =
        std::none_of(after, std::find_if(after, block.end(), isForeign), isSibling);
    // A guard alone does not spread a request.
    if (!byMask()) {
      probe.spread =
          accessBlocks_[probe.instruction] > 1 && !listing_[probe.instruction].facts.movesMatrix;
    }
  }

  Probe& probeAt(const Operation& operation) {
    const auto [slot, isNew] = plan_.tags_.try_emplace(&operation, plan_.probes_.size());
    if (isNew) {
      plan_.probes_.push_back({.stretch = static_cast<uint32_t>(plan_.stretches_.size() - 1),
                               .instruction = listing_.indexOf(operation)});
    }
    return plan_.probes_[slot->second];
  }

  bool byMask() const { return program_.divergence == ir::Divergence::ByMask; }

  Plan& plan_;
  const Listing& listing_;
  const ir::Program& program_;
  std::set<uint64_t> waterfallHeads_;   ///< Positions.
  std::vector<uint32_t> siteOf_;        ///< By instruction.
  std::vector<uint32_t> accessBlocks_;  ///< By instruction: the blocks that hold its accesses.
  uint32_t marked_ = kNone;             ///< The latest instruction to start in this block.
};

Plan::Plan(const ir::Program& program) : listing_(program) { Builder(*this, program).run(); }

engine::Watch Plan::watch(const ir::Operation& operation) const {
  const auto found = tags_.find(&operation);
  if (found == tags_.end()) return {};
  const Probe& probe = probes_[found->second];
  return {.before = probe.countsStretch || probe.action != Action::None,
          .after = probe.result.exponent != 0,
          .tag = found->second,
          .onlyUnusual = probe.result.exponent};
}

}  // namespace lockstep::profile
