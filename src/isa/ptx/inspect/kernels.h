#pragma once

#include "isa/common/instruction_set.h"

namespace lockstep::isa {

/// `files` are linked as one module.
Inspection inspectPtx(std::span<const std::string> files, const InspectOptions& options,
                      const KernelChoice& choose);

}  // namespace lockstep::isa
