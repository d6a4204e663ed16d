#include "tools/check/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <tuple>

#include "ir/control_flow.h"
#include "support/library_files.h"
#include "tools/check/slicer.h"
#include "tools/check/units/early_reads.h"

namespace lockstep::check {
namespace {

using ir::Opcode;
using ir::OpcodeClass;
using ir::Operation;

bool followsComputation(const Operation& operation, size_t /*operand*/) {
  return classOf(operation) != OpcodeClass::Memory;
}

/// Only what could rearrange the bits of a loaded value.
bool followsCopies(const Operation& operation, size_t operand) {
  switch (operation.opcode) {
    case Opcode::And:
    case Opcode::Or:
    case Opcode::Truncate:
    case Opcode::ZeroExtend:
    case Opcode::Join:
    case Opcode::High:
      return true;
    case Opcode::Shl:
    case Opcode::ShrU:
    case Opcode::Permute:
      return operand == 0;
    default:
      return operation.opcode == Opcode::Select && operand != 0;
  }
}

bool followsUnconditionalUse(const Operation& operation, size_t operand) {
  return operation.opcode != Opcode::Select || operand == 0;
}

bool ordersAccesses(const Operation& operation) {
  return classOf(operation) == OpcodeClass::Wait || classOf(operation) == OpcodeClass::Terminator ||
         operation.opcode == Opcode::Fence || operation.opcode == Opcode::Atomic ||
         operation.opcode == Opcode::Unit || operation.opcode == Opcode::AwaitCopies ||
         operation.opcode == Opcode::SetActive;
}

bool precedesFence(const Operation& load) {
  for (const Operation* next = &load; classOf(*next) != OpcodeClass::Terminator; ++next) {
    if (next->opcode == Opcode::Fence && next->access.order != ir::Order::Release) return true;
    // A store of 16 bytes may be one of the build's notes.
    if (next->opcode == Opcode::Store && next->access.bytes() != 16) return false;
  }
  return false;
}

}  // namespace

class Plan::FunctionPlanner {
 public:
  FunctionPlanner(Plan& plan, const ir::Program& program, uint32_t index)
      : plan_(plan),
        program_(program),
        function_(program.functions[index]),
        index_(index),
        outerLoops_(function_.blocks.size()),
        innerLoops_(function_.blocks.size()),
        earlyReads_(findEarlyReads(function_)) {}

  void run() {
    findLoops();
    takeSlices();
    findConstants();
    plan_.constants_.emplace_back();
    for (ir::BlockId block = 0; block < function_.blocks.size(); ++block) planBlock(block);
  }

 private:
  void findLoops() {
    for (const ir::Loop& loop : ir::findLoops(program_, function_)) {
      plan_.loopsPoll_ |= loop.polls;
      for (ir::BlockId block = loop.header; block <= loop.latch; ++block) {
        outerLoops_[block] = loop.latch;
        if (!innerLoops_[block]) innerLoops_[block] = loop;
      }
    }
  }

  bool leavesLoop(ir::BlockId block) const {
    const std::optional<ir::Loop>& loop = innerLoops_[block];
    return loop && std::ranges::any_of(function_.blocks[block].successors, [&](ir::BlockId next) {
             return next > loop->latch || function_.blocks[next].successors.empty();
           });
  }

  /// A function may be called from a loop.
  bool repeats(ir::BlockId block) const { return outerLoops_[block] != 0 || index_ != 0; }

  /// Then what a loop stores may come back to its branches.
  bool isSteeredThroughMemory() const {
    for (ir::BlockId block = 0; block < function_.blocks.size(); ++block) {
      for (const Operation& operation : function_.blocks[block].operations) {
        if (repeats(block) && classOf(operation) == OpcodeClass::Memory &&
            steering_.contains(operation))
          return true;
      }
    }
    return program_.functions.size() > 1;
  }

  void takeSlices() {
    std::vector<ir::Value> conditions;
    std::vector<ir::Value> exits;
    std::vector<ir::Value> expected;
    std::vector<ir::Value> effects;
    std::vector<ir::Value> stored;
    const auto add = [](std::vector<ir::Value>& to, const Operation& from) {
      to.insert(to.end(), from.operands.begin(), from.operands.end());
    };
    for (ir::BlockId block = 0; block < function_.blocks.size(); ++block) {
      for (const Operation& operation : function_.blocks[block].operations) {
        const Opcode opcode = operation.opcode;
        const bool leavesFunction =
            opcode == Opcode::Return || opcode == Opcode::Call || opcode == Opcode::CallIndirect;
        const bool branches = opcode == Opcode::Branch || opcode == Opcode::SetActive;
        readsClock_ |= opcode == Opcode::Clock;
        if (branches || leavesFunction) add(conditions, operation);
        if (leavesFunction || (opcode == Opcode::Branch && leavesLoop(block)))
          add(exits, operation);
        if (branches || classOf(operation) >= OpcodeClass::Memory) add(effects, operation);
        if (repeats(block) && (opcode == Opcode::Store || opcode == Opcode::Atomic))
          add(stored, operation);
        if (opcode != Opcode::Atomic || operation.operands.size() != 3) continue;
        expected.push_back(operation.operands[2]);
        if (const SourceLocation* at = usersPlaceOf(program_.origins[operation.origin]))
          swapPlaces_.emplace(at->file, at->line, at->column);
      }
    }
    const Slicer slicer(function_);
    const auto followsAll = [](const Operation&, size_t) { return true; };
    deciding_ = slicer.slice(conditions, followsComputation);
    steering_ = slicer.slice(conditions, followsAll);
    if (isSteeredThroughMemory()) {
      conditions.insert(conditions.end(), stored.begin(), stored.end());
      steering_ = slicer.slice(std::move(conditions), followsAll);
    }
    exiting_ = slicer.slice(std::move(exits), followsAll);
    seeds_ = slicer.slice(std::move(expected), followsCopies);
    live_ = slicer.slice(effects, followsAll);
    used_ = slicer.slice(std::move(effects), followsUnconditionalUse);
    plan_.hasHiddenSeeds_ |= seeds_.escapes;
  }

  void planBlock(ir::BlockId block) {
    const Operation* firstUnwatched = function_.blocks[block].operations.data();
    bool fenced = false;
    for (const Operation& operation : function_.blocks[block].operations) {
      if (operation.opcode == Opcode::Constant)
        plan_.constants_.back()[operation.results[0].id] = operation.immediate;
      CheckSite site = describe(operation, block);
      site.firstUnwatched = firstUnwatched;
      site.followsFence = fenced;
      site.isComputedWith = earlyReads_.usedLoads.contains(&operation);
      if (operation.opcode == Opcode::Fence) fenced = true;
      if (operation.opcode == Opcode::Store || operation.opcode == Opcode::Barrier) fenced = false;

      site.note = noteOf(operation);
      if (site.onlySelected) findSelect(site);
      site.selectsLoads = selects_.contains(&operation);
      noteEffects(operation);
      engine::Watch watch = chooseWatch(site, block);
      if (const auto early = earlyReads_.products.find(&operation);
          early != earlyReads_.products.end()) {
        site.earlyProduct = early->second;
        watch.before = true;
        watch.onlyTraced = false;
      }
      if (!watch.before) continue;
      // What waits gets its results later, and so is visited again.
      firstUnwatched = classOf(operation) == OpcodeClass::Wait ? &operation : &operation + 1;
      watch.tag = plan_.sites_.size();
      if (classOf(operation) == OpcodeClass::Memory || operation.opcode == Opcode::Unit)
        site.place = placeOf(operation, watch.tag);
      plan_.pollsShared_ |= site.pollsShared;
      plan_.sites_.push_back(site);
      plan_.watches_.emplace(&operation, watch);
    }
  }

  /// Also those that pass through a variable which is set only once.
  void findConstants() {
    const auto all =
        std::views::join(std::views::transform(function_.blocks, &ir::BasicBlock::operations));
    std::map<uint64_t, std::optional<uint64_t>> variables;
    for (const ir::Variable& parameter : function_.parameters) variables[parameter.id];
    for (const Operation& operation : all) {
      if (operation.opcode == Opcode::Constant)
        knownValues_[operation.results[0].id] = operation.immediate;
      if (operation.opcode != Opcode::Set && operation.opcode != Opcode::SetAllLanes) continue;
      const auto known = knownValues_.find(operation.operands[0].id);
      const auto [entry, isFirst] = variables.try_emplace(operation.immediate);
      entry->second =
          isFirst && known != knownValues_.end() ? std::optional(known->second) : std::nullopt;
    }
    for (const Operation& operation : all) {
      if (operation.opcode == Opcode::Get && variables[operation.immediate])
        knownValues_[operation.results[0].id] = *variables[operation.immediate];
    }
  }

  std::optional<Note> noteOf(const Operation& operation) const {
    if (operation.opcode != Opcode::Store || operation.access.bytes() != 16 ||
        operation.access.order != ir::Order::Volatile)
      return std::nullopt;
    const auto address = knownValues_.find(operation.operands[0].id);
    return address != knownValues_.end() && Note::isAt(address->second)
               ? std::optional(Note::at(address->second))
               : std::nullopt;
  }

  /// Nothing between the two may order accesses, since the load is checked only at the Select.
  void findSelect(CheckSite& load) {
    if (load.operation->results.size() != 1) return;
    std::set<uint32_t> values{load.operation->results[0].id};
    std::set<uint64_t> variables;
    const auto isLoaded = [&](ir::Value value) { return values.contains(value.id); };
    for (const Operation* next = load.operation + 1; !ordersAccesses(*next); ++next) {
      const bool usesIt = std::ranges::any_of(next->operands, isLoaded);
      if (next->opcode == Opcode::Set) {
        usesIt ? void(variables.insert(next->immediate)) : void(variables.erase(next->immediate));
      } else if (usesIt && next->opcode == Opcode::Select) {
        if (!used_.contains(*next)) return;
        load.selectedBy = next;
        load.isSelectedIf = isLoaded(next->operands[1]);
        selects_.insert(next);
        return;
      } else if (usesIt || (next->opcode == Opcode::Get && variables.contains(next->immediate))) {
        for (const ir::Value result : next->results) values.insert(result.id);
      }
    }
  }

  void noteEffects(const Operation& operation) {
    const ir::Access& access = operation.access;
    const Opcode opcode = operation.opcode;
    plan_.hasBarriers_ |= opcode == Opcode::Barrier;
    plan_.callsHeap_ |= opcode == Opcode::Service &&
                        static_cast<ir::Service>(operation.immediate) >= ir::Service::Allocate;
    if (opcode == Opcode::Fence || opcode == Opcode::Load || opcode == Opcode::Atomic)
      plan_.hasAcquires_ |= access.scope > ir::Scope::Block && access.order >= ir::Order::Acquire &&
                            access.order != ir::Order::Release;
    if (opcode != Opcode::Store && opcode != Opcode::Atomic) return;
    const bool isGeneric = access.space == ir::Space::Generic;
    if (isGeneric || access.space == ir::Space::Shared) plan_.sharedWriteSizes_ |= access.bytes();
    if (isGeneric || access.space == ir::Space::Global) plan_.globalWriteSizes_ |= access.bytes();
  }

  CheckSite describe(const Operation& operation, ir::BlockId block) {
    if (operation.origin != describedOrigin_) describeOrigin(operation.origin);
    CheckSite site = ofOrigin_;
    site.operation = &operation;
    site.loop = outerLoops_[block];
    if (classOf(operation) == OpcodeClass::Memory) {
      site.decides = deciding_.escapes || deciding_.contains(operation);
      site.precedesFence = operation.access.order != ir::Order::Plain && precedesFence(operation);
      site.seedsSwap = operation.opcode == Opcode::Load &&
                       (seeds_.contains(operation) || isPartOfSwap(operation));
      site.onlySelected = operation.opcode == Opcode::Load && !used_.contains(operation);
      site.ignoresResult = operation.opcode == Opcode::Atomic && !live_.contains(operation);
      plan_.readsFlags_ |=
          operation.opcode == Opcode::Atomic
              ? !site.ignoresResult
              : operation.opcode == Opcode::Load && operation.access.order != ir::Order::Plain;
      if (innerLoops_[block] && exiting_.contains(operation) &&
          operation.access.space != ir::Space::Local)
        plan_.polls_[&function_.blocks[innerLoops_[block]->latch].operations.back()] = &operation;
      const ir::Space space = operation.access.space;
      site.pollsShared = (space == ir::Space::Shared || space == ir::Space::Generic) &&
                         innerLoops_[block] && innerLoops_[block]->polls &&
                         exiting_.contains(operation) && site.decides;
    } else if (operation.opcode == Opcode::Unit && isTest(operation.access.unit) &&
               innerLoops_[block]) {
      plan_.polls_[&function_.blocks[innerLoops_[block]->latch].operations.back()] = &operation;
    } else if (operation.opcode == Opcode::Set && repeats(block)) {
      site.decides = steering_.contains(operation);
      site.decidesExit =
          readsClock_ && !exiting_.escapes ? exiting_.contains(operation) : site.decides;
    }
    return site;
  }

  /// Unoptimised code passes the load of a widened compare-and-swap on through the stack.
  bool isPartOfSwap(const Operation& load) const {
    const SourceLocation* at = usersPlaceOf(program_.origins[load.origin]);
    return seeds_.escapes && at != nullptr && at->column != 0 &&
           swapPlaces_.contains({at->file, at->line, at->column});
  }

  void describeOrigin(uint32_t index) {
    describedOrigin_ = index;
    const ir::Origin& origin = program_.origins[index];
    const SourceLocation* place = usersPlaceOf(origin);
    const bool isText = program_.divergence == ir::Divergence::ByBranch && !plan_.hasSourceLines_;
    ofOrigin_ = {.function = index_,
                 .line = static_cast<uint32_t>(place ? place->line : isText * origin.position),
                 .syncsLanes = origin.facts.syncsLanes,
                 .shuffles = origin.facts.shuffles,
                 .inLibrary = !origin.source.empty() && isLibraryFile(origin.source[0].file)};
  }

  engine::Watch chooseWatch(const CheckSite& site, ir::BlockId block) {
    constexpr engine::Watch kAlways{.before = true};
    constexpr engine::Watch kWhenTraced{.before = true, .onlyTraced = true};
    const Operation& operation = *site.operation;
    switch (operation.opcode) {
      case Opcode::Load:
        return {.before =
                    operation.access.space != ir::Space::Argument || !operation.access.perWave};
      case Opcode::Store:
        return {.before = true, .drops = site.note.has_value()};
      case Opcode::Atomic:
      case Opcode::Unit:
      case Opcode::Fence:
      case Opcode::CommitCopies:
      case Opcode::AwaitCopies:
      case Opcode::Barrier:
      case Opcode::BarrierArrive:
      case Opcode::Exit:
        return kAlways;
      case Opcode::Meet:
      case Opcode::Service:
        return {.before = true, .after = true};
      case Opcode::Mark:
        return {.before = counts(operation)};
      case Opcode::Permute:
        return site.shuffles ? kAlways : kWhenTraced;
      case Opcode::Select:
        return site.selectsLoads ? kAlways : kWhenTraced;
      case Opcode::Set:
        return site.decides ? kWhenTraced : engine::Watch{};
      case Opcode::Jump:
        return {.before = true,
                .onlyTraced = true,
                .yields = function_.blocks[block].successors[0] <= block};
      default:
        return needsValues(operation) || classOf(operation) == OpcodeClass::Wait ||
                       classOf(operation) == OpcodeClass::Terminator
                   ? kWhenTraced
                   : engine::Watch{};
    }
  }

  bool counts(const Operation& mark) {
    const ir::Counting& counting = program_.origins[mark.origin].counting;
    const bool matters = counting.pending != ir::Pending() || !counting.registers.empty() ||
                         counting.waits != ir::Counting::kNoWaits;
    plan_.countsWaits_ |= matters;
    return matters;
  }

  /// Whether its operands' values settle which bits of the result are uninitialised.
  bool needsValues(const Operation& operation) const {
    switch (operation.opcode) {
      case Opcode::And:
      case Opcode::Or:
      case Opcode::Shl:
      case Opcode::ShrS:
      case Opcode::ShrU:
        return !plan_.constant(index_, operation.operands[1]);
      case Opcode::SetActive:
      case Opcode::PermuteTo:
      case Opcode::Reduce:
        return true;
      default:
        return false;
    }
  }

  /// Accesses beyond the last number share it.
  uint16_t placeOf(const Operation& access, uint32_t tag) {
    constexpr size_t kLast = (1 << CheckSite::kPlaceBits) - 1;
    if (access.access.space == ir::Space::Local || access.access.space == ir::Space::Argument)
      return 0;
    const SourceLocation* at = usersPlaceOf(program_.origins[access.origin]);
    // A note is a store of 16 bytes, at the place of the access that it is for.
    const std::string key =
        at == nullptr
            ? std::to_string(access.origin)
            : fmt::format("{} {} {} {} {} {}", static_cast<int>(access.opcode),
                          access.opcode == Opcode::Store && access.access.bytes() == 16,
                          static_cast<int>(access.access.unit), at->line, at->column, at->file);
    const auto [entry, isNew] =
        plan_.places_.try_emplace(key, std::min(plan_.placeSites_.size(), kLast));
    if (isNew) plan_.placeSites_.push_back(tag);
    return entry->second;
  }

  Plan& plan_;
  const ir::Program& program_;
  const ir::Function& function_;
  uint32_t index_;
  std::vector<uint32_t> outerLoops_;  ///< By block.
  std::vector<std::optional<ir::Loop>> innerLoops_;
  EarlyReads earlyReads_;
  Slice deciding_;
  Slice steering_;  ///< Also what gives the addresses of the deciding loads.
  Slice exiting_;
  Slice seeds_;
  Slice live_;
  Slice used_;
  std::unordered_map<uint32_t, uint64_t> knownValues_;
  std::set<const Operation*> selects_;
  std::set<std::tuple<std::string_view, unsigned, unsigned>> swapPlaces_;
  bool readsClock_ = false;  ///< Then a loop may back off by the time, and never repeat itself.
  uint32_t describedOrigin_ = UINT32_MAX;
  CheckSite ofOrigin_;
};

Plan::Plan(const ir::Program& program)
    : hasSourceLines_(!std::ranges::all_of(
          program.origins, [](const ir::Origin& origin) { return origin.source.empty(); })) {
  for (uint32_t index = 0; index < program.functions.size(); ++index)
    FunctionPlanner(*this, program, index).run();
}

engine::Watch Plan::watchOf(const Operation& operation) const {
  const auto found = watches_.find(&operation);
  return found != watches_.end() ? found->second : engine::Watch{};
}

const Operation& Plan::pollOf(const Operation& operation) const {
  const auto found = polls_.find(&operation);
  return found != polls_.end() ? *found->second : operation;
}

std::optional<uint64_t> Plan::constant(uint32_t function, ir::Value value) const {
  const auto found = constants_[function].find(value.id);
  return found != constants_[function].end() ? std::optional(found->second) : std::nullopt;
}

const SourceLocation* usersPlaceOf(const ir::Origin& origin) {
  if (origin.source.empty()) return nullptr;
  const auto own = std::ranges::find_if_not(origin.source, isLibraryFile, &SourceLocation::file);
  return own != origin.source.end() ? &*own : &origin.source.front();
}

}  // namespace lockstep::check
