// The table that leads from an instruction's name to its meaning. Each family has a file that adds
// its rows.
#pragma once

#include <functional>
#include <string>
#include <unordered_map>

#include "isa/amdgpu/lift/wave.h"

namespace lockstep::amdgpu {

/// For an instruction of Flow::Next. Fails with the reason if it is refused.
void liftInstruction(Wave& wave, const Instruction& instruction);

/// For gfx9's vector instructions, between s_set_gpr_idx_on and s_set_gpr_idx_off.
void liftWithIndexedVgprs(Wave& wave, const Instruction& instruction);

/// Whether an instruction of Flow::ConditionalBranch is taken.
Value branchCondition(Wave& wave, const Instruction& branch);

using Lift = std::function<void(Wave&, const Instruction&)>;
using Table = std::unordered_map<std::string, Lift>;

/// A function that takes the contents of its row, as a Lift.
template <class Function, class... Contents>
Lift withRow(Function function, Contents... contents) {
  return [=](Wave& wave, const Instruction& in) { function(wave, in, contents...); };
}

void addScalarAlu(Table& table);
void addScalarFloat(Table& table);
void addScalarControl(Table& table);
void addVectorAlu(Table& table);
void addVectorPacked(Table& table);
void addLaneAccess(Table& table);
void addRelativeMoves(Table& table);
void addMatrix(Table& table);
void addFusedMatrix(Table& table);
void addScalarMemory(Table& table);
void addVectorMemory(Table& table);
void addDataShare(Table& table);

}  // namespace lockstep::amdgpu
