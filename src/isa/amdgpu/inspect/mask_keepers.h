// Follows a saved lane mask from register to register.
#pragma once

#include <set>

#include "isa/amdgpu/decode/instruction.h"

namespace lockstep::isa {

/// The places that remember the lanes which a branch switched off. Under pressure, and always at
/// -O0, the compiler moves a mask into one lane of a VGPR, and that VGPR to scratch memory.
class MaskKeepers {
 public:
  MaskKeepers() = default;
  explicit MaskKeepers(unsigned sgpr) { add(sgpr); }

  void add(unsigned sgpr) { places_.insert({sgpr, 0}); }
  bool isReadBy(const amdgpu::Instruction& instruction) const;
  void step(const amdgpu::Instruction& instruction);

 private:
  void copy(unsigned from, unsigned to);
  void forget(unsigned first, unsigned count);

  /// An operand code or a slot of scratch memory, with a lane.
  std::set<std::pair<unsigned, unsigned>> places_;
};

}  // namespace lockstep::isa
