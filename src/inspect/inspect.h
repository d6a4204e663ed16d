// Static analysis of a module of either instruction set.
#pragma once

#include <functional>
#include <span>

#include "lockstep/inspect.h"
#include "support/installation.h"

namespace lockstep::inspection {

/// Given the symbols of a module's kernels, gives the positions of those that are wanted.
using KernelChoice = std::function<std::vector<size_t>(std::span<const std::string>)>;

// These leave the kernels' display names empty, and go by `choose` rather than options.kernel.

/// `files` are linked as one module.
Inspection inspectPtx(std::span<const std::string> files, const InspectOptions& options,
                      const KernelChoice& choose);

inline Inspection inspectCodeObject(std::string_view image, const InspectOptions& options,
                                    const KernelChoice& choose) {
  using Entry = void(std::string_view, const InspectOptions&, const KernelChoice&, Inspection&);
  Inspection result;
  loadPlugin<Entry>("inspect", "lockstepInspect")(image, options, choose, result);
  return result;
}

}  // namespace lockstep::inspection
