// What asynchronous units do for a thread is an access that lasts until a wait says otherwise.
#pragma once

#include <array>
#include <cstdint>

#include "tools/check/races/clock.h"

namespace lockstep::check {

/// A point in the life of a party that stands for some asynchronous work.
struct Completion {
  /// What `index` counts.
  enum class Kind : uint8_t {
    None,
    Barrier,         ///< Eight bytes of shared memory. Its time counts late signals.
    Phases,          ///< The same, with a time that counts phases.
    BulkReads,       ///< Threads.
    GroupProducts,   ///< Groups of four waves.
    ColumnLoads,     ///< Waves.
    ColumnStores,    ///< Waves.
    ColumnProducts,  ///< Threads.
  };

  uint32_t block = 0;
  uint32_t time = 0;  ///< Of a Barrier, the lowest bit is the parity when the work started.
  uint16_t index = 0;
  Kind kind = Kind::None;

  uint64_t party() const { return partyOf(block, static_cast<unsigned>(kind) << 16 | index); }
  Clock clock() const { return {party(), time}; }
};

struct UnitWork {
  Completion end;
  uint16_t place = 0;
  uint16_t thread : 10 = 0;
  uint16_t rank : 5 = 0;
  bool isAtomic : 1 = false;

  explicit operator bool() const { return end.kind != Completion::Kind::None; }
};

/// The latest work on the smallest piece of memory that units tell apart.
struct WorkCell {
  static constexpr unsigned kSharedBytes = 16;
  static constexpr unsigned kTensorBytes = 64;

  UnitWork write;
  std::array<UnitWork, 4> reads;  ///< Those in use come first.
};

}  // namespace lockstep::check
