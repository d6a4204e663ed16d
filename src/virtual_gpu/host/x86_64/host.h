#pragma once

/// Builds a function for each SIMD level; the loader picks the host's. What it calls in its loops
/// must be inlined into it. It must not be inline itself: clang then omits templates that it uses.
#define LOCKSTEP_EACH_SIMD_LEVEL \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))

namespace lockstep::host {

/// x86-64, x86-64-v3 and x86-64-v4.
enum SimdLevel : unsigned { kBaseline, kAvx2, kAvx512, kSimdLevels };

/// For each trip of a loop that waits for another thread.
inline void relaxCore() { __builtin_ia32_pause(); }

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

}  // namespace lockstep::host
