#include "tools/check/uninitialized/register_taints.h"

#include <algorithm>

#include "ir/matrix.h"
#include "support/bits.h"

namespace lockstep::check {
namespace {

using ir::Opcode;
using ir::OpcodeClass;

constexpr uint64_t kEveryLane = ~uint64_t{0};
constexpr LaneTaints kClean{};

const LaneTaints& lanesOf(const Taint& taint) { return taint ? *taint : kClean; }

Taint share(const LaneTaints& lanes) {
  const bool clean =
      std::ranges::all_of(lanes, [](const LaneTaint& lane) { return lane.bits == 0; });
  return clean ? nullptr : std::make_shared<LaneTaints>(lanes);
}

/// `fresh` in `lanes`, and `old` in the others.
Taint blend(const Taint& old, const Taint& fresh, uint64_t lanes) {
  if (lanes == kEveryLane || old == fresh) return fresh;
  LaneTaints mixed = lanesOf(old);
  forEachBit(lanes, [&](unsigned lane) { mixed[lane] = lanesOf(fresh)[lane]; });
  return share(mixed);
}

uint64_t keyOf(uint32_t function, uint64_t variable) { return uint64_t{function} << 32 | variable; }

/// The first of these lanes that is tainted.
LaneTaint firstAmong(const LaneTaints& taints, uint64_t lanes) {
  for (; lanes != 0; lanes &= lanes - 1) {
    if (const LaneTaint& taint = taints[std::countr_zero(lanes)]; taint.bits != 0) return taint;
  }
  return {};
}

}  // namespace

void RegisterTaints::beginBlock() {
  forEachBit(taintedWaves_, [&](unsigned wave) { waves_[wave] = {}; });
  values_.clear();
  taintedWaves_ = 0;
}

Taint RegisterTaints::of(ir::Value value) const {
  const auto found = values_.find(value.id);
  return found != values_.end() ? found->second : nullptr;
}

void RegisterTaints::taint(unsigned wave, ir::Value value, const LaneTaints& lanes) {
  Taint shared = share(lanes);
  if (!shared) return;
  values_[value.id] = std::move(shared);
  taintedWaves_ |= 1U << wave;
}

void RegisterTaints::catchUp(const engine::Event& event, const CheckSite& site) {
  for (const ir::Operation* operation = site.firstUnwatched; operation != site.operation;
       ++operation) {
    const Step step{*operation, site.function, event.wave, event.lanes, nullptr};
    ir::infoOf(operation->opcode).category == OpcodeClass::Wait ? deliver(step) : run(step);
  }
}

void RegisterTaints::apply(const engine::Event& event, const CheckSite& site) {
  const ir::Operation& operation = event.operation;
  const Step step{operation, site.function, event.wave, event.lanes, &event};
  const OpcodeClass category = ir::infoOf(operation.opcode).category;
  if (category != OpcodeClass::Wait && category != OpcodeClass::Terminator) return run(step);
  if (operation.opcode == Opcode::Meet) carry(step, std::span(operation.operands).subspan(1));
  if (operation.opcode == Opcode::Return) carry(step, operation.operands);
  if (operation.opcode == Opcode::Call || operation.opcode == Opcode::CallIndirect)
    passArguments(step);
  endStretch(event.wave);
}

void RegisterTaints::endStretch(unsigned wave) {
  values_.clear();
  const Wave& state = waves_[wave];
  const auto isClean = [](const Taint& taint) { return !taint; };
  if (state.variables.empty() && std::ranges::all_of(state.carried, isClean))
    taintedWaves_ &= ~(1U << wave);
}

void RegisterTaints::run(const Step& step) {
  const ir::Operation& operation = step.operation;
  switch (operation.opcode) {
    case Opcode::Get: {
      const auto& variables = waves_[step.wave].variables;
      const auto found = variables.find(keyOf(step.function, operation.immediate));
      if (found != variables.end()) values_[operation.results[0].id] = found->second;
      return;
    }
    case Opcode::Set:
    case Opcode::SetAllLanes: {
      const ir::Function& function = scene_.kernel.program.functions[step.function];
      const bool whole = operation.opcode == Opcode::SetAllLanes ||
                         function.variables[operation.immediate].shape == ir::Shape::PerWave;
      return setVariable(step, step.function, operation.immediate, of(operation.operands[0]),
                         whole ? kEveryLane : step.lanes);
    }
    default:
      break;
  }
  const auto isTainted = [&](ir::Value value) { return values_.contains(value.id); };
  if (values_.empty() || std::ranges::none_of(operation.operands, isTainted)) return;
  const OpcodeClass category = ir::infoOf(operation.opcode).category;
  if (category == OpcodeClass::Pure) runPure(step);
  if (category == OpcodeClass::CrossLane) runAcrossLanes(step);
  if (category == OpcodeClass::Matrix) runProduct(step);
}

void RegisterTaints::setVariable(const Step& step, uint32_t function, uint64_t variable,
                                 const Taint& taint, uint64_t lanes) {
  auto& variables = waves_[step.wave].variables;
  const uint64_t key = keyOf(function, variable);
  const auto found = variables.find(key);
  if (found == variables.end() && !taint) return;
  if ((scene_.lanesOf(step.wave) & ~lanes) == 0) lanes = kEveryLane;
  if (Taint blended = blend(found != variables.end() ? found->second : nullptr, taint, lanes)) {
    variables[key] = std::move(blended);
  } else {
    variables.erase(key);
  }
}

void RegisterTaints::runPure(const Step& step) {
  const ir::Operation& operation = step.operation;
  const size_t count = operation.operands.size();
  std::array<Taint, 3> taints;
  std::array<std::optional<uint64_t>, 3> constants;
  for (size_t index = 0; index < count; ++index) {
    taints[index] = of(operation.operands[index]);
    constants[index] = scene_.kernel.plan.constant(step.function, operation.operands[index]);
  }
  const auto inLane = [&](unsigned lane) {
    const auto operand = [&](size_t index) {
      const bool seen = step.event != nullptr && index < count;
      return TaintedOperand{lanesOf(taints[index])[lane],
                            seen ? step.event->operand(index)[lane] : constants[index]};
    };
    return propagate(operation, operand(0), operand(1), operand(2));
  };
  LaneTaints result{};
  if (operation.results[0].shape == ir::Shape::PerWave) {
    result.fill(inLane(0));
  } else {
    for (unsigned lane = 0; lane < scene_.waveSize; ++lane) {
      if ((lanesOf(taints[0])[lane].bits | lanesOf(taints[1])[lane].bits |
           lanesOf(taints[2])[lane].bits) != 0)
        result[lane] = inLane(lane);
    }
  }
  taint(step.wave, operation.results[0], result);
}

void RegisterTaints::runAcrossLanes(const Step& step) {
  const ir::Operation& operation = step.operation;
  const ir::Type type = operation.results[0].type;
  const Taint firstOperand = of(operation.operands.front());
  const Taint lastOperand = of(operation.operands.back());
  const LaneTaints& values = lanesOf(firstOperand);
  const LaneTaints& choices = lanesOf(lastOperand);
  const uint64_t all = lowBits(scene_.waveSize);
  const auto chosen = [&](unsigned lane) { return step.event->operand(1)[lane]; };
  LaneTaints result{};
  switch (operation.opcode) {
    case Opcode::Ballot: {
      LaneTaint mask = firstAmong(values, step.lanes);
      mask = computedFrom(mask.bits != 0 ? mask : firstAmong(values, all), type);
      mask.bits = 0;
      forEachBit(all, [&](unsigned lane) { mask.bits |= (values[lane].bits & 1) << lane; });
      result.fill(mask);
      break;
    }
    case Opcode::LaneBit:
      forEachBit(values[0].bits & all,
                 [&](unsigned lane) { result[lane] = computedFrom(values[0], type); });
      break;
    case Opcode::Permute:
      forEachBit(all, [&](unsigned lane) {
        result[lane] = choices[lane].bits != 0 ? computedFrom(choices[lane], type)
                                               : values[chosen(lane) % scene_.waveSize];
      });
      break;
    case Opcode::PermuteTo:
      forEachBit(step.lanes,
                 [&](unsigned lane) { result[chosen(lane) % scene_.waveSize] = values[lane]; });
      break;
    case Opcode::Reduce:
      forEachBit(all, [&](unsigned lane) {
        result[lane] = computedFrom(firstAmong(values, chosen(lane) & all), type);
      });
      break;
    default:
      forEachBit(all, [&](unsigned lane) { result[lane] = computedFrom(values[lane], type); });
  }
  taint(step.wave, operation.results[0], result);
}

void RegisterTaints::runProduct(const Step& step) {
  const ir::Operation& operation = step.operation;
  const auto product = std::bit_cast<ir::MatrixProduct>(operation.immediate);
  const unsigned firstSum = registersOf(product, scene_.waveSize).firstSum();
  std::vector<Taint> taints(operation.operands.size());
  std::ranges::transform(operation.operands, taints.begin(),
                         [&](ir::Value value) { return of(value); });
  for (unsigned sum = 0; sum < operation.results.size(); ++sum) {
    LaneTaints result = lanesOf(taints[firstSum + sum]);
    for (unsigned lane = 0; lane < scene_.waveSize; ++lane) {
      for (const ir::LineHolders& line : factorsOf(product, scene_.waveSize, sum, lane)) {
        for (unsigned at = 0; at < line.operands && result[lane].bits == 0; ++at)
          result[lane] =
              firstAmong(lanesOf(taints[line.firstOperand + at * line.operandStep]), line.lanes);
      }
      result[lane] = computedFrom(result[lane], product.carrier());
    }
    taint(step.wave, operation.results[sum], result);
  }
}

void RegisterTaints::carry(const Step& step, std::span<const ir::Value> values) {
  std::vector<Taint>& carried = waves_[step.wave].carried;
  carried.resize(std::max(carried.size(), values.size()));
  for (size_t index = 0; index < carried.size(); ++index) {
    const Taint fresh = index < values.size() ? of(values[index]) : nullptr;
    carried[index] = blend(carried[index], fresh, step.lanes);
  }
}

void RegisterTaints::passArguments(const Step& step) {
  const ir::Operation& call = step.operation;
  const bool direct = call.opcode == Opcode::Call;
  const auto arguments = std::span(call.operands).subspan(direct ? 0 : 1);
  const std::vector<ir::Function>& functions = scene_.kernel.program.functions;
  for (uint32_t callee = 1; callee < functions.size(); ++callee) {
    const std::vector<ir::Variable>& parameters = functions[callee].parameters;
    if (direct ? callee != call.immediate : parameters.size() != arguments.size()) continue;
    for (size_t index = 0; index < arguments.size(); ++index)
      setVariable(step, callee, parameters[index].id, of(arguments[index]), step.lanes);
  }
}

void RegisterTaints::deliver(const Step& step) {
  const Opcode opcode = step.operation.opcode;
  if (opcode == Opcode::Barrier || opcode == Opcode::BarrierArrive) return;
  const auto results = std::span(step.operation.results).subspan(opcode == Opcode::Meet ? 1 : 0);
  const std::vector<Taint>& carried = waves_[step.wave].carried;
  for (size_t index = 0; index < std::min(results.size(), carried.size()); ++index) {
    if (carried[index]) values_[results[index].id] = carried[index];
  }
}

}  // namespace lockstep::check
