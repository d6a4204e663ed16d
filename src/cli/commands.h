// Each command returns the exit status, or throws.
#pragma once

#include "cli/arguments.h"

namespace lockstep::cli {

constexpr int kKernelFaulted = 1;
constexpr int kSomethingIsMissing = 1;
constexpr int kUsageOrCompileError = 2;

int build(const Arguments& arguments);
int run(const Arguments& arguments);
int doctor(const Arguments& arguments);

}  // namespace lockstep::cli
