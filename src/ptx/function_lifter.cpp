#include "ptx/function_lifter.h"

#include "ptx/bit_fields.h"
#include "ptx/instruction_table.h"
#include "ptx/origin.h"
#include "support/bits.h"

namespace lockstep::ptx {
namespace {

ir::Access frameAccess(ir::Type piece) {
  const auto bytes = static_cast<uint8_t>(ir::bitWidth(piece) / 8);
  return {.space = ir::Space::Local, .elementBytes = bytes, .alignment = bytes};
}

std::span<const Operand> registersOf(const Operand& operand) {
  return operand.kind == Operand::Kind::Vector ? std::span(operand.elements)
                                               : std::span(&operand, 1);
}

}  // namespace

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
  if (function_.directives.contains("reqnctapercluster") ||
      function_.directives.contains("explicitcluster")) {
    fail("kernel '{}' needs clusters, which the virtual GPU does not support", function_.name);
  }
  for (const DataType& type : function_.registers) {
    registers_.push_back(builder_.newVariable(type.carrier()));
  }
  std::set<uint32_t> targets(function_.labelTargets.begin(), function_.labelTargets.end());
  for (const uint32_t target : targets) blocks_[target] = builder_.newBlock();
  const uint32_t origin = addOrigin(function_.name, std::nullopt);
  builder_.setOrigin(origin);
  emitPrologue();
  for (uint32_t index = 0; index < function_.statements.size(); ++index) {
    enterBlockAt(index);
    liftStatement(function_.statements[index]);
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

void FunctionLifter::liftStatement(const Statement& statement) {
  scratchInUse_.clear();
  place_ = statement.place;
  builder_.beginInstruction(addOrigin(statement.text, statement.lineMark));
  Instruction instruction(*this, statement);
  const InstructionRow& row = findInstruction(instruction);
  if (statement.guard && row.guarding == Guarding::Branch) {
    when(instruction.guard(), [&] { row.lift(instruction, builder_); });
  } else {
    if (statement.guard && row.guarding == Guarding::Select) instruction.guardWrites();
    row.lift(instruction, builder_);
  }
  instruction.checkAllUsed();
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

std::optional<std::span<const ir::Variable>> FunctionLifter::parameterPieces(uint32_t variable) {
  const Variable& declared = context_.syntax.variables[variable];
  if (declared.space != StateSpace::CallParameter || frame_.offsets.contains(variable)) return {};
  const auto [entry, isNew] = parameters_.try_emplace(variable);
  if (isNew) {
    for (const ir::Type type : piecesOf(declared.size)) {
      entry->second.push_back(builder_.newVariable(type));
    }
  }
  return entry->second;
}

/// The width of each register of `actual`; 0 unless it is registers of one width.
unsigned FunctionLifter::registerBits(const Operand& actual) const {
  unsigned bits = 0;
  for (const Operand& element : registersOf(actual)) {
    if (element.kind != Operand::Kind::Register) return 0;
    const unsigned own = function_.registers[element.index].bits;
    if (bits != 0 && own != bits) return 0;
    bits = own;
  }
  return bits;
}

void FunctionLifter::checkFits(const Operand& actual, const Formal& formal) const {
  Formal given;
  if (actual.kind == Operand::Kind::Variable) {
    const Variable& variable = context_.syntax.variables[actual.index];
    if (variable.space == StateSpace::CallParameter) given.bytes = variable.size;
  } else {
    if (actual.kind == Operand::Kind::Register) given.type = function_.registers[actual.index];
    given.bytes = registerBits(actual) / 8 * registersOf(actual).size();
  }
  if (piecesOf(given) != piecesOf(formal)) {
    fail("'{}' does not fit the function's parameter or result of {} bytes", actual.name,
         formal.bytes);
  }
}

void FunctionLifter::readPieces(const Operand& actual, const Formal& formal,
                                std::vector<ir::Value>& pieces) {
  const std::vector<ir::Type> types = piecesOf(formal);
  if (actual.kind == Operand::Kind::Constant && types.size() == 1) {
    const auto bits = actual.constant.bitsAs(formal.type);
    if (!bits) fail("this constant cannot be passed as a .{}", formal.type.name);
    pieces.push_back(builder_.constant(types.front(), *bits));
    return;
  }
  checkFits(actual, formal);
  if (types.empty()) return;
  if (actual.kind != Operand::Kind::Variable) {
    std::vector<ir::Value> values;
    for (const Operand& part : registersOf(actual))
      values.push_back(builder_.get(registers_[part.index]));
    values = regroup(builder_, values, registerBits(actual), ir::bitWidth(types.front()));
    pieces.insert(pieces.end(), values.begin(), values.end());
  } else if (const auto variables = parameterPieces(actual.index)) {
    for (const ir::Variable variable : *variables) pieces.push_back(builder_.get(variable));
  } else {
    for (size_t piece = 0; piece < types.size(); ++piece) {
      const ir::Value address = frameAddress(frame_.offsets.at(actual.index) + 4 * piece);
      pieces.push_back(builder_.load(frameAccess(types[piece]), address).front());
    }
  }
}

void FunctionLifter::writePieces(const Operand& actual, const Formal& formal,
                                 std::span<const ir::Value>& pieces) {
  const std::span<const ir::Value> own = pieces.first(piecesOf(formal).size());
  pieces = pieces.subspan(own.size());
  if (actual.kind == Operand::Kind::Sink || own.empty()) return;
  checkFits(actual, formal);
  if (actual.kind != Operand::Kind::Variable) {
    const std::vector<ir::Value> values =
        regroup(builder_, own, ir::bitWidth(own.front().type), registerBits(actual));
    const std::span<const Operand> parts = registersOf(actual);
    for (size_t part = 0; part < parts.size(); ++part) {
      builder_.set(registers_[parts[part].index], values[part]);
      flushedRegisters_.erase(parts[part].index);
    }
  } else if (const auto variables = parameterPieces(actual.index)) {
    for (size_t piece = 0; piece < own.size(); ++piece)
      builder_.set((*variables)[piece], own[piece]);
  } else {
    for (size_t piece = 0; piece < own.size(); ++piece) {
      const ir::Value address = frameAddress(frame_.offsets.at(actual.index) + 4 * piece);
      builder_.store(frameAccess(own[piece].type), address, own.subspan(piece, 1));
    }
  }
}

void FunctionLifter::emitReturn() {
  if (function_.isKernel) return builder_.exit();
  std::vector<ir::Value> pieces;
  for (const Formal& formal : function_.signature.results) readPieces(formal.home, formal, pieces);
  builder_.returnValues(pieces);
}

}  // namespace lockstep::ptx
