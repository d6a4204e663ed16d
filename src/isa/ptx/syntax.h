// PTX as the parser leaves it: every name is resolved, and no instruction is interpreted yet.
#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "isa/ptx/data_type.h"
#include "lockstep/error.h"

namespace lockstep::ptx {

struct Place {
  uint32_t file = 0;  ///< Index into the syntax's files.
  uint32_t line = 0;
  uint32_t column = 0;
};

/// The value of a constant expression.
struct Constant {
  enum class Kind : uint8_t { Signed, Unsigned, Single, Double };

  Kind kind = Kind::Signed;
  uint64_t bits = 0;

  bool isInteger() const { return kind == Kind::Signed || kind == Kind::Unsigned; }
  double toDouble() const;
  /// Its bits as a value of `type`; none for a float where no binary32 or binary64 can stand.
  std::optional<uint64_t> bitsAs(const DataType& type) const;
};

struct Operand {
  enum class Kind : uint8_t {
    Register,  ///< `index` into the function's registers; in an address, plus `constant`.
    Special,   ///< The special register `name`, with its component in `selector`.
    Constant,
    Variable,       ///< `index` into the variables, plus `constant`; x[r] has r in `elements`.
    Function,       ///< `index` into the functions.
    Label,          ///< `index` into the function's label targets.
    BranchTargets,  ///< `index` into the function's branch tables.
    Prototype,      ///< `index` into the function's prototypes.
    Sink,           ///< _
    Address,        ///< [elements[0]], or x[i] with x's `name`. A texture's has more elements.
    Vector,         ///< {elements}, a vector register, or the two halves of a .b128 register.
    List,           ///< (elements)
    Pair,           ///< elements[0]|elements[1]
  };

  Kind kind = Kind::Sink;
  bool inverted = false;  ///< !p
  bool negated = false;   ///< -r
  uint32_t index = 0;
  Constant constant;
  std::string_view name;
  std::string_view selector;  ///< What follows a dot, as in r1.b0.
  std::vector<Operand> elements;
};

/// A .loc directive.
struct LineMark {
  uint32_t file = 0;  ///< The number that .file gives it.
  uint32_t line = 0;
  uint32_t column = 0;
  std::optional<uint32_t> inlinedAt;  ///< An earlier mark of the same function.
};

struct Statement {
  Place place;
  std::string_view text;
  std::string_view name;
  std::vector<std::string_view> modifiers;  ///< Without their dots.
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  std::optional<uint32_t> lineMark;
  /// For a load, a bit for each byte that the program wants, if a pragma has said.
  uint32_t usedBytes = 0;
};

enum class StateSpace : uint8_t {
  Register,
  Global,
  Const,
  Shared,
  Local,
  KernelParameter,
  CallParameter,  ///< A function's parameter or result, on either side of the call.
  Opaque,         ///< A texture, sampler or surface reference.
};

enum class Linkage : uint8_t { Private, Extern, Visible, Weak };

/// An address in an initialiser: bytes `firstByte` to `firstByte + bytes` of it go to `offset`.
struct InitialAddress {
  Place place;
  uint64_t offset = 0;
  Operand target;
  unsigned firstByte = 0;
  unsigned bytes = 8;
};

struct Variable {
  std::string_view name;
  Place place;
  StateSpace space = StateSpace::Global;
  Linkage linkage = Linkage::Private;
  bool isManaged = false;
  uint64_t size = 0;
  uint64_t alignment = 1;
  uint64_t elementBytes = 1;
  std::vector<std::byte> contents;
  std::vector<InitialAddress> addresses;

  bool isDefined() const { return linkage != Linkage::Extern; }
  bool isUnsizedParameter() const { return space == StateSpace::CallParameter && size == 0; }
  bool isSegment() const { return space == StateSpace::Global || space == StateSpace::Const; }
};

/// A parameter or result of a function or a prototype.
struct Formal {
  Operand home;  ///< A register, a vector of them, or a variable.
  uint64_t bytes = 0;
  DataType type;           ///< Of one element.
  bool isUnsized = false;  ///< An array of any length, which may also be left out.
};

struct Signature {
  std::vector<Formal> results;
  std::vector<Formal> parameters;
};

struct Function {
  std::string_view name;
  Place place;
  Linkage linkage = Linkage::Private;
  bool isKernel = false;
  bool isDefined = false;
  std::optional<uint32_t> aliasOf;
  Signature signature;
  std::unordered_map<std::string_view, std::vector<uint32_t>> directives;  ///< As .maxntid.
  std::vector<DataType> registers;
  std::vector<std::string_view> registerNames;
  std::vector<Statement> statements;
  std::vector<uint32_t> labelTargets;  ///< A statement, or one past the last.
  std::vector<std::vector<Operand>> branchTables;
  std::vector<Signature> prototypes;
  std::vector<LineMark> lineMarks;
};

struct SourceFile {
  std::string name;
  std::string text;  ///< What every string_view in the syntax points into.
  std::unordered_map<uint32_t, std::string> sourceNames;  ///< From .file.
  unsigned version = 0;                                   ///< 85 for PTX 8.5.
  std::string_view target = {};
};

/// One or more files. A name that they share stands for one variable or function.
struct Syntax {
  std::deque<SourceFile> files;
  std::string_view target;
  std::vector<Variable> variables;
  std::vector<Function> functions;
  std::unordered_map<std::string_view, Operand> sharedNames;
  std::deque<std::string> numberedNames;  ///< Those that a shorthand such as x<4> stands for.

  SourceLocation locate(const Place& place) const {
    return {files[place.file].name, place.line, place.column};
  }

  /// The function that an alias stands for, or the function itself.
  uint32_t resolve(uint32_t function) const {
    return functions[function].aliasOf.value_or(function);
  }

  uint64_t addressOf(uint32_t function) const {
    return ir::kFunctionAperture + 16 * (uint64_t{resolve(function)} + 1);
  }
};

}  // namespace lockstep::ptx
