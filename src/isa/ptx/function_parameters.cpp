// The part of FunctionLifter that moves parameters and results between their homes and the pieces
// that they travel in.
#include "isa/ptx/bit_fields.h"
#include "isa/ptx/function_lifter.h"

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

std::optional<std::span<const ir::Variable>> FunctionLifter::parameterPieces(uint32_t variable) {
  const Variable& declared = context_.syntax.variables[variable];
  if (declared.space != StateSpace::CallParameter || declared.isUnsizedParameter() ||
      frame_.offsets.contains(variable)) {
    return {};
  }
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
  if (formal.isUnsized) {
    const bool isParameter =
        actual.kind == Operand::Kind::Variable &&
        context_.syntax.variables[actual.index].space == StateSpace::CallParameter;
    if (!isParameter) fail("an unsized array must be passed as a .param");
    pieces.push_back(addressOf(actual).address);
    return;
  }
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
  if (actual.kind == Operand::Kind::Sink) return;
  if (formal.isUnsized) return builder_.set(unsizedAddress(), own.front());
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
