// What a unit tells a tool while it serves a request that the tool watches. The calls follow that
// operation's `before`, and each comes before its effect.
#pragma once

#include "virtual_gpu/engine/cluster.h"

namespace lockstep::engine {

struct UnitPlace {
  enum class Memory : uint8_t { Global, Shared, Tensor };

  Memory memory = Memory::Global;
  BlockState* block = nullptr;  ///< Unless it is global.
  uint64_t address = 0;         ///< Else an offset into that block's bytes.

  UnitPlace operator+(uint64_t bytes) const { return {memory, block, address + bytes}; }
};

class UnitObserver {
 public:
  enum class Use : uint8_t {
    Read,
    Write,
    Update,      ///< Atomically.
    Accumulate,  ///< It reads and writes.
    Describe,    ///< It is read as a tensor map.
    Allocate,
  };

  virtual ~UnitObserver() = default;

  /// The accesses that follow are for this lane, and `barrier`, if any, counts their bytes.
  virtual void starts(unsigned /*lane*/, const UnitPlace* /*barrier*/) {}
  virtual void uses(const UnitPlace& /*place*/, uint32_t /*bytes*/, Use /*use*/) {}
  /// Follows the uses of the two.
  virtual void copies(const UnitPlace& /*from*/, const UnitPlace& /*to*/, uint32_t /*bytes*/) {}
  virtual void multiplies(uint64_t /*flops*/) {}

  virtual void signals(const UnitPlace& /*barrier*/, unsigned /*lane*/, bool /*isLate*/) {}
  /// That signal arrives: at once, or after all the late ones before it, outside any request.
  virtual void counts(const UnitPlace& /*barrier*/, bool /*isLate*/, bool /*endsPhase*/) {}
  /// For the cluster's barrier, `barrier` is null.
  virtual void tests(const UnitPlace* /*barrier*/, uint32_t /*lanes*/, bool /*passes*/) {}
  virtual void clusterBarrierCompletes() {}
};

}  // namespace lockstep::engine
