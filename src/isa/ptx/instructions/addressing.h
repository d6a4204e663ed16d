// The modifiers that all memory instructions share.
#pragma once

#include "isa/ptx/instruction.h"

namespace lockstep::ptx {

/// Takes a state space, if there is one. Constant memory is global memory that cannot be written.
ir::Space takeSpace(Instruction& in);

/// Takes the memory order and scope into an access.
ir::Access takeOrdering(Instruction& in, std::string_view orders, ir::Order otherwise);
ir::Scope scopeNamed(std::string_view name);

/// Takes hints that only steer caches, and the policy that may be the last operand.
void takeCacheHints(Instruction& in);

/// An access to `count` consecutive elements, aligned as a whole.
ir::Access sized(ir::Access access, ir::Space space, unsigned elementBytes, unsigned count = 1);

}  // namespace lockstep::ptx
