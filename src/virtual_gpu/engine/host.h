// What both engines need to know about the host processor.
#pragma once

#include <cstdint>

namespace lockstep::engine {

/// The levels x86-64, x86-64-v3 and x86-64-v4.
enum class SimdLevel : uint8_t { Baseline, Avx2, Avx512 };

/// The best that the processor has, unless LOCKSTEP_SIMD names a lower one.
SimdLevel hostSimdLevel();

/// While it lives, this thread rounds to nearest, keeps denormals and masks float exceptions,
/// whatever the program around us has chosen.
class DefaultFloatMode {
 public:
  DefaultFloatMode() : saved_(__builtin_ia32_stmxcsr()) {
    if (differs()) __builtin_ia32_ldmxcsr(kDefault);
  }
  ~DefaultFloatMode() {
    if (__builtin_ia32_stmxcsr() != saved_) __builtin_ia32_ldmxcsr(saved_);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
  static constexpr unsigned kDefault = 0x1f80;
  static constexpr unsigned kExceptionFlags = 0x3f;

  bool differs() const { return (saved_ & ~kExceptionFlags) != kDefault; }

  unsigned saved_;
};

}  // namespace lockstep::engine
