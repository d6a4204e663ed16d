#pragma once

#include <string>

namespace lockstep::jit {

/// The processor that code is generated for.
struct Host {
  std::string cpu;
  std::string features;
  bool hasAvx2 = false;  ///< With FMA and F16C.
  bool hasAvx512 = false;
  bool hasSlowDivider = false;  ///< Intel's takes as long over 16 roots as 40 multiplications do.

  /// Of all vector registers together.
  unsigned registerBytes() const { return hasAvx512 ? 32 * 64 : hasAvx2 ? 16 * 32 : 16 * 16; }
};

/// This machine, as far as LOCKSTEP_SIMD allows.
Host detectHost();

}  // namespace lockstep::jit
