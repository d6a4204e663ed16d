#include <limits>
#include <utility>

#include "isa/ptx/constant_expression.h"
#include "isa/ptx/parser.h"
#include "isa/ptx/special_registers.h"

namespace lockstep::ptx {
namespace {

/// Instructions keep one bit for each of these.
constexpr size_t kMostOperandsOrModifiers = 32;

Operand constantOperand(Constant value) {
  return {.kind = Operand::Kind::Constant, .constant = value};
}

std::optional<size_t> componentIndex(std::string_view selector) {
  const size_t found =
      selector.size() == 1 ? std::string_view("xyzwrgba").find(selector) : std::string_view::npos;
  return found == std::string_view::npos ? std::nullopt : std::optional(found % 4);
}

}  // namespace

void Parser::parseBlock(Function& function) {
  const Lexer::Nesting nesting(lexer_);
  lexer_.expect("{");
  scopes_.open(function);
  while (!lexer_.at("}")) {
    if (lexer_.at("{")) {
      parseBlock(function);
    } else if (lexer_.at(Token::Kind::DotWord)) {
      parseBlockDirective(function);
    } else if (!lexer_.accept(";")) {
      parseStatement(function);
    }
  }
  scopes_.close();
  lexer_.next();
}

void Parser::parseBlockDirective(Function& function) {
  if (lexer_.accept(".loc")) {
    parseLineMark(function);
  } else if (lexer_.accept(".pragma")) {
    parsePragma();
  } else if (lexer_.accept(".file")) {
    parseSourceName();
  } else if (const Linkage linkage = parseLinkage(); atDeclaration()) {
    parseVariables(linkage);
  } else {
    lexer_.failExpecting("an instruction, a declaration or '}'");
  }
}

LineMark Parser::parsePosition() {
  const auto number = [&] {
    return static_cast<uint32_t>(parseLiteral(lexer_, std::numeric_limits<uint32_t>::max()));
  };
  return {number(), number(), number(), std::nullopt};
}

void Parser::parseLineMark(Function& function) {
  std::vector<LineMark>& marks = function.lineMarks;
  LineMark mark = parsePosition();
  while (lexer_.accept(",")) {
    if (lexer_.accept("function_name")) {
      lexer_.next();
      parseOffset();
      continue;
    }
    lexer_.expect("inlined_at");
    const LineMark call = parsePosition();
    const auto [entry, isNew] =
        marksByPosition_.try_emplace({call.file, call.line, call.column}, marks.size());
    if (isNew) marks.push_back(call);
    mark.inlinedAt = entry->second;
  }
  marksByPosition_[{mark.file, mark.line, mark.column}] = marks.size();
  marks.push_back(mark);
}

/// What follows "label:". Three directives take their name that way.
void Parser::parseLabelled(Function& function, const Token& label) {
  if (lexer_.accept(".branchtargets")) {
    const auto index = static_cast<uint32_t>(function.branchTables.size());
    std::vector<Operand>& table = function.branchTables.emplace_back();
    do {
      for (const Token& target : parseNumberedNames(lexer_.expect(Token::Kind::Name, "a label")))
        table.push_back(scopes_.referToLabel(target));
    } while (lexer_.accept(","));
    if (table.empty()) lexer_.fail(label.place, ".branchtargets needs a list of labels");
    scopes_.bind(label, {.kind = Operand::Kind::BranchTargets, .index = index});
  } else if (lexer_.accept(".calltargets")) {
    const std::vector<Operand> targets = parseOperands(";");
    if (targets.empty() || targets.front().kind != Operand::Kind::Function) {
      lexer_.fail(label.place, ".calltargets needs a list of functions");
    }
    // They all have one signature, which is all that a call takes from the list.
    scopes_.bind(label, targets.front());
  } else if (lexer_.accept(".callprototype")) {
    const auto index = static_cast<uint32_t>(function.prototypes.size());
    function.prototypes.push_back(parsePrototype());
    scopes_.bind(label, {.kind = Operand::Kind::Prototype, .index = index});
  } else {
    scopes_.defineLabel(label);
    return;
  }
  lexer_.expect(";");
}

Signature Parser::parsePrototype() {
  Function prototype;
  scopes_.open(prototype);
  prototype.signature.results = parseFormals(Formals::Results);
  lexer_.expect("_");
  prototype.signature.parameters = parseFormals(Formals::OfFunction);
  parseFunctionDirectives(prototype);
  scopes_.close();
  return prototype.signature;
}

void Parser::parseStatement(Function& function) {
  const std::string_view first = lexer_.peek().text;
  Statement statement;
  if (lexer_.accept("@")) {
    const bool inverted = lexer_.accept("!");
    statement.guard = lookUp(lexer_.expect(Token::Kind::Name, "a predicate"));
    statement.guard->inverted = inverted;
  }
  const Token name = lexer_.expect(Token::Kind::Name, "an instruction, a declaration or '}'");
  if (!statement.guard && lexer_.accept(":")) return parseLabelled(function, name);

  statement.usedBytes = std::exchange(usedBytes_, 0);
  statement.name = name.text;
  statement.place = name.place;
  while (lexer_.at(Token::Kind::DotWord)) statement.modifiers.push_back(lexer_.next().word());
  if (name.text == "bra") {
    statement.operands.push_back(scopes_.referToLabel(lexer_.expect(Token::Kind::Name, "a label")));
  } else if (name.text == "call") {
    do
      statement.operands.push_back(lexer_.accept("(") ? parseGroup(Operand::Kind::List, ")")
                                                      : parseOperand());
    while (lexer_.accept(","));
  } else {
    statement.operands = parseOperands(";");
  }
  if (std::max(statement.operands.size(), statement.modifiers.size()) > kMostOperandsOrModifiers) {
    lexer_.fail(name.place, "no instruction has this many operands or modifiers");
  }
  statement.text = {first.begin(), lexer_.expect(";").text.begin()};
  if (!function.lineMarks.empty()) statement.lineMark = function.lineMarks.size() - 1;
  function.statements.push_back(std::move(statement));
}

/// Stops at `close`, and leaves it unread.
std::vector<Operand> Parser::parseOperands(std::string_view close) {
  std::vector<Operand> operands;
  if (lexer_.at(close)) return operands;
  do operands.push_back(parseOperand());
  while (lexer_.accept(","));
  if (!lexer_.at(close)) lexer_.failExpecting(fmt::format("',' or '{}'", close));
  return operands;
}

/// After the opening bracket.
Operand Parser::parseGroup(Operand::Kind kind, std::string_view close) {
  Operand group{.kind = kind, .elements = parseOperands(close)};
  lexer_.next();
  return group;
}

Operand Parser::parseOperand() {
  const Lexer::Nesting nesting(lexer_);
  Operand first = parseSingleOperand();
  if (!lexer_.accept("|")) return first;
  return {.kind = Operand::Kind::Pair, .elements = {std::move(first), parseSingleOperand()}};
}

Operand Parser::parseSingleOperand() {
  const auto atName = [](const Lexer& lexer) {
    return lexer.at(Token::Kind::Name) && !lexer.at("WARP_SZ");
  };
  if (atName(lexer_)) return parseName();
  if (lexer_.accept("[")) return parseAddress();
  if (lexer_.accept("{")) return parseGroup(Operand::Kind::Vector, "}");
  if (lexer_.at("!") || lexer_.at("-")) {
    Lexer ahead = lexer_;
    ahead.next();
    if (atName(ahead)) {
      const bool inverted = lexer_.next().text == "!";
      Operand operand = parseName();
      (inverted ? operand.inverted : operand.negated) = true;
      return operand;
    }
  }
  if (!lexer_.at(Token::Kind::Number) && !lexer_.at("WARP_SZ") &&
      lexer_.peek().text.find_first_of("(+-!~") != 0) {
    lexer_.failExpecting("an operand");
  }
  return constantOperand(parseConstant(lexer_));
}

Operand Parser::parseName() {
  const Token name = lexer_.next();
  if (name.text == "_") return {.kind = Operand::Kind::Sink, .name = name.text};
  Operand operand = lookUp(name);
  if (lexer_.at(Token::Kind::DotWord)) {
    const Token selector = lexer_.next();
    if (operand.kind != Operand::Kind::Vector) {
      operand.selector = selector.word();
      return operand;
    }
    const auto component = componentIndex(selector.word());
    if (!component || *component >= operand.elements.size()) {
      lexer_.fail(selector.place, "'{}' has no component {}", name.text, selector.text);
    }
    return operand.elements[*component];
  }
  if (operand.kind == Operand::Kind::Variable && lexer_.accept("[")) return parseElement(operand);
  if (operand.kind == Operand::Kind::Variable || operand.kind == Operand::Kind::Register) {
    operand.constant.bits = parseOffset();
  }
  return operand;
}

/// After the opening bracket of array[index], which stands for an address.
Operand Parser::parseElement(Operand array) {
  const Place place = lexer_.peek().place;
  Operand index = parseOperand();
  const bool isRegister = index.kind == Operand::Kind::Register;
  if (!isRegister && !(index.kind == Operand::Kind::Constant && index.constant.isInteger())) {
    lexer_.fail(place, "an index must be an integer, or a register plus one");
  }
  lexer_.expect("]");
  array.constant.bits =
      std::exchange(index.constant.bits, 0) * syntax_.variables[array.index].elementBytes;
  if (isRegister) array.elements.push_back(std::move(index));
  return {.kind = Operand::Kind::Address, .name = array.name, .elements = {std::move(array)}};
}

/// After the opening bracket.
Operand Parser::parseAddress() {
  if (lexer_.at("]")) lexer_.failExpecting("an address");
  Operand address = parseGroup(Operand::Kind::Address, "]");
  lexer_.accept(".unified");
  return address;
}

Operand Parser::lookUp(const Token& name) {
  if (std::optional<Operand> meaning = scopes_.find(name.text)) return *meaning;
  if (!isSpecialRegister(name.text)) lexer_.fail(name.place, "'{}' is not declared", name.text);
  return {.kind = Operand::Kind::Special, .name = name.text};
}

uint64_t Parser::parseOffset() {
  return lexer_.at("+") || lexer_.at("-") ? parseInteger(lexer_) : 0;
}

}  // namespace lockstep::ptx
