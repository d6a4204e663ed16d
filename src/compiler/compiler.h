#pragma once

#include <functional>
#include <vector>

#include "lockstep/compile.h"
#include "target/target.h"

namespace lockstep::compiler {

/// lockstep::compile(). `nvidiaTarget` is asked only if neither options nor sources name a target.
Compiled compile(const std::vector<Source>& sources, Emit emit, const CompileOptions& options,
                 const std::function<const Target&()>& nvidiaTarget);

}  // namespace lockstep::compiler
