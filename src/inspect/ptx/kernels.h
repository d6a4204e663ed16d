#pragma once

#include "inspect/inspect.h"

namespace lockstep::inspection {

Inspection inspectPtx(std::string_view text, const InspectOptions& options,
                      const KernelChoice& choose);

}  // namespace lockstep::inspection
