// All that the rest of lockstep knows of an instruction set.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ir/module.h"
#include "lockstep/inspect.h"

namespace lockstep::isa {

class InstructionSet;

/// Files of one instruction set that make one module.
struct Code {
  const InstructionSet* set = nullptr;
  std::vector<std::string> files;
  unsigned maxRegisters = 0;  ///< What -maxrregcount asked, or 0.

  bool empty() const { return files.empty(); }
};

/// Given the symbols of a module's kernels, gives the positions of those that are wanted.
using KernelChoice = std::function<std::vector<size_t>(std::span<const std::string>)>;

class InstructionSet {
 public:
  virtual ~InstructionSet() = default;

  /// Whether `file` is meant to be of this set. It may still be malformed.
  virtual bool recognises(std::string_view file) const = 0;

  /// Text ends at a zero byte, and several files of it can be linked.
  virtual bool isText() const = 0;

  /// Fails on malformed code, which messages call `name`. The result lifts each kernel to wave IR,
  /// with the facts of each instruction.
  virtual std::unique_ptr<ir::ModuleContents> read(const Code& code,
                                                   std::string_view name) const = 0;

  /// Leaves the kernels' display names empty, and goes by `choose` rather than options.kernel.
  virtual Inspection inspect(const Code& code, const InspectOptions& options,
                             const KernelChoice& choose) const = 0;
};

}  // namespace lockstep::isa
