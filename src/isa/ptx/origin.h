#pragma once

#include "ir/program.h"
#include "isa/ptx/syntax.h"

namespace lockstep::ptx {

/// The `text` at `place` in `function`, with the source lines that its .loc directive gives it.
ir::Origin originOf(const Syntax& syntax, const Function& function, const Place& place,
                    std::string_view text, std::optional<uint32_t> lineMark);

}  // namespace lockstep::ptx
