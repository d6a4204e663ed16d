#include "isa/ptx/parser.h"

#include <algorithm>
#include <array>
#include <limits>

#include "isa/ptx/constant_expression.h"
#include "support/text.h"

namespace lockstep::ptx {
namespace {

constexpr uint32_t kLargestNumber = std::numeric_limits<uint32_t>::max();

/// Orders sm_61, sm_90a and sm_100 by their numbers.
std::pair<size_t, std::string_view> rankOf(std::string_view target) {
  return {target.find_last_of("0123456789") + 1, target};
}

}  // namespace

Parser::Parser(Syntax& syntax, uint32_t file)
    : syntax_(syntax), file_(syntax.files[file]), lexer_(file_, file), scopes_(lexer_) {}

void Parser::parseFile() {
  parseHeader();
  while (!lexer_.at(Token::Kind::End)) parseModuleDirective();
}

void Parser::parseHeader() {
  if (!lexer_.accept(".version")) lexer_.failExpecting("the .version directive that starts PTX");
  const Token version = lexer_.expect(Token::Kind::Number, "a version such as 8.0");
  const std::vector<std::string_view> parts = split(version.text, '.');
  const std::optional<uint8_t> major = lockstep::parseInteger<uint8_t>(parts.front());
  const std::optional<uint8_t> minor = lockstep::parseInteger<uint8_t>(parts.back());
  if (parts.size() != 2 || !major || !minor || *minor > 9)
    lexer_.fail(version.place, "'{}' is not a version such as 8.0", version.text);
  file_.version = 10 * *major + *minor;
  const Place place = lexer_.expect(".target").place;
  std::string_view target;
  do {
    const Token word = lexer_.expect(Token::Kind::Name, "a target such as sm_80");
    if (word.text.starts_with("sm_") || word.text.starts_with("compute_")) {
      target = word.text;
    } else if (word.text != "debug" && !word.text.starts_with("texmode_")) {
      lexer_.fail(word.place, "the target option '{}' is not supported", word.text);
    }
  } while (lexer_.accept(","));
  if (target.empty()) lexer_.fail(place, ".target names no architecture, such as sm_80");
  file_.target = target;
  if (rankOf(target) > rankOf(syntax_.target)) syntax_.target = target;
}

void Parser::parseModuleDirective() {
  const Place place = lexer_.peek().place;
  if (lexer_.accept(".address_size")) {
    if (!lexer_.accept("64")) lexer_.fail(place, "only .address_size 64 is supported");
  } else if (lexer_.accept(".file")) {
    parseSourceName();
  } else if (lexer_.accept(".section")) {
    lexer_.next();
    skipBracketed("{", "}");
  } else if (lexer_.accept(".pragma")) {
    parsePragma();
  } else if (lexer_.accept(".alias")) {
    parseAlias();
  } else if (const Linkage linkage = parseLinkage(); lexer_.at(".entry") || lexer_.at(".func")) {
    parseFunction(linkage);
  } else if (atDeclaration()) {
    parseVariables(linkage);
  } else {
    lexer_.failExpecting("a kernel, a function, a variable or a directive");
  }
}

Linkage Parser::parseLinkage() {
  if (lexer_.accept(".extern")) return Linkage::Extern;
  if (lexer_.accept(".visible")) return Linkage::Visible;
  if (lexer_.accept(".weak") || lexer_.accept(".common")) return Linkage::Weak;
  return Linkage::Private;
}

void Parser::parseSourceName() {
  std::string& name = file_.sourceNames[parseLiteral(lexer_, kLargestNumber)];
  name = unquote(lexer_.expect(Token::Kind::String, "a file name in quotes").text);
  if (lexer_.at(Token::Kind::String)) {
    const std::string inFolder = unquote(lexer_.next().text);
    name = inFolder.starts_with('/') || name.empty() ? inFolder : name + "/" + inFolder;
  }
  while (lexer_.accept(",")) lexer_.expect(Token::Kind::Number, "the file's time or size");
}

void Parser::parseAlias() {
  const auto parseFunctionName = [&] {
    const Token name = lexer_.expect(Token::Kind::Name, "a function");
    const Operand meaning = lookUp(name);
    if (meaning.kind != Operand::Kind::Function || syntax_.functions[meaning.index].isKernel) {
      lexer_.fail(name.place, "'{}' is not a function", name.text);
    }
    return meaning.index;
  };
  Function& alias = syntax_.functions[parseFunctionName()];
  lexer_.expect(",");
  const uint32_t target = syntax_.resolve(parseFunctionName());
  if (!alias.isDefined) alias.aliasOf = target;
  lexer_.expect(";");
}

void Parser::parsePragma() {
  do {
    const std::string text = unquote(lexer_.expect(Token::Kind::String, "a string").text);
    constexpr std::string_view kMask = "used_bytes_mask ";
    if (!text.starts_with(kMask)) continue;
    const std::string_view number = trim(std::string_view(text).substr(kMask.size()));
    const bool isHex = number.starts_with("0x");
    usedBytes_ =
        lockstep::parseInteger<uint32_t>(number.substr(isHex ? 2 : 0), isHex ? 16 : 10).value_or(0);
  } while (lexer_.accept(","));
  lexer_.expect(";");
}

void Parser::skipBracketed(std::string_view open, std::string_view close) {
  lexer_.expect(open);
  for (size_t depth = 1; depth != 0; lexer_.next()) {
    if (lexer_.at(Token::Kind::End)) lexer_.expect(close);
    if (lexer_.at(open)) ++depth;
    if (lexer_.at(close)) --depth;
  }
}

void Parser::parseFunction(Linkage linkage) {
  Function function{.linkage = linkage, .isKernel = lexer_.next().text == ".entry"};
  if (lexer_.accept(".attribute")) skipBracketed("(", ")");
  scopes_.open(function);
  if (!function.isKernel) function.signature.results = parseFormals(Formals::Results);
  const Token name = lexer_.expect(Token::Kind::Name, "a name");
  function.name = name.text;
  function.place = name.place;
  const uint32_t index = declareGlobally(name, Operand::Kind::Function, linkage);
  function.signature.parameters =
      parseFormals(function.isKernel ? Formals::OfKernel : Formals::OfFunction);
  parseFunctionDirectives(function);
  function.isDefined = lexer_.at("{");
  if (function.isDefined) {
    marksByPosition_.clear();
    parseBlock(function);
  } else {
    lexer_.accept(";");
  }
  scopes_.close();

  Function& known = syntax_.functions[index];
  const bool replaces =
      known.isDefined ? function.isDefined && overrides(name, linkage, known.linkage, known.place)
                      : function.isDefined || !known.aliasOf;
  if (replaces) known = std::move(function);
}

std::vector<Formal> Parser::parseFormals(Formals kind) {
  std::vector<Formal> formals;
  if (!lexer_.accept("(") || lexer_.accept(")")) return formals;
  do {
    const Place place = lexer_.peek().place;
    formals.push_back(parseFormal(kind == Formals::OfKernel));
    if (formals.back().isUnsized && (kind == Formals::Results || lexer_.at(","))) {
      lexer_.fail(place, "only a function's last parameter can be an array without a size");
    }
  } while (lexer_.accept(","));
  lexer_.expect(")");
  return formals;
}

void Parser::parseFunctionDirectives(Function& function) {
  constexpr auto kDirectives = std::to_array<std::string_view>(
      {".maxntid", ".reqntid", ".minnctapersm", ".maxnctapersm", ".maxnreg", ".noreturn",
       ".abi_preserve", ".abi_preserve_control", ".reqnctapercluster", ".explicitcluster",
       ".maxclusterrank", ".blocksareclusters"});
  for (;;) {
    if (lexer_.accept(".pragma")) {
      parsePragma();
      continue;
    }
    if (std::ranges::count(kDirectives, lexer_.peek().text) == 0) return;
    std::vector<uint32_t>& values = function.directives[lexer_.next().word()];
    if (!lexer_.at(Token::Kind::Number)) continue;
    do values.push_back(parseLiteral(lexer_, kLargestNumber));
    while (lexer_.accept(","));
  }
}

/// The index of the function or variable that a module-level name stands for: that of an earlier
/// declaration, in this file or a linked one, or else a new entry that defines nothing yet.
uint32_t Parser::declareGlobally(const Token& name, Operand::Kind kind, Linkage linkage) {
  const bool shared = linkage != Linkage::Private;
  std::optional<Operand> meaning = scopes_.findInModule(name.text);
  if (!meaning) {
    const auto linked = syntax_.sharedNames.find(name.text);
    if (shared && linked != syntax_.sharedNames.end()) {
      meaning = linked->second;
    } else if (kind == Operand::Kind::Function) {
      meaning = {.kind = kind, .index = static_cast<uint32_t>(syntax_.functions.size())};
      syntax_.functions.emplace_back();
    } else {
      meaning = {.kind = kind, .index = static_cast<uint32_t>(syntax_.variables.size())};
      syntax_.variables.push_back({.linkage = Linkage::Extern});
    }
    scopes_.bindInModule(name, *meaning);
  }
  if (meaning->kind != kind) {
    lexer_.fail(name.place, "'{}' is declared both as a function and as a variable", name.text);
  }
  if (shared) syntax_.sharedNames.emplace(name.text, *meaning);
  return meaning->index;
}

/// Whether a second definition takes the place of the first. Only weak ones may have a rival.
bool Parser::overrides(const Token& name, Linkage linkage, Linkage earlier,
                       const Place& earlierPlace) {
  if (linkage != Linkage::Weak && earlier != Linkage::Weak) {
    lexer_.fail(name.place, "'{}' is defined twice; the first definition is at {}:{}", name.text,
                syntax_.files[earlierPlace.file].name, earlierPlace.line);
  }
  return linkage != Linkage::Weak;
}

}  // namespace lockstep::ptx
