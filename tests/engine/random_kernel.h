#pragma once

#include "harness/gpu.h"

namespace lockstep::ir {

/// A kernel whose results are defined: it is race-free, and reads nothing that it has not set. Its
/// arguments are kInputWords of input and `outputWords` zeroed words.
struct RandomKernel {
  static constexpr uint32_t kInputWords = 1024;

  Program program;
  harness::LaunchShape shape;
  uint32_t outputWords = 0;
};

RandomKernel randomKernel(uint32_t seed);

}  // namespace lockstep::ir
