// Where loads complete after their instruction, as in RDNA3, a wave must wait for a counter before
// it touches their registers. Engines complete every instruction at once; these facts let a
// checker tell whether the waits are enough.
#pragma once

#include <cstdint>
#include <vector>

namespace lockstep::ir {

/// What an instruction leaves outstanding.
enum class Pending : uint8_t {
  Nothing,
  VectorLoad,   ///< In order, on the vector counter.
  Shared,       ///< In order, on the scalar counter.
  GlobalShare,  ///< Likewise, but not in order with Shared.
  GenericLoad,  ///< Both a VectorLoad and Shared.
  Unordered,    ///< On the scalar counter, and only known to be complete when that is zero.
};

struct RegisterUse {
  static constexpr uint16_t kFirstVector = 256;
  static constexpr uint16_t kCount = 512;

  uint16_t index = 0;
  uint8_t halves = 3;  ///< Bit 0 for its low 16 bits, bit 1 for its high ones.
  bool written = false;
};

struct Counting {
  static constexpr uint8_t kNoWait = 0xff;

  Pending pending = Pending::Nothing;
  /// The instruction waits until the counters are no higher than these.
  uint8_t vectorWait = kNoWait;
  uint8_t scalarWait = kNoWait;
  std::vector<RegisterUse> registers;
};

}  // namespace lockstep::ir
