#pragma once

#include "isa/common/instruction_set.h"

namespace lockstep::isa {

Inspection inspectCodeObject(std::string_view image, const InspectOptions& options,
                             const KernelChoice& choose);

}  // namespace lockstep::isa
