#pragma once

#include "virtual_gpu/device/context.h"

namespace lockstep::device {

/// A command that is complete once `holds` says so, or the context has failed. Each turn is one
/// look, so the work that it waits for gets its turns too. The scheduler is locked during a look.
std::unique_ptr<Command> makePoll(const Context& context, std::function<bool()> holds);

}  // namespace lockstep::device
