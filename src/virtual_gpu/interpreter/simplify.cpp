// Lifters read and write a variable for every machine register. Within a basic block, a Get is
// replaced by the value last Set, which differs from the variable only in inactive lanes, unless
// those are exposed. Most variables of PTX are then never read, and their Sets go too. On the way,
// constants are folded, per-wave values stay per wave, and offsets become part of accesses.
#include "virtual_gpu/interpreter/simplify.h"

#include <algorithm>
#include <ranges>

namespace lockstep::interpreter {
namespace {

using ir::Opcode;
using ir::OpcodeClass;
using ir::Value;

/// Whether other lanes are active afterwards, or may have run meanwhile.
bool changesLanes(Opcode opcode) {
  return opcode == Opcode::SetActive || ir::infoOf(opcode).category == OpcodeClass::Wait;
}

class Simplifier {
 public:
  Simplifier(const ir::Function& function, engine::KernelObserver* observer)
      : function_(function),
        observer_(observer),
        keepsSets_(observer != nullptr && observer->readsVariables()),
        values_(function.valueCount),
        known_(function.variables.size()),
        overwritten_(function.variables.size()) {
    result_.exposed.resize(function.valueCount);
    result_.isRead.resize(function.variables.size(), keepsSets_);
  }

  SimplifiedFunction run() {
    for (const ir::BasicBlock& block : function_.blocks) {
      findExposedValues(block);
      forward(block);
    }
    for (std::vector<Step>& steps : result_.blocks) removeDeadSteps(steps);
    return std::move(result_);
  }

 private:
  struct ValueFacts {
    uint32_t era = 0;  ///< An era lasts while the same lanes are active.
    bool isActive = false;
    uint32_t uses = 0;  ///< Before forwarding.
    Value replacement;
    uint32_t step = 0;
    bool needed = false;
  };

  /// What a variable holds in all lanes, or in those that were active in `era`.
  struct Known {
    Value value;
    uint32_t stretch = 0;  ///< A stretch ends with its block or at a wait.
    std::optional<uint32_t> era;
  };

  void findExposedValues(const ir::BasicBlock& block) {
    for (const ir::Operation& operation : block.operations) {
      for (const Value operand : operation.operands) {
        ++values_[operand.id].uses;
        if (values_[operand.id].era != era_) result_.exposed[operand.id] = true;
      }
      if (changesLanes(operation.opcode)) ++era_;
      for (const Value result : operation.results) {
        values_[result.id] = {.era = era_, .isActive = operation.opcode == Opcode::Active};
      }
    }
    for (const ir::Operation& operation : std::views::reverse(block.operations)) {
      for (size_t index = 0; index < operation.operands.size(); ++index) {
        if (exposes(operation, index)) result_.exposed[operation.operands[index].id] = true;
      }
    }
  }

  bool exposes(const ir::Operation& operation, size_t index) const {
    const auto isActive = [&](size_t other) {
      const ValueFacts& facts = values_[operation.operands[other].id];
      return facts.isActive && facts.era == values_[operation.results[0].id].era;
    };
    const bool passesOn = !operation.results.empty() && result_.exposed[operation.results[0].id];
    switch (operation.opcode) {
      case Opcode::SetAllLanes:
      case Opcode::SetActive:
      case Opcode::Ballot:
      case Opcode::Match:
      case Opcode::MatrixProduct:
      case Opcode::Unit:
      case Opcode::Barrier:
      case Opcode::BarrierArrive:
        return true;
      case Opcode::Permute:
      case Opcode::Reduce:
        return index == 0 || passesOn;
      case Opcode::And:
        return passesOn && !isActive(1 - index);
      case Opcode::Select:
        return passesOn && !(index == 1 && isActive(0));
      default:
        return passesOn && ir::infoOf(operation.opcode).category == OpcodeClass::Pure;
    }
  }

  void forward(const ir::BasicBlock& block) {
    ++stretch_;
    result_.blocks.emplace_back().reserve(block.operations.size());
    for (const ir::Operation& operation : block.operations) {
      Step step{
          .operation = &operation, .opcode = operation.opcode, .immediate = operation.immediate};
      if (observer_ != nullptr) step.watch = observer_->watch(function_, block, operation);
      if (!step.isWatched() && (step.opcode == Opcode::Mark || forwardGet(operation))) continue;
      step.results = operation.results;
      for (const Value operand : operation.operands) {
        step.operands.push_back(values_[operand.id].replacement);
      }
      reshape(step);
      if (!step.isWatched() && forwardHalves(step)) continue;
      if (!step.isWatched()) combine(step);
      remember(step);
      steps().push_back(std::move(step));
    }
  }

  bool forwardGet(const ir::Operation& operation) {
    if (operation.opcode != Opcode::Get) return false;
    const Known& known = known_[operation.immediate];
    const uint32_t id = operation.results[0].id;
    if (known.stretch != stretch_) return false;
    if (known.era && (*known.era != era_ || result_.exposed[id])) return false;
    values_[id].replacement = known.value;
    return true;
  }

  /// Machine code keeps a b64 in two registers, and the next instruction puts it together again.
  bool forwardHalves(const Step& step) {
    std::optional<Value> same;
    if (step.opcode == Opcode::Join) {
      const Step* low = madeBy(step.operands[0], Opcode::Truncate);
      const Step* high = madeBy(step.operands[1], Opcode::High);
      if (low != nullptr && high != nullptr && low->operands == high->operands)
        same = low->operands[0];
    } else if (step.opcode == Opcode::Truncate || step.opcode == Opcode::High) {
      if (const Step* whole = madeBy(step.operands[0], Opcode::Join))
        same = whole->operands[step.opcode == Opcode::High ? 1 : 0];
    }
    if (same) values_[step.results[0].id].replacement = *same;
    return same.has_value();
  }

  void remember(const Step& step) {
    for (const Value result : step.results) {
      values_[result.id].replacement = result;
      values_[result.id].step = steps().size();
    }
    if (changesLanes(step.opcode)) ++era_;
    if (step.category() == OpcodeClass::Wait) ++stretch_;
    if (step.opcode != Opcode::Get && !step.isSet()) return;

    const bool perWave = function_.variables[step.immediate].shape == ir::Shape::PerWave;
    if (step.isSet()) {
      const bool whole = perWave || step.opcode == Opcode::SetAllLanes;
      known_[step.immediate] = {step.operands[0], stretch_,
                                whole ? std::nullopt : std::optional(era_)};
    } else {
      result_.isRead[step.immediate] = true;
      if (perWave) known_[step.immediate] = {step.results[0], stretch_, std::nullopt};
    }
  }

  static void reshape(Step& step) {
    if (step.opcode == Opcode::Permute) {
      step.results[0].shape = step.operands[1].shape;
    } else if (step.category() == OpcodeClass::Pure) {
      step.results[0].shape = std::ranges::max(step.operands, {}, &Value::shape).shape;
    }
  }

  std::vector<Step>& steps() { return result_.blocks.back(); }

  /// The step that makes `value`, if it has this opcode.
  const Step* madeBy(Value value, Opcode opcode) {
    const Step& step = steps()[values_[value.id].step];
    return step.opcode == opcode ? &step : nullptr;
  }

  void combine(Step& step) {
    if (step.category() == OpcodeClass::Memory) takeDisplacement(step);
    if (step.category() == OpcodeClass::Pure) foldConstants(step);
  }

  /// Integers only, which need no canonical NaN.
  void foldConstants(Step& step) {
    if (step.opcode >= Opcode::FAdd) return;
    std::array<uint64_t, 3> bits{};
    for (size_t index = 0; index < step.operands.size(); ++index) {
      const Step* constant = madeBy(step.operands[index], Opcode::Constant);
      if (constant == nullptr) return;
      bits[index] = constant->immediate;
    }
    step.immediate =
        ir::evaluate(ir::pureOperationOf(*step.operation), {}, bits[0], bits[1], bits[2]);
    step.opcode = Opcode::Constant;
    step.operands.clear();
  }

  void takeDisplacement(Step& step) {
    const Step* sum = madeBy(step.operands[0], Opcode::Add);
    const Step* constant = sum ? madeBy(sum->operands[1], Opcode::Constant) : nullptr;
    if (constant == nullptr || values_[step.operands[0].id].uses != 1) return;
    step.immediate = constant->immediate;
    step.operands[0] = sum->operands[0];
  }

  void removeDeadSteps(std::vector<Step>& steps) {
    ++era_;
    std::vector<Step> kept;
    for (Step& step : std::views::reverse(steps)) {
      if (changesLanes(step.opcode)) ++era_;
      if (!step.isWatched() && isDead(step)) continue;
      if (step.opcode == Opcode::Get) overwritten_[step.immediate] = 0;
      if (step.opcode == Opcode::Set) overwritten_[step.immediate] = era_;
      if (step.opcode == Opcode::Atomic && !step.watch.after && !isNeeded(step))
        step.results.clear();
      for (const Value operand : step.operands) values_[operand.id].needed = true;
      kept.push_back(std::move(step));
    }
    std::ranges::reverse(kept);
    steps = std::move(kept);
  }

  bool isNeeded(const Step& step) const { return values_[step.results[0].id].needed; }

  bool isDead(const Step& step) const {
    if (step.isSet()) {
      if (keepsSets_) return false;
      return !result_.isRead[step.immediate] ||
             (step.opcode == Opcode::Set && overwritten_[step.immediate] == era_);
    }
    return step.category() <= OpcodeClass::CrossLane && !step.results.empty() && !isNeeded(step);
  }

  const ir::Function& function_;
  engine::KernelObserver* observer_;
  bool keepsSets_;
  SimplifiedFunction result_;
  std::vector<ValueFacts> values_;
  std::vector<Known> known_;
  std::vector<uint32_t> overwritten_;  ///< By variable: the era of a later Set that hides this one.
  uint32_t era_ = 0;
  uint32_t stretch_ = 0;
};

}  // namespace

SimplifiedFunction simplify(const ir::Function& function, engine::KernelObserver* observer) {
  return Simplifier(function, observer).run();
}

}  // namespace lockstep::interpreter
