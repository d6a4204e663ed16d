#pragma once

#include <string>

namespace lockstep::jit {

/// The processor that code is generated for.
struct Host {
  std::string cpu;
  std::string features;
  bool hasAvx2 = false;  ///< With FMA and F16C.
  bool hasAvx512 = false;
};

/// This machine, as far as LOCKSTEP_SIMD allows.
Host detectHost();

}  // namespace lockstep::jit
