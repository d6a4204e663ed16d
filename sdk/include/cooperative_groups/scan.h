#pragma once

#include "../cooperative_groups.h"
#include "../lockstep/groups/algorithms.h"

namespace cooperative_groups {
namespace __v1 {

template <class _Group, class _T, class _Combine = plus<_T>>
__LOCKSTEP_DEVICE _T inclusive_scan(const _Group& group, _T value, _Combine combine = {}) {
  return __lockstep::inclusiveScan(group, value, combine);
}

template <class _Group, class _T, class _Combine = plus<_T>>
__LOCKSTEP_DEVICE _T exclusive_scan(const _Group& group, _T value, _Combine combine = {}) {
  return __lockstep::exclusiveScan(group, value, combine);
}

// These start from an atomic's value, and leave the group's total in it.
template <class _Group, class _Cell, class _T, class _Combine = plus<_T>>
__LOCKSTEP_DEVICE _T exclusive_scan_update(const _Group& group, _Cell&& atomic, _T value,
                                           _Combine combine = {}) {
  _T earlier = exclusive_scan(group, value, combine), start{};
  bool isFirst = group.thread_rank() == 0;
  if (group.thread_rank() == group.size() - 1) {
    start = _Combine::__update(atomic, isFirst ? value : combine(earlier, value));
  }
  start = group.shfl(start, group.size() - 1);
  return isFirst ? start : combine(start, earlier);
}

template <class _Group, class _Cell, class _T, class _Combine = plus<_T>>
__LOCKSTEP_DEVICE _T inclusive_scan_update(const _Group& group, _Cell&& atomic, _T value,
                                           _Combine combine = {}) {
  return combine(exclusive_scan_update(group, atomic, value, combine), value);
}

}  // namespace __v1
}  // namespace cooperative_groups
