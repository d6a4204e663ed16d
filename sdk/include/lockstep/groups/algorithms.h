// Reductions and scans over tiles and coalesced groups.
#pragma once

#include "tiles.h"

namespace cooperative_groups {
namespace __v1 {

// __update applies the same operation to a cuda::atomic or cuda::atomic_ref.
#define __LOCKSTEP_FUNCTOR(name, expression, fetch)                          \
  template <class _T>                                                        \
  struct name {                                                              \
    __LOCKSTEP_DEVICE _T operator()(_T a, _T b) const { return expression; } \
    template <class _Cell>                                                   \
    static __LOCKSTEP_DEVICE _T __update(_Cell& atomic, _T value) {          \
      return atomic.fetch(value);                                            \
    }                                                                        \
  };
// clang-format off
__LOCKSTEP_FUNCTOR(plus, a + b, fetch_add)
__LOCKSTEP_FUNCTOR(less, b < a ? b : a, fetch_min)
__LOCKSTEP_FUNCTOR(greater, a < b ? b : a, fetch_max)
__LOCKSTEP_FUNCTOR(bit_and, a & b, fetch_and)
__LOCKSTEP_FUNCTOR(bit_or, a | b, fetch_or)
__LOCKSTEP_FUNCTOR(bit_xor, a ^ b, fetch_xor)
// clang-format on
#undef __LOCKSTEP_FUNCTOR

}  // namespace __v1
}  // namespace cooperative_groups

namespace __lockstep {

__LOCKSTEP_DEVICE Tile<kWarpSize> thisWarp() {
  return cooperative_groups::tiled_partition<kWarpSize>(cooperative_groups::thread_block());
}

template <class _Group, class _T, class _Combine>
__LOCKSTEP_DEVICE _T inclusiveScan(const LaneGroup<_Group>& lanes, _T value, _Combine combine) {
  const auto& group = static_cast<const _Group&>(lanes);
  for (u32 distance = 1; distance < group.__members().size; distance *= 2) {
    _T earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = combine(earlier, value);
  }
  return value;
}

// The first member gets a value-initialised _T.
template <class _Group, class _T, class _Combine>
__LOCKSTEP_DEVICE _T exclusiveScan(const LaneGroup<_Group>& group, _T value, _Combine combine) {
  _T earlier = static_cast<const _Group&>(group).shfl_up(inclusiveScan(group, value, combine), 1);
  return group.thread_rank() == 0 ? _T{} : earlier;
}

template <u32 _Size, class _T, class _Combine>
__LOCKSTEP_DEVICE _T exclusiveScan(const Tile<_Size, true>& tile, _T value, _Combine combine) {
  u32 warp = tile.thread_rank() / kWarpSize, lane = tile.thread_rank() % kWarpSize;
  _T inWarp = exclusiveScan(thisWarp(), value, combine);
  _T before = tile.__foldWarps(_T(combine(inWarp, value)), kWarpSize - 1, warp, combine);
  return warp == 0 ? inWarp : lane == 0 ? before : _T(combine(before, inWarp));
}

template <u32 _Size, class _T, class _Combine>
__LOCKSTEP_DEVICE _T inclusiveScan(const Tile<_Size, true>& tile, _T value, _Combine combine) {
  _T earlier = exclusiveScan(tile, value, combine);
  return tile.thread_rank() == 0 ? value : _T(combine(earlier, value));
}

template <class _T, class _Combine>
__LOCKSTEP_DEVICE _T reduceGroup(const LaneGroup<cooperative_groups::coalesced_group>& group,
                                 _T value, _Combine combine) {
  return reduceLanes(group.__members().lanes, value, combine);
}

template <u32 _Size, class _T, class _Combine>
__LOCKSTEP_DEVICE _T reduceGroup(const Tile<_Size, false>& tile, _T value, _Combine combine) {
#pragma unroll
  for (u32 bit = _Size / 2; bit > 0; bit /= 2) value = combine(value, tile.shfl_xor(value, bit));
  return value;
}

template <u32 _Size, class _T, class _Combine>
__LOCKSTEP_DEVICE _T reduceGroup(const Tile<_Size, true>& tile, _T value, _Combine combine) {
  return tile.__foldWarps(reduceGroup(thisWarp(), value, combine), 0, _Size / kWarpSize, combine);
}

}  // namespace __lockstep
