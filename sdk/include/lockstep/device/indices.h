// threadIdx, blockIdx, blockDim, gridDim and warpSize.
#pragma once

#include "../../vector_types.h"
#include "target.h"

namespace __lockstep {

// x, y and z are properties: each use reads a register.
template <u32 (*_Read)(int axis)>
struct BuiltInIndex {
  __declspec(property(get = readX)) unsigned x;
  __declspec(property(get = readY)) unsigned y;
  __declspec(property(get = readZ)) unsigned z;

  static __LOCKSTEP_DEVICE unsigned readX() { return _Read(0); }
  static __LOCKSTEP_DEVICE unsigned readY() { return _Read(1); }
  static __LOCKSTEP_DEVICE unsigned readZ() { return _Read(2); }

  __LOCKSTEP_DEVICE operator uint3() const { return {readX(), readY(), readZ()}; }
  __LOCKSTEP_DEVICE operator dim3() const { return {readX(), readY(), readZ()}; }
};

}  // namespace __lockstep

constexpr __lockstep::BuiltInIndex<__lockstep::threadIndex> threadIdx{};
constexpr __lockstep::BuiltInIndex<__lockstep::blockIndex> blockIdx{};
constexpr __lockstep::BuiltInIndex<__lockstep::blockSize> blockDim{};
constexpr __lockstep::BuiltInIndex<__lockstep::gridSize> gridDim{};
constexpr int warpSize = __lockstep::kWarpSize;
