#include "isa/ptx/function_lifter.h"

#include "isa/ptx/bit_fields.h"
#include "isa/ptx/instruction_table.h"
#include "isa/ptx/origin.h"

namespace lockstep::ptx {

FunctionLifter::FunctionLifter(KernelContext& context, uint32_t index)
    : context_(context),
      function_(context.syntax.functions[index]),
      frame_(context.usage.functions[index].frame),
      placement_(context.layout.placements.at(index)),
      lifted_(context.program.functions[placement_.position]),
      builder_(lifted_, kWarpSize),
      place_(function_.place) {
  lifted_.name = function_.name;
  lifted_.resultTypes = piecesOf(function_.signature.results);
  if (placement_.calledIndirectly) lifted_.address = context.syntax.addressOf(index);
}

void FunctionLifter::lift() {
  for (const DataType& type : function_.registers) {
    registers_.push_back(builder_.newRegister(
        std::string(function_.registerNames[registers_.size()]), type.carrier()));
  }
  std::set<uint32_t> targets(function_.labelTargets.begin(), function_.labelTargets.end());
  for (const uint32_t target : targets) blocks_[target] = builder_.newBlock();
  const uint32_t origin = addOrigin(function_.name, std::nullopt);
  builder_.setOrigin(origin);
  emitPrologue();
  for (uint32_t index = 0; index < function_.statements.size(); ++index) {
    enterBlockAt(index);
    liftOrRefuse(function_.statements[index]);
  }
  if (builder_.isTerminated() && !blocks_.contains(function_.statements.size())) return;
  enterBlockAt(function_.statements.size());
  builder_.setOrigin(origin);
  emitReturn();
}

void FunctionLifter::emitPrologue() {
  if (context_.layout.passesStackPointer) openFrame();
  if (function_.isKernel) return;
  for (const Formal& formal : function_.signature.parameters) {
    std::vector<ir::Value> pieces;
    for (const ir::Type type : piecesOf(formal)) {
      pieces.push_back(builder_.get(lifted_.parameters.emplace_back(builder_.newVariable(type))));
    }
    std::span<const ir::Value> rest = pieces;
    writePieces(formal.home, formal, rest);
  }
}

/// The stack grows upwards, so that overflowing it leaves local memory and faults.
void FunctionLifter::openFrame() {
  stackTop_ = builder_.newVariable(ir::Type::B32);
  if (function_.isKernel) {
    builder_.set(*stackTop_, builder_.b32(frame_.bytes));
    return;
  }
  lifted_.parameters.push_back(*stackTop_);
  frameStart_ = builder_.newVariable(ir::Type::B32);
  const ir::Value start = roundUp(builder_, builder_.get(*stackTop_), frame_.alignment);
  builder_.set(*frameStart_, start);
  builder_.set(*stackTop_, builder_.add(start, frame_.bytes));
}

void FunctionLifter::enterBlockAt(uint32_t statement) {
  if (const auto found = blocks_.find(statement); found != blocks_.end()) {
    if (!builder_.isTerminated()) builder_.jump(found->second);
    builder_.moveTo(found->second);
    flushedRegisters_ = std::unordered_set<uint32_t>();
  } else if (builder_.isTerminated()) {
    builder_.moveTo(builder_.newBlock());
  }
}

void FunctionLifter::liftOrRefuse(const Statement& statement) {
  constexpr size_t kMostRefusals = 50;
  try {
    liftStatement(statement);
  } catch (const Error& refusal) {
    if (context_.refusals.size() < kMostRefusals &&
        context_.refusedSpellings.insert(Instruction(*this, statement).spelling()).second)
      context_.refusals.push_back(refusal);
  }
}

void FunctionLifter::liftStatement(const Statement& statement) {
  scratchInUse_.clear();
  place_ = statement.place;
  const uint32_t origin = addOrigin(statement.text, statement.lineMark);
  builder_.beginInstruction(origin);
  Instruction instruction(*this, statement);
  const InstructionRow& row = findInstruction(instruction);
  instruction.facts() = row.facts;
  if (statement.guard && row.guarding == Guarding::Branch) {
    when(instruction.guard(), [&] { row.lift(instruction, builder_); });
  } else {
    if (statement.guard && row.guarding == Guarding::Select) instruction.guardWrites();
    row.lift(instruction, builder_);
  }
  instruction.checkAllUsed();
  completeFacts(statement, instruction.facts());
  context_.program.origins[origin].facts = instruction.facts();
}

uint32_t FunctionLifter::addOrigin(std::string_view text, std::optional<uint32_t> lineMark) {
  context_.program.origins.push_back(originOf(context_.syntax, function_, place_, text, lineMark));
  return context_.program.origins.size() - 1;
}

ir::Variable FunctionLifter::scratchVariable(ir::Type type) {
  std::vector<ir::Variable>& variables = scratch_[type];
  const size_t index = scratchInUse_[type]++;
  if (index == variables.size()) variables.push_back(builder_.newVariable(type));
  return variables[index];
}

ir::Variable FunctionLifter::carryFlag() {
  if (!carry_) carry_ = builder_.newVariable(ir::Type::B1);
  return *carry_;
}

ir::Variable FunctionLifter::unsizedAddress() {
  if (!unsizedAddress_) unsizedAddress_ = builder_.newVariable(ir::Type::B32);
  return *unsizedAddress_;
}

ir::BlockId FunctionLifter::blockOf(const Operand& label) {
  return blocks_.at(function_.labelTargets[label.index]);
}

ir::Value FunctionLifter::frameAddress(uint64_t offset) {
  return frameStart_ ? addOffset(builder_, builder_.get(*frameStart_), offset)
                     : builder_.b32(placement_.frameStart + offset);
}

Pointer FunctionLifter::addressOf(const Operand& operand) {
  const Variable& variable = context_.syntax.variables[operand.index];
  const uint64_t offset = operand.constant.bits;
  if (variable.isSegment()) {
    const auto found = context_.segments.byVariable.find(operand.index);
    if (found == context_.segments.byVariable.end()) {
      fail("'{}' is declared but not defined; link the PTX that defines it", variable.name);
    }
    return {ir::Space::Global, addOffset(builder_, builder_.segmentAddress(found->second), offset)};
  }
  if (variable.isUnsizedParameter()) {
    return {ir::Space::Local, addOffset(builder_, builder_.get(unsizedAddress()), offset)};
  }
  if (const auto found = frame_.offsets.find(operand.index); found != frame_.offsets.end()) {
    return {ir::Space::Local, frameAddress(found->second + offset)};
  }
  if (variable.space == StateSpace::Opaque) {
    fail("'{}' is a texture, sampler or surface, which the virtual GPU does not support",
         variable.name);
  }
  const auto found = context_.layout.offsets.find(operand.index);
  if (found == context_.layout.offsets.end()) fail("'{}' has no address here", variable.name);
  return {variable.space == StateSpace::Shared ? ir::Space::Shared : ir::Space::Argument,
          builder_.b32(found->second + offset)};
}

}  // namespace lockstep::ptx
