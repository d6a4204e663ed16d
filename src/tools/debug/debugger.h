// `debug`: the part that lives in the subject, and watches its virtual GPU.
#pragma once

#include <filesystem>

#include "tools/check/checker.h"

namespace lockstep::debug {

/// The command listens in `folder`. With `checks`, there is a checker too.
std::unique_ptr<engine::DeviceObserver> makeDebugger(const std::filesystem::path& folder,
                                                     std::optional<check::CheckerOptions> checks);

}  // namespace lockstep::debug
