#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "isa/ptx/lexer.h"

namespace lockstep::ptx {

/// What a .reg directive says of its registers.
struct RegisterShape {
  DataType type;
  unsigned vectorLength = 1;
};

/// The names in force at one point of a file: the module's, then those of each enclosing block.
class Scopes {
 public:
  explicit Scopes(const Lexer& lexer) : lexer_(lexer), scopes_(1) {}

  bool atModuleLevel() const { return scopes_.size() == 1; }
  /// Opens a block of `function`, which outlives it.
  void open(Function& function);
  void close();

  void bind(const Token& name, Operand meaning) {
    bindIn(scopes_.back(), name, std::move(meaning));
  }
  void bindInModule(const Token& name, Operand meaning) {
    bindIn(scopes_.front(), name, std::move(meaning));
  }
  Operand declareRegister(const Token& name, const RegisterShape& shape);
  /// The registers of `prefix<count>`. Each takes up room only once it is named.
  void declareRegisters(const Token& prefix, uint32_t count, const RegisterShape& shape);
  std::optional<Operand> find(std::string_view name);
  std::optional<Operand> findInModule(std::string_view name) const;

  /// Puts a label before the function's next statement.
  void defineLabel(const Token& name);
  /// Labels may be used before they are defined, so close() fills in the target.
  Operand referToLabel(const Token& name);

 private:
  struct Range {
    uint32_t count;
    RegisterShape shape;
  };

  struct Scope {
    Function* function = nullptr;
    std::unordered_map<std::string_view, Operand> names;
    std::unordered_map<std::string_view, Range> ranges;
    std::unordered_map<std::string_view, uint32_t> labels;
    std::vector<std::pair<Token, uint32_t>> labelUses;
  };

  void bindIn(Scope& scope, const Token& name, Operand meaning);
  static const Range* findRange(const Scope& scope, std::string_view name);

  const Lexer& lexer_;
  std::vector<Scope> scopes_;
};

}  // namespace lockstep::ptx
