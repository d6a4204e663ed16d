#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

#include "isa/ptx/constant_expression.h"
#include "isa/ptx/parser.h"
#include "support/bits.h"
#include "support/text.h"

namespace lockstep::ptx {
namespace {

constexpr uint64_t kLargestVariable = uint64_t{1} << 40;
constexpr uint64_t kLargestAlignment = uint64_t{1} << 24;
constexpr uint64_t kLargestParameter = uint64_t{1} << 16;
/// Short rows in an initialiser leave gaps, which are stored although the text does not spell them.
constexpr uint64_t kMostGapBytes = uint64_t{1} << 28;
constexpr size_t kMostDimensions = 32;
constexpr size_t kMostNumberedNames = size_t{1} << 16;

std::optional<StateSpace> stateSpaceOf(std::string_view word) {
  using enum StateSpace;
  constexpr auto kSpaces =
      std::to_array<std::pair<std::string_view, StateSpace>>({{".reg", Register},
                                                              {".global", Global},
                                                              {".const", Const},
                                                              {".shared", Shared},
                                                              {".local", Local},
                                                              {".param", CallParameter},
                                                              {".tex", Opaque}});
  for (const auto& [name, space] : kSpaces) {
    if (name == word) return space;
  }
  return {};
}

uint64_t volumeOf(std::span<const uint64_t> dimensions) {
  uint64_t volume = 1;
  for (const uint64_t extent : dimensions) volume *= extent;
  return volume;
}

}  // namespace

bool Parser::atDeclaration() const { return stateSpaceOf(lexer_.peek().text).has_value(); }

uint64_t Parser::parseAlignment() {
  const Place place = lexer_.peek().place;
  const uint64_t alignment = parseLiteral(lexer_, kLargestAlignment);
  if (!std::has_single_bit(alignment)) lexer_.fail(place, "an alignment must be a power of two");
  return alignment;
}

Parser::Declaration Parser::parseDeclaration(Linkage linkage) {
  if (!atDeclaration()) lexer_.failExpecting(".param or .reg");
  Declaration declaration{.space = *stateSpaceOf(lexer_.next().text), .linkage = linkage};
  bool typed = false;
  while (lexer_.at(Token::Kind::DotWord)) {
    const Token token = lexer_.next();
    const std::string_view word = token.word();
    if (word == "align") {
      declaration.alignment = parseAlignment();
    } else if (word == "v2" || word == "v4" || word == "v8") {
      declaration.shape.vectorLength = word[1] - '0';
    } else if (word == "attribute") {
      const auto* start = lexer_.peek().text.begin();
      skipBracketed("(", ")");
      declaration.isManaged = contains({start, lexer_.peek().text.begin()}, ".managed");
    } else if (word == "ptr") {
      // What follows describes the memory pointed to, not the parameter.
      if (atDeclaration()) lexer_.next();
      if (lexer_.accept(".align")) parseAlignment();
    } else if (word == "texref" || word == "samplerref" || word == "surfref") {
      declaration.space = StateSpace::Opaque;
      declaration.shape.type = kU64;
      typed = true;
    } else if (const auto type = findType(word); type && (type->bits >= 8 || type->isPredicate())) {
      declaration.shape.type = *type;
      typed = true;
    } else {
      lexer_.fail(token.place, "'{}' is not a type", token.text);
    }
  }
  if (!typed) lexer_.failExpecting("a type");
  if (declaration.shape.type.isPredicate() && declaration.shape.vectorLength != 1) {
    lexer_.fail(lexer_.peek().place, "a vector cannot hold predicates");
  }
  return declaration;
}

/// The name itself, or x0, x1 and x2 for x<3>.
std::vector<Token> Parser::parseNumberedNames(const Token& prefix) {
  if (!lexer_.accept("<")) return {prefix};
  constexpr size_t kLongestPrefix = 1024;
  if (prefix.text.size() > kLongestPrefix) lexer_.fail(prefix.place, "this name is too long");
  std::vector names(parseLiteral(lexer_, kMostNumberedNames - syntax_.numberedNames.size()),
                    prefix);
  lexer_.expect(">");
  for (size_t number = 0; number < names.size(); ++number) {
    names[number].text =
        syntax_.numberedNames.emplace_back(fmt::format("{}{}", prefix.text, number));
  }
  return names;
}

void Parser::parseVariables(Linkage linkage) {
  const Place place = lexer_.peek().place;
  const Declaration declaration = parseDeclaration(linkage);
  const StateSpace space = declaration.space;
  if (scopes_.atModuleLevel() && (space == StateSpace::Register || space == StateSpace::Local ||
                                  space == StateSpace::CallParameter)) {
    lexer_.fail(place, ".reg, .local and .param variables must be declared inside a function");
  }
  do {
    const Token name = lexer_.expect(Token::Kind::Name, "a name");
    if (space != StateSpace::Register) {
      for (const Token& each : parseNumberedNames(name)) parseVariable(declaration, each);
    } else if (lexer_.accept("<")) {
      const uint32_t count = parseLiteral(lexer_, std::numeric_limits<uint32_t>::max());
      lexer_.expect(">");
      scopes_.declareRegisters(name, count, declaration.shape);
    } else {
      scopes_.declareRegister(name, declaration.shape);
    }
  } while (lexer_.accept(","));
  lexer_.expect(";");
}

/// Outermost first, with a vector's length last. An extent that is left open is 0.
std::vector<uint64_t> Parser::parseDimensions(const Declaration& declaration) {
  std::vector<uint64_t> dimensions;
  uint64_t bytes = declaration.shape.type.bytes() * declaration.shape.vectorLength;
  while (lexer_.at("[")) {
    const Place place = lexer_.next().place;
    const uint64_t extent = lexer_.at("]") && dimensions.empty() ? 0 : parseInteger(lexer_);
    lexer_.expect("]");
    if (extent > kLargestVariable / bytes || dimensions.size() == kMostDimensions) {
      lexer_.fail(place, "this array is too large");
    }
    bytes *= std::max<uint64_t>(extent, 1);
    dimensions.push_back(extent);
  }
  if (declaration.shape.vectorLength != 1) dimensions.push_back(declaration.shape.vectorLength);
  return dimensions;
}

Variable Parser::describe(const Declaration& declaration, const Token& name,
                          std::span<const uint64_t> dimensions) {
  const auto& [type, vectorLength] = declaration.shape;
  const uint64_t size = type.bytes() * volumeOf(dimensions);
  if (type.isPredicate()) lexer_.fail(name.place, "only a register can be a .pred");
  if (declaration.space == StateSpace::CallParameter && size > kLargestParameter) {
    lexer_.fail(name.place, "a parameter can have at most {} bytes", kLargestParameter);
  }
  return {.name = name.text,
          .place = name.place,
          .space = declaration.space,
          .linkage = declaration.linkage,
          .size = size,
          .alignment = std::max<uint64_t>(declaration.alignment, type.bytes() * vectorLength),
          .elementBytes = type.bytes() * vectorLength};
}

Operand Parser::addLocalVariable(const Token& name, Variable variable) {
  Operand meaning{.kind = Operand::Kind::Variable,
                  .index = static_cast<uint32_t>(syntax_.variables.size()),
                  .name = name.text};
  syntax_.variables.push_back(std::move(variable));
  scopes_.bind(name, meaning);
  return meaning;
}

void Parser::parseVariable(const Declaration& declaration, const Token& name) {
  const std::vector<uint64_t> dimensions = parseDimensions(declaration);
  Variable variable = describe(declaration, name, dimensions);
  variable.isManaged = declaration.isManaged;
  // The name comes first, because an initialiser may hold the variable's own address.
  const uint32_t index = scopes_.atModuleLevel()
                             ? declareGlobally(name, Operand::Kind::Variable, declaration.linkage)
                             : addLocalVariable(name, {.linkage = Linkage::Extern}).index;
  if (variable.space == StateSpace::Opaque && lexer_.accept("=")) {
    skipBracketed("{", "}");
  } else if (lexer_.accept("=")) {
    if (!variable.isSegment() || !variable.isDefined()) {
      lexer_.fail(name.place, "only the definition of a .global or .const can have an initialiser");
    }
    initialisedEnd_ = 0;
    const uint64_t end = parseInitialiser(variable, declaration.shape.type, dimensions, 0);
    variable.size = std::max(variable.size, end);
  }

  Variable& known = syntax_.variables[index];
  if (!known.isDefined()) {
    variable.alignment = std::max(variable.alignment, known.alignment);
    known = std::move(variable);
  } else if (variable.isDefined() &&
             overrides(name, variable.linkage, known.linkage, known.place)) {
    known = std::move(variable);
  } else if (variable.isDefined()) {
    known.size = std::max(known.size, variable.size);
  }
}

Formal Parser::parseFormal(bool ofKernel) {
  const Declaration declaration = parseDeclaration(Linkage::Private);
  const auto& [type, vectorLength] = declaration.shape;
  const Token name = lexer_.expect(Token::Kind::Name, "the parameter's name");
  if (declaration.space == StateSpace::Register && !ofKernel) {
    return {scopes_.declareRegister(name, declaration.shape), type.bytes() * vectorLength, type};
  }
  if (declaration.space != StateSpace::CallParameter && declaration.space != StateSpace::Opaque) {
    lexer_.fail(name.place, "'{}' must be a .param", name.text);
  }
  Variable variable = describe(declaration, name, parseDimensions(declaration));
  variable.space = ofKernel ? StateSpace::KernelParameter : StateSpace::CallParameter;
  const uint64_t bytes = variable.size;
  const bool isUnsized = variable.isUnsizedParameter();
  return {addLocalVariable(name, std::move(variable)), bytes, type, isUnsized};
}

/// Returns the offset just past what the initialiser covers.
uint64_t Parser::parseInitialiser(Variable& variable, const DataType& type,
                                  std::span<const uint64_t> dimensions, uint64_t offset) {
  if (dimensions.empty()) {
    parseInitialValue(variable, type, offset);
    return offset + type.bytes();
  }
  lexer_.expect("{");
  if (lexer_.accept("}")) return offset;
  const uint64_t stride = type.bytes() * volumeOf(dimensions.subspan(1));
  uint64_t count = 0;
  do {
    const uint64_t start = offset + count * stride;
    const bool full = ++count > dimensions.front() && dimensions.front() != 0;
    if (full || start >= kLargestVariable || stride == 0) {
      lexer_.fail(lexer_.peek().place, "'{}' has no room for this many values", variable.name);
    }
    parseInitialiser(variable, type, dimensions.subspan(1), start);
  } while (lexer_.accept(","));
  lexer_.expect("}");
  return offset + count * stride;
}

void Parser::parseInitialValue(Variable& variable, const DataType& type, uint64_t offset) {
  const Place place = lexer_.peek().place;
  gapBytes_ += offset - std::exchange(initialisedEnd_, offset + type.bytes());
  if (gapBytes_ > kMostGapBytes) {
    lexer_.fail(place, "the initialiser of '{}' is too sparse; fill it from the host",
                variable.name);
  }
  const auto atAddress = [&] { return lexer_.at(Token::Kind::Name) && !lexer_.at("WARP_SZ"); };
  if (atAddress()) {
    variable.addresses.push_back({place, offset, parseInitialAddress(), 0, type.bytes()});
    return;
  }
  Constant value = parseConstant(lexer_);
  if (lexer_.accept("(")) {
    // A mask operator, as in 0xFF00(x), picks one byte of x.
    const unsigned byte = std::countr_zero(value.bits) / 8;
    if (!value.isInteger() || byte == 8 || value.bits != uint64_t{0xff} << 8 * byte) {
      lexer_.fail(place, "a mask must pick one whole byte, as 0xFF00 does");
    }
    value.bits = 0;
    if (atAddress()) {
      variable.addresses.push_back({place, offset, parseInitialAddress(), byte, 1});
    } else {
      value.bits = parseInteger(lexer_) >> 8 * byte & 0xff;
    }
    lexer_.expect(")");
  }
  const std::optional<uint64_t> bits = value.bitsAs(type);
  if (!bits) lexer_.fail(place, "a .{} cannot be given as a floating-point number", type.name);
  if (*bits == 0) return;
  variable.contents.resize(offset + type.bytes());
  std::memcpy(&variable.contents[offset], &*bits, std::min(type.bytes(), 8U));
}

Operand Parser::parseInitialAddress() {
  Token name = lexer_.next();
  if (name.text == "generic" && lexer_.accept("(")) {
    name = lexer_.expect(Token::Kind::Name, "a variable");
    lexer_.expect(")");
  }
  Operand target = lookUp(name);
  if (target.kind != Operand::Kind::Variable && target.kind != Operand::Kind::Function) {
    lexer_.fail(name.place, "'{}' has no address", name.text);
  }
  target.constant.bits = parseOffset();
  return target;
}

}  // namespace lockstep::ptx
