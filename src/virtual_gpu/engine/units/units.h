// The asynchronous units, for both engines.
#pragma once

#include "virtual_gpu/engine/units/observer.h"
#include "virtual_gpu/engine/wave_memory.h"

namespace lockstep::engine {

using UnitRow = std::array<uint32_t, 32>;

/// One wave at an Opcode::Unit.
struct UnitCall {
  const WaveMemory& memory;
  ir::Access access;
  uint64_t details = 0;
  uint32_t origin = 0;
  unsigned wave = 0;
  uint32_t lanes = 0;
  UnitRow* rows = nullptr;  ///< The operands, and then the results.
  UnitObserver* observer = nullptr;
};

/// False once it has reported a fault.
bool serve(const UnitCall& call);

void deliverLateSignals(Cluster& cluster);

}  // namespace lockstep::engine
