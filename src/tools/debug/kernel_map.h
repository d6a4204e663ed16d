// A kernel's operations and source lines, as the debugger sees them.
#pragma once

#include <map>

#include "tools/debug/values.h"
#include "tools/profile/float_results.h"
#include "virtual_gpu/engine/device_observer.h"

namespace lockstep::debug {

/// A line in one call of a function.
struct Place {
  uint32_t function = 0;  ///< The call's scope.
  uint32_t line = 0;      ///< See KernelMap::lines.
  uint32_t scope = 0;     ///< The innermost block around it.

  bool isAt(const Place& other) const { return function == other.function && line == other.line; }
};

struct Statement {
  std::vector<Place> places;  ///< From the outermost call that was inlined. Empty if unreachable.
  bool startsLoop = false;
};

/// A watched operation.
struct Site {
  const ir::Operation* operation = nullptr;
  uint32_t function = 0;
  uint32_t statement = DebugInfo::kNone;  ///< That which a Mark starts, in code without notes.
  uint64_t exponent = 0;                  ///< Of a result that may be a NaN.
  engine::Watch own = {};
  engine::Watch checked = {};
};

/// Code that was not built for the debugger gets tables made from its line numbers.
class KernelMap {
 public:
  explicit KernelMap(const engine::ObservedKernel& kernel);

  /// Adds a site, if the debugger or the checker needs one.
  engine::Watch watch(const ir::Function& function, const ir::Operation& operation,
                      const engine::Watch& checked);

  /// The lines that a breakpoint stands on: its own, or the next with code in that function.
  std::vector<uint32_t> findLines(std::string_view file, unsigned line) const;
  /// The scopes of the calls.
  std::vector<uint32_t> findFunctions(std::string_view function) const;
  bool isNamed(std::string_view kernel) const;

  std::string name;
  const ir::KernelInfo& kernel;
  const ir::Program& program;
  const profile::Listing listing;
  const bool hasNotes;
  DebugInfo info;
  Types types;
  std::vector<SourceLocation> lines;
  std::vector<Statement> statements;
  std::vector<Site> sites;
  std::vector<std::vector<std::optional<engine::Slot>>> slots;  ///< By function and variable.

 private:
  uint32_t lineOf(const SourceLocation& place);
  void addStatement(uint32_t index);
  void addStatementsOf(const ir::Function& function);
  std::vector<Place> placesOf(const ir::Function& function, const ir::Origin& origin);

  std::string moduleName_;
  profile::FloatResults floats_;
  bool hasSourceLines_;
  std::map<std::pair<std::string, unsigned>, uint32_t> lineIndices_;
  std::map<std::tuple<uint32_t, uint32_t, std::string>, uint32_t> inlined_;
  std::unordered_map<const ir::Operation*, uint32_t> statementsAt_;
};

}  // namespace lockstep::debug
