// Each command returns the exit status, or throws.
#pragma once

#include <csignal>

#include "interfaces/cli/arguments.h"
#include "virtual_gpu/settings/settings.h"

namespace lockstep::cli {

constexpr int kKernelFaulted = 1;
constexpr int kFoundSomething = 1;
constexpr int kSomethingIsMissing = 1;
constexpr int kUsageOrCompileError = 2;
constexpr int kTimedOut = 124;  ///< As from timeout(1).
constexpr int kInterrupted = 128 + SIGINT;

int build(const Arguments& arguments);
int run(const Arguments& arguments);
/// The environment's, but for what the arguments choose.
device::Settings settingsOf(const Arguments& arguments);
/// The same as run(), leaving a program that it builds in `folder`.
int runIn(const std::filesystem::path& folder, const Arguments& arguments,
          const device::Settings& settings);
int check(const Arguments& arguments);
int debugKernels(const Arguments& arguments);
int inspect(const Arguments& arguments);
int profile(const Arguments& arguments);
int doctor(const Arguments& arguments);

}  // namespace lockstep::cli
