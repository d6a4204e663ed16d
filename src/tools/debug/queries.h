// What the command may ask about a block that stands still.
#pragma once

#include "tools/debug/protocol.h"
#include "tools/debug/threads.h"

namespace lockstep::debug {

/// `request` has a "do" and a "focus"; the table in queries.cpp says what else, and what comes
/// back. Fails with a message for the user.
Json answerQuery(const Threads& threads, uint64_t launch, const Json& request);

}  // namespace lockstep::debug
