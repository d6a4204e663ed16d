// Texture and surface objects.
#pragma once

#include "interfaces/driver/context.h"

namespace lockstep::driver {

void forgetTexturesOf(const Context& context);

}  // namespace lockstep::driver
