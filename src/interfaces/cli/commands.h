// Each command returns the exit status, or throws.
#pragma once

#include <csignal>

#include "interfaces/cli/arguments.h"

namespace lockstep::cli {

constexpr int kKernelFaulted = 1;
constexpr int kFoundSomething = 1;
constexpr int kSomethingIsMissing = 1;
constexpr int kUsageOrCompileError = 2;
constexpr int kTimedOut = 124;  ///< As from timeout(1).
constexpr int kInterrupted = 128 + SIGINT;

int build(const Arguments& arguments);
int run(const Arguments& arguments);
/// The same, leaving a program that it builds in `folder`.
int runIn(const std::filesystem::path& folder, const Arguments& arguments);
int check(const Arguments& arguments);
int inspect(const Arguments& arguments);
int profile(const Arguments& arguments);
int doctor(const Arguments& arguments);

}  // namespace lockstep::cli
