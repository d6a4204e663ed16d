#pragma once

#include "virtual_gpu/interpreter/handlers.h"

namespace lockstep::interpreter {

/// Instructions keep the order of their blocks, so their indices say which lanes go first.
Code decode(const ir::Program& program, const Handlers& handlers, engine::KernelObserver* observer);

}  // namespace lockstep::interpreter
