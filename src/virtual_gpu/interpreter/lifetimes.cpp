#include "virtual_gpu/interpreter/lifetimes.h"

#include <algorithm>
#include <utility>

namespace lockstep::interpreter {

using ir::Opcode;

Lifetimes::Lifetimes(const ir::Function& function, const SimplifiedFunction& simplified)
    : function_(function),
      simplified_(simplified),
      values_(function.valueCount),
      busyUntil_(function.variables.size()) {
  for (const std::vector<Step>& block : simplified.blocks) {
    for (const Step& step : block) steps_.push_back(&step);
  }
  link(function.variables.size());
  for (uint32_t position = 0; position < steps_.size(); ++position) {
    for (const ir::Value result : steps_[position]->results) findHome(position, result);
  }
}

void Lifetimes::link(size_t variables) {
  links_.resize(steps_.size());
  std::vector<uint32_t> touched(variables);
  std::vector<uint32_t> defined(values_.size());
  uint32_t lanesChanged = 0;
  for (uint32_t position = 0; position < steps_.size(); ++position) {
    const Step& step = *steps_[position];
    for (const ir::Value operand : step.operands) values_[operand.id].lastUse = position;
    for (const ir::Value result : step.results) {
      values_[result.id].lastUse = defined[result.id] = position;
    }
    if (step.opcode == Opcode::SetActive) lanesChanged = position;
    if (step.opcode == Opcode::Set && defined[step.operands[0].id] >= lanesChanged) {
      uint32_t& firstSet = values_[step.operands[0].id].firstSet;
      firstSet = std::min(firstSet, position);
    }
    if (step.isSet() || step.opcode == Opcode::Get) {
      links_[position].previousTouch = std::exchange(touched[step.immediate], position);
    }
  }

  std::vector<uint32_t> written(variables, kNever);
  for (uint32_t position = steps_.size(); position-- > 0;) {
    const Step& step = *steps_[position];
    if (!step.isSet() && step.opcode != Opcode::Get) continue;
    links_[position].nextWrite = written[step.immediate];
    if (step.isSet()) written[step.immediate] = position;
  }
}

void Lifetimes::findHome(uint32_t position, ir::Value value) {
  const Step& step = *steps_[position];
  ValueLife& life = values_[value.id];
  uint32_t link = position;
  if (step.opcode != Opcode::Get) {
    // These read a lane's operands before they write that lane, and can write only active lanes.
    const bool lanewise = step.category() == ir::OpcodeClass::Pure || step.opcode == Opcode::Load;
    if (!lanewise || life.firstSet == kNever) return;
    link = life.firstSet;
    const ir::Variable variable = function_.variables[steps_[link]->immediate];
    const bool partial = variable.shape == ir::Shape::PerLane;
    if (variable.shape != value.shape) return;
    if (partial && (value.type == ir::Type::B1 || simplified_.exposed[value.id])) return;
    if (links_[link].previousTouch > position) return;
    if (busyUntil_[variable.id] + (step.watch.after ? 1 : 0) > position) return;
  }
  if (links_[link].nextWrite <= life.lastUse) return;
  life.home = steps_[link]->immediate;
  busyUntil_[*life.home] = std::max(busyUntil_[*life.home], life.lastUse);
}

}  // namespace lockstep::interpreter
