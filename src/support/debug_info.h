// What a build for `debug` says about the source.
//
// Such a build has each kernel twice: as usual, and as a *twin* that keeps its variables in memory
// and leaves a note of kind Debug at each line, call and declaration. The notes hold indices into
// these tables. Unlike DWARF, they are exact for each lane, whatever the optimiser and llc do.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "lockstep/error.h"

namespace lockstep {

/// With a kernel's symbol, it names that kernel's twin.
constexpr std::string_view kTwinPrefix = "__lockstep_twin_";
inline std::string withoutTwinPrefix(const std::string& symbol) {
  return symbol.substr(symbol.starts_with(kTwinPrefix) ? kTwinPrefix.size() : 0);
}
/// A variable of the module that holds the tables as text.
constexpr std::string_view kDebugInfoSymbol = "__lockstep_debug_info";

/// The `detail` of a note. Its `size` is an index.
enum class DebugNote : uint8_t {
  Enter,  ///< A function, by its scope.
  Leave,
  Statement,
  Variable,  ///< The first word is its generic address.
};

struct DebugType {
  enum class Kind : uint8_t {
    Void,
    Signed,
    Unsigned,
    Bool,
    Float,
    Bfloat,
    Pointer,
    Reference,
    Array,
    Structure
  };

  struct Member {
    std::string name;  ///< Empty if its own members count as the structure's.
    uint32_t type = 0;
    uint64_t bitOffset = 0;
    uint32_t bits = 0;  ///< Of a bit field.
  };

  Kind kind = Kind::Void;
  std::string name = {};
  uint64_t bytes = 0;
  uint32_t element = 0;  ///< Of a pointer, a reference or an array.
  uint64_t count = 0;    ///< Of an array; 0 if it is not known.
  std::vector<Member> members = {};
  std::map<int64_t, std::string> enumerators = {};
};

struct DebugInfo {
  static constexpr uint32_t kNone = UINT32_MAX;

  /// A function or a block in one. What the front end has inlined has a scope for each call.
  struct Scope {
    uint32_t parent = kNone;    ///< For an inlined function, the scope of its call.
    std::string function = {};  ///< Empty for a block.
    SourceLocation start = {};
    SourceLocation call = {};
  };

  struct Statement {
    SourceLocation place;
    uint32_t scope = 0;
    bool startsLoop = false;
  };

  struct Variable {
    std::string name;  ///< Empty if its members count as variables.
    uint32_t type = 0;
    uint32_t scope = 0;
    bool isParameter = false;
    bool isGlobal = false;  ///< Then what is inlined into its scope sees it too.
  };

  std::vector<DebugType> types{{.name = "void"}};
  std::vector<Scope> scopes;
  std::vector<Statement> statements;
  std::vector<Variable> variables;
  /// By a twin's symbol: the statements that it can reach, as ranges.
  std::map<std::string, std::vector<std::pair<uint32_t, uint32_t>>> reach;
};

std::string toText(const DebugInfo& info);
/// Fails if it is damaged.
DebugInfo parseDebugInfo(std::string_view text);

}  // namespace lockstep
