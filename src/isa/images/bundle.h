#pragma once

#include <string>

#include "support/offload_bundle.h"
#include "target/target.h"

namespace lockstep::isa {

/// The one that `device` would run. A bundle need not state its size, so `bundle` may reach
/// further.
std::string codeObjectInBundle(std::string_view bundle, const Target* device);

}  // namespace lockstep::isa
