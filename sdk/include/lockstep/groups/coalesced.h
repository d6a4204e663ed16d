// Groups of any lanes of one warp, and the partitions that make them.
#pragma once

#include "thread_group.h"

namespace __lockstep {

__LOCKSTEP_DEVICE LaneMask lanesBelow(u32 lane) { return (LaneMask(1) << lane) - 1; }

// The lane of the member with this rank, by binary search.
__LOCKSTEP_DEVICE int laneOfRank(LaneMask lanes, int rank) {
  int lane = 0;
#pragma unroll
  for (int step = kWarpSize / 2; step > 0; step /= 2) {
    if (countLanes(lanes & lanesBelow(lane + step)) <= rank) lane += step;
  }
  return lane;
}

// Turns one bit for each lane into one for each rank.
__LOCKSTEP_DEVICE LaneMask byRank(LaneMask lanes, LaneMask bits) {
  if (lanes == kAllLanes) return bits;
  LaneMask packed = 0;
  for (; bits; bits &= bits - 1) {
    packed |= LaneMask(1) << countLanes(lanes & lanesBelow(lowestLane(bits)));
  }
  return packed;
}

// What coalesced groups and tiles within a warp have in common. _Self supplies __byRank.
template <class _Self>
class LaneGroup : public cooperative_groups::thread_group {
 public:
  using thread_group::thread_group;

  __LOCKSTEP_DEVICE unsigned thread_rank() const { return members_.rank; }
  __LOCKSTEP_DEVICE unsigned meta_group_rank() const { return members_.metaRank; }
  __LOCKSTEP_DEVICE unsigned meta_group_size() const { return members_.metaSize; }
  __LOCKSTEP_DEVICE void sync() const { __syncwarp(members_.lanes); }
  __LOCKSTEP_DEVICE int any(int predicate) const { return __any_sync(members_.lanes, predicate); }
  __LOCKSTEP_DEVICE int all(int predicate) const { return __all_sync(members_.lanes, predicate); }
  __LOCKSTEP_DEVICE LaneMask ballot(int predicate) const {
    return ranks(__ballot_sync(members_.lanes, predicate));
  }
  template <class _T>
  __LOCKSTEP_DEVICE LaneMask match_any(_T value) const {
    return ranks(__match_any_sync(members_.lanes, value));
  }
  template <class _T>
  __LOCKSTEP_DEVICE LaneMask match_all(_T value, int& same) const {
    return ranks(__match_all_sync(members_.lanes, value, &same));
  }

 private:
  __LOCKSTEP_DEVICE LaneMask ranks(LaneMask bits) const {
    return _Self::__byRank(members_.lanes, bits & members_.lanes);
  }
};

}  // namespace __lockstep

namespace cooperative_groups {
namespace __v1 {

class coalesced_group : public __lockstep::LaneGroup<coalesced_group> {
  using LaneMask = __lockstep::LaneMask;

 public:
  explicit __LOCKSTEP_DEVICE coalesced_group(LaneMask lanes, unsigned metaRank = 0,
                                             unsigned metaSize = 1)
      : LaneGroup({__lockstep::Membership::kLanes,
                   unsigned(__lockstep::countLanes(
                       lanes & __lockstep::lanesBelow(__lockstep::laneIndex()))),
                   unsigned(__lockstep::countLanes(lanes)), lanes, metaRank, metaSize, nullptr}) {}

  __LOCKSTEP_DEVICE unsigned num_threads() const { return members_.size; }
  __LOCKSTEP_DEVICE unsigned size() const { return members_.size; }

  template <class _T>
  __LOCKSTEP_DEVICE _T shfl(_T value, unsigned rank) const {
    int lane = __lockstep::laneOfRank(members_.lanes, rank < size() ? rank : rank % size());
    return __lockstep::shuffle<__lockstep::shuffleIndex>(members_.lanes, value, lane);
  }
  template <class _T>
  __LOCKSTEP_DEVICE _T shfl_up(_T value, unsigned delta) const {
    return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
  }
  template <class _T>
  __LOCKSTEP_DEVICE _T shfl_down(_T value, unsigned delta) const {
    return shfl(value, thread_rank() + (delta < size() - thread_rank() ? delta : 0));
  }

  static __LOCKSTEP_DEVICE LaneMask __byRank(LaneMask lanes, LaneMask bits) {
    return __lockstep::byRank(lanes, bits);
  }
};

__LOCKSTEP_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

template <class _Group, class _Label>
__LOCKSTEP_DEVICE coalesced_group labeled_partition(const __lockstep::LaneGroup<_Group>& parent,
                                                    _Label label) {
  using namespace __lockstep;
  LaneMask all = parent.__members().lanes, mine = __match_any_sync(all, u64(label));
  LaneMask leaders = __ballot_sync(all, u32(lowestLane(mine)) == laneIndex());
  return coalesced_group(mine, countLanes(leaders & lanesBelow(lowestLane(mine))),
                         countLanes(leaders));
}

template <class _Group>
__LOCKSTEP_DEVICE coalesced_group binary_partition(const __lockstep::LaneGroup<_Group>& parent,
                                                   bool predicate) {
  __lockstep::LaneMask all = parent.__members().lanes, set = __ballot_sync(all, predicate);
  bool split = set != 0 && set != all;
  return coalesced_group(predicate ? set : all & ~set, split && predicate, 1 + split);
}

// Tiles whose size, a power of two up to a warp, is only known at run time.
__LOCKSTEP_DEVICE coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  using namespace __lockstep;
  if (size == 0 || size > kWarpSize || (size & (size - 1)) != 0) {
    __assert_fail("the tile size is a power of two, up to a warp", "cooperative_groups.h", __LINE__,
                  "tiled_partition");
  }
  const Membership& whole = parent.__members();
  u32 first = whole.rank % kWarpSize & -size;
  u32 count = min(u64(size), whole.size - (whole.rank & -u64(size)));
  LaneMask upToLast = kAllLanes >> (kWarpSize - 1 - laneOfRank(whole.lanes, first + count - 1));
  return coalesced_group(whole.lanes & upToLast & ~lanesBelow(laneOfRank(whole.lanes, first)),
                         whole.rank / size, (whole.size + size - 1) / size);
}

}  // namespace __v1
}  // namespace cooperative_groups
