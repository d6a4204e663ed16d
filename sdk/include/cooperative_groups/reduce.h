#pragma once

#include "../cooperative_groups.h"
#include "../lockstep/groups/algorithms.h"

namespace cooperative_groups {
namespace __v1 {

template <class _Group, class _T, class _Combine>
__LOCKSTEP_DEVICE auto reduce(const _Group& group, _T value, _Combine combine) {
  return __lockstep::reduceGroup<>(
      group, static_cast<__decay(decltype(combine(value, value)))>(value), combine);
}

template <class _Group, class _Cell, class _T, class _Combine>
__LOCKSTEP_DEVICE void reduce_update_async(const _Group& group, _Cell&& atomic, _T value,
                                           _Combine combine) {
  auto total = reduce(group, value, combine);
  if (group.thread_rank() == 0) _Combine::__update(atomic, total);
}

template <class _Group, class _To, class _T, class _Combine>
__LOCKSTEP_DEVICE void reduce_store_async(const _Group& group, _To* to, _T value,
                                          _Combine combine) {
  auto total = reduce(group, value, combine);
  if (group.thread_rank() == 0) *to = total;
}

template <class _Group, class _Cell, class _T, class _Combine>
__LOCKSTEP_DEVICE void reduce_store_async(const _Group& group, _Cell&& atomic, _T value,
                                          _Combine combine) {
  reduce_store_async(group, &atomic, value, combine);
}

}  // namespace __v1
}  // namespace cooperative_groups
