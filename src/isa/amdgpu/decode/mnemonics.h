// What an instruction's name says of it. Nothing outside this folder looks into a name.
#pragma once

#include <cstdint>
#include <string_view>

#include "ir/facts.h"

namespace lockstep::amdgpu {

/// Where a wave goes after an instruction.
enum class Flow : uint8_t {
  Next,
  Branch,             ///< To branchTarget().
  ConditionalBranch,  ///< To branchTarget(), or on.
  Call,               ///< s_call_b64, to branchTarget().
  IndirectCall,       ///< s_swappc_b64
  IndirectJump,       ///< s_setpc_b64
  End,                ///< s_endpgm
  Trap,               ///< s_trap, and whatever may not be executed.
};

enum class Half : uint8_t { Both, Low, High };

/// The instructions that an analysis has to know.
enum class Role : uint8_t {
  Other,
  // On lane masks, or other scalars, of either size.
  Move,
  And,
  Or,
  Xor,
  AndNot,
  AndSaveExec,
  OrSaveExec,
  XorSaveExec,
  AndNotSaveExec,
  AndNotWriteExec,
  NotAndWriteExec,
  Compare,
  CompareToExec,
  // Branches, by what they are taken on.
  IfScc,
  IfNotScc,
  IfNoVcc,
  IfAnyVcc,
  IfNoLane,
  IfAnyLane,
  // The making of addresses.
  GetPc,
  AddWord,
  SubtractWord,
  // Moves.
  VectorMove,
  IndexedMove,
  Swap,
  ReadFirstLane,
  ReadLane,
  WriteLane,
  // The steps of a division.
  DivideScale,
  DivideFmas,
  DivideFixup,
  Reciprocal,
  Multiply,
  FusedMultiplyAdd,
  DotOfHalves,
  DotOfBfloats,
  // Waits and scheduling.
  Wait,
  WaitForLoads,
  WaitForScalars,
  WaitForStores,
  WaitForShared,
  WaitForLoadsAndShared,
  WaitForStoresAndShared,
  WaitForAll,
  WaitForDependencies,
  Delay,
  Clause,
  Nop,
  Barrier,
  InvalidateCache,
  // The wave's state.
  GetRegister,
  SetRegister,
  SetMode,
  SendMessage,
  Trap,
};

struct Traits {
  enum class Access : uint8_t { None, Load, Store, Atomic };

  Role role = Role::Other;
  Flow flow = Flow::Next;
  Access access = Access::None;
  uint16_t bits = 0;          ///< Of a name that ends like _b64.
  Half half = Half::Both;     ///< Of the register that a load or store moves.
  bool twoAddresses = false;  ///< It makes two accesses.
  bool addsLane = false;      ///< Its address comes from the lane's index.
  ir::Facts facts = {};       ///< As far as they do not depend on operands.
};

Traits traitsOf(std::string_view name);

}  // namespace lockstep::amdgpu
