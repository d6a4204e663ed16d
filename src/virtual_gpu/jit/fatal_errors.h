#pragma once

#include <functional>

namespace lockstep::jit {

/// Runs `work`, and throws Declined where LLVM would end the process because it cannot go on. What
/// `work` had allocated by then is lost, and the objects that it changed must not be used again.
void declineOnFatalError(const std::function<void()>& work);

}  // namespace lockstep::jit
