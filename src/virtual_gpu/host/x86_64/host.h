#pragma once

#include <ucontext.h>
#include <cstdint>
#include <cstring>

/// Builds a function for each SIMD level; the loader picks the host's. What it calls in its loops
/// must be inlined into it. It must not be inline itself: clang then omits templates that it uses.
#define LOCKSTEP_EACH_SIMD_LEVEL \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))

namespace lockstep::host {

/// x86-64, x86-64-v3 and x86-64-v4.
enum SimdLevel : unsigned { kBaseline, kAvx2, kAvx512, kSimdLevels };

/// For each trip of a loop that waits for another thread.
inline void relaxCore() { __builtin_ia32_pause(); }

// For the context that a handler of SIGSEGV is given.

inline bool faultWrites(const void* context) {
  return (static_cast<const ucontext_t*>(context)->uc_mcontext.gregs[REG_ERR] & 2) != 0;
}

inline const void* faultingInstruction(const void* context) {
  return reinterpret_cast<const void*>(
      static_cast<const ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP]);
}

enum class ResultUse : uint8_t { Used, Returned, Dropped };

/// What the code at a return address does with an int that the call gives it. A result that is used
/// only after other work counts as dropped.
inline ResultUse useOfResult(const uint8_t* code) {
  for (int steps = 0; steps < 12; ++steps) {
    const bool hasPrefix = (code[0] & 0xf0) == 0x40;
    const bool namesHighRegister = hasPrefix && (code[0] & 4) != 0;
    const uint8_t* at = code + (hasPrefix ? 1 : 0);
    const bool fromEax = !namesHighRegister && (at[1] & 0x38) == 0;
    const bool onEax = !(hasPrefix && (code[0] & 1) != 0) && (at[1] & 0xc7) == 0xc0;
    if (at[0] == 0x3d ||
        ((at[0] == 0x89 || at[0] == 0x85 || at[0] == 0x39 || at[0] == 0x09) && fromEax) ||
        ((at[0] == 0x83 || at[0] == 0x8b || at[0] == 0x63) && onEax))
      return ResultUse::Used;  // cmp, test, or, mov
    if (at[0] == 0xc3) return ResultUse::Returned;
    if (at[0] == 0xeb) {  // jmp
      code = at + 2 + static_cast<int8_t>(at[1]);
    } else if (at[0] == 0xe9) {
      int32_t distance = 0;
      std::memcpy(&distance, at + 1, sizeof distance);
      code = at + 5 + distance;
    } else if ((at[0] == 0x83 || at[0] == 0x81) && at[1] == 0xc4) {  // add rsp
      code = at + (at[0] == 0x83 ? 3 : 6);
    } else if ((at[0] >= 0x58 && at[0] <= 0x5f) || at[0] == 0xc9 ||
               at[0] == 0x90) {  // pop, leave, nop
      code = at + 1;
    } else {
      break;
    }
  }
  return ResultUse::Dropped;
}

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
