#pragma once

#include <cstdint>

/// Builds a function for each SIMD level; the loader picks the host's. What it calls in its loops
/// must be inlined into it. It must not be inline itself: clang then omits templates that it uses.
#define LOCKSTEP_EACH_SIMD_LEVEL \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))

namespace lockstep::host {

/// x86-64, x86-64-v3 and x86-64-v4.
enum SimdLevel : unsigned { kBaseline, kAvx2, kAvx512, kSimdLevels };

/// For each trip of a loop that waits for another thread.
inline void relaxCore() { __builtin_ia32_pause(); }

/// Gives the old contents of 16 aligned bytes.
inline unsigned __int128 compareAndSwap(unsigned __int128* place, unsigned __int128 expected,
                                        unsigned __int128 value) {
  auto low = static_cast<uint64_t>(expected);
  auto high = static_cast<uint64_t>(expected >> 64);
  // The baseline of x86-64 lacks it, so the compiler would call a library.
  asm volatile("lock cmpxchg16b %0"
               : "+m"(*place), "+a"(low), "+d"(high)
               : "b"(static_cast<uint64_t>(value)), "c"(static_cast<uint64_t>(value >> 64))
               : "memory", "cc");
  return static_cast<unsigned __int128>(high) << 64 | low;
}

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
