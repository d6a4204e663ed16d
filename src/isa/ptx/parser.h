// A recursive-descent parser. parser.cpp has the module and its functions, parse_variables.cpp the
// declarations and initialisers, and parse_statements.cpp what stands inside a function.
#pragma once

#include <map>
#include <span>
#include <tuple>

#include "isa/ptx/scopes.h"

namespace lockstep::ptx {

/// Adds one of the syntax's files to it, linking its names to those of the files before.
class Parser {
 public:
  Parser(Syntax& syntax, uint32_t file);

  void parseFile();

 private:
  /// The words before the names in a declaration.
  struct Declaration {
    StateSpace space = StateSpace::Global;
    Linkage linkage = Linkage::Private;
    RegisterShape shape;
    uint64_t alignment = 0;
    bool isManaged = false;
  };

  enum class Formals : uint8_t { Results, OfFunction, OfKernel };

  void parseHeader();
  void parseModuleDirective();
  Linkage parseLinkage();
  void parseSourceName();
  void parseAlias();
  void parsePragma();
  void skipBracketed(std::string_view open, std::string_view close);
  void parseFunction(Linkage linkage);
  std::vector<Formal> parseFormals(Formals kind);
  void parseFunctionDirectives(Function& function);
  uint32_t declareGlobally(const Token& name, Operand::Kind kind, Linkage linkage);
  bool overrides(const Token& name, Linkage linkage, Linkage earlier, const Place& earlierPlace);

  bool atDeclaration() const;
  Declaration parseDeclaration(Linkage linkage);
  uint64_t parseAlignment();
  std::vector<Token> parseNumberedNames(const Token& prefix);
  void parseVariables(Linkage linkage);
  void parseVariable(const Declaration& declaration, const Token& name);
  Formal parseFormal(bool ofKernel);
  std::vector<uint64_t> parseDimensions(const Declaration& declaration);
  Variable describe(const Declaration& declaration, const Token& name,
                    std::span<const uint64_t> dimensions);
  Operand addLocalVariable(const Token& name, Variable variable);
  uint64_t parseInitialiser(Variable& variable, const DataType& type,
                            std::span<const uint64_t> dimensions, uint64_t offset);
  void parseInitialValue(Variable& variable, const DataType& type, uint64_t offset);
  Operand parseInitialAddress();

  void parseBlock(Function& function);
  void parseBlockDirective(Function& function);
  void parseLineMark(Function& function);
  LineMark parsePosition();
  void parseLabelled(Function& function, const Token& label);
  Signature parsePrototype();
  void parseStatement(Function& function);
  std::vector<Operand> parseOperands(std::string_view close);
  Operand parseGroup(Operand::Kind kind, std::string_view close);
  Operand parseOperand();
  Operand parseSingleOperand();
  Operand parseName();
  Operand parseElement(Operand array);
  Operand parseAddress();
  Operand lookUp(const Token& name);
  uint64_t parseOffset();

  Syntax& syntax_;
  SourceFile& file_;
  Lexer lexer_;
  Scopes scopes_;
  uint64_t initialisedEnd_ = 0;  ///< Just past the latest value of the current initialiser.
  uint64_t gapBytes_ = 0;        ///< What all the initialisers so far have skipped.
  /// The latest .loc of the current function at each position, for inlined_at to refer to.
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t> marksByPosition_;
  uint32_t usedBytes_ = 0;  ///< For the next statement.
};

}  // namespace lockstep::ptx
