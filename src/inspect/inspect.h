// Static analysis of a module of either instruction set.
#pragma once

#include <functional>
#include <span>

#include "lockstep/inspect.h"

namespace lockstep::inspection {

/// Given the symbols of a module's kernels, gives the positions of those that are wanted.
using KernelChoice = std::function<std::vector<size_t>(std::span<const std::string>)>;

std::vector<size_t> everyKernel(std::span<const std::string> symbols);

/// Leaves the kernels' display names empty, and goes by `choose` rather than options.kernel.
Inspection inspectModule(std::string_view image, const InspectOptions& options,
                         const KernelChoice& choose = everyKernel);

/// The entry point of the plugin "inspect".
using InspectCodeObject = void(std::string_view, const InspectOptions&, const KernelChoice&,
                               Inspection&);

}  // namespace lockstep::inspection
