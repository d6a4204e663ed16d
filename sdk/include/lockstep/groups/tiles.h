// Tiles whose size is known at compile time: within a warp, or of several warps.
#pragma once

#include "coalesced.h"

namespace __lockstep {

constexpr u32 kMaxBlockSize = 1024;

__LOCKSTEP_DEVICE Membership tileOf(u32 size, u32 parentRank, u32 parentSize) {
  u32 width = min(size, u32(kWarpSize));
  LaneMask lanes = kAllLanes >> (kWarpSize - width) << (rankInBlock() % kWarpSize & -width);
  return {size > width ? Membership::kWarps : Membership::kLanes,
          rankInBlock() % size,
          size,
          lanes,
          parentRank / size,
          (parentSize + size - 1) / size,
          nullptr};
}

template <u32 _Size, bool _SeveralWarps = (_Size > kWarpSize)>
class Tile : public LaneGroup<Tile<_Size>> {
 public:
  template <class _Parent>
  __LOCKSTEP_DEVICE Tile(const _Parent&, Membership members) : LaneGroup<Tile>(members) {}

  __LOCKSTEP_DEVICE operator cooperative_groups::coalesced_group() const {
    const Membership& members = this->members_;
    return cooperative_groups::coalesced_group(members.lanes, members.metaRank, members.metaSize);
  }

#define __LOCKSTEP_TILE_SHUFFLE(name, word)                            \
  template <class _T>                                                  \
  __LOCKSTEP_DEVICE _T name(_T value, unsigned operand) const {        \
    return shuffle<word>(this->members_.lanes, value, operand, _Size); \
  }
  __LOCKSTEP_TILE_SHUFFLE(shfl, shuffleIndex)
  __LOCKSTEP_TILE_SHUFFLE(shfl_up, shuffleUp)
  __LOCKSTEP_TILE_SHUFFLE(shfl_down, shuffleDown)
  __LOCKSTEP_TILE_SHUFFLE(shfl_xor, shuffleXor)
#undef __LOCKSTEP_TILE_SHUFFLE

  static __LOCKSTEP_DEVICE LaneMask __byRank(LaneMask lanes, LaneMask bits) {
    return bits >> lowestLane(lanes);
  }
};

// Its warps meet at a counter, and pass values, in shared memory.
template <u32 _Size>
class Tile<_Size, true> : public cooperative_groups::thread_group {
 public:
  template <class _Parent>
  __LOCKSTEP_DEVICE Tile(const _Parent& parent, Membership members) : thread_group(members) {
    members_.counter = counters() + rankInBlock() / _Size;
    parent.sync();  // An earlier tile of this size may still be using the counter.
    if (thread_rank() == 0) *members_.counter = 0;
    parent.sync();
  }

  __LOCKSTEP_DEVICE unsigned thread_rank() const { return members_.rank; }
  __LOCKSTEP_DEVICE unsigned meta_group_rank() const { return members_.metaRank; }
  __LOCKSTEP_DEVICE unsigned meta_group_size() const { return members_.metaSize; }
  __LOCKSTEP_DEVICE void sync() const { syncWarps(members_.counter, thread_rank(), _Size); }

  // Every member must name the same rank.
  template <class _T>
  __LOCKSTEP_DEVICE _T shfl(_T value, unsigned rank) const {
    u32 source = rank % _Size;
    return __foldWarps(value, source % kWarpSize, source / kWarpSize + 1,
                       [](_T, _T last) { return last; });
  }
  __LOCKSTEP_DEVICE int any(int predicate) const {
    return __foldWarps(__any_sync(kAllLanes, predicate), 0, _Size / kWarpSize,
                       [](int a, int b) { return a | b; });
  }
  __LOCKSTEP_DEVICE int all(int predicate) const { return !any(!predicate); }

  // Combines the values that one lane holds in each of the first warps, of which there is at least
  // one.
  template <class _T, class _Combine>
  __LOCKSTEP_DEVICE _T __foldWarps(_T value, u32 lane, u32 warps, _Combine combine) const {
    _T* slots = exchange<_T>() + (rankInBlock() - thread_rank()) / kWarpSize;
    if (thread_rank() % kWarpSize == lane) slots[thread_rank() / kWarpSize] = value;
    sync();
    _T total = slots[0];
    for (u32 warp = 1; warp < warps; ++warp) total = combine(total, slots[warp]);
    sync();
    return total;
  }

 private:
  static __LOCKSTEP_DEVICE u32* counters() {
    __shared__ u32 storage[kMaxBlockSize / _Size];
    return storage;
  }
  template <class _T>
  static __LOCKSTEP_DEVICE _T* exchange() {
    alignas(_T) __shared__ char storage[kMaxBlockSize / kWarpSize * sizeof(_T)];
    return reinterpret_cast<_T*>(storage);
  }
};

}  // namespace __lockstep

namespace cooperative_groups {
namespace __v1 {

template <unsigned _Size, class _Parent = void>
class thread_block_tile;

template <unsigned _Size>
class thread_block_tile<_Size, void> : public __lockstep::Tile<_Size> {
  static_assert(_Size > 0 && _Size <= __lockstep::kMaxBlockSize && (_Size & (_Size - 1)) == 0,
                "a tile's size must be a power of two, up to 1024");

 public:
  using __lockstep::Tile<_Size>::Tile;

  static __host__ __LOCKSTEP_DEVICE constexpr unsigned num_threads() { return _Size; }
  static __host__ __LOCKSTEP_DEVICE constexpr unsigned size() { return _Size; }
};

template <unsigned _Size, class _Parent>
class thread_block_tile : public thread_block_tile<_Size, void> {
 public:
  using thread_block_tile<_Size, void>::thread_block_tile;
};

template <unsigned _Size, class _Parent>
__LOCKSTEP_DEVICE thread_block_tile<_Size, _Parent> tiled_partition(const _Parent& parent) {
  static_assert(!__is_base_of(coalesced_group, _Parent),
                "partition a coalesced group with tiled_partition(group, size)");
  return {parent, __lockstep::tileOf(_Size, parent.thread_rank(), parent.size())};
}

__LOCKSTEP_DEVICE thread_block_tile<1> this_thread() { return tiled_partition<1>(thread_block()); }

}  // namespace __v1

namespace experimental {
using __v1::block_tile_memory;
using __v1::this_thread_block;
using __v1::tiled_partition;
}  // namespace experimental
}  // namespace cooperative_groups
