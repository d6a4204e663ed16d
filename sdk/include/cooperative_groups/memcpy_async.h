// Copies that a group shares. Each thread finishes its part at once, so waiting is a barrier.
#pragma once

#include "../cooperative_groups.h"

namespace __lockstep {

template <class _Unit, class _Group>
__LOCKSTEP_DEVICE void copyTogether(const _Group& group, void* to, const void* from, size_t bytes) {
  typedef _Unit __attribute__((may_alias)) Aliasing;
  for (size_t i = group.thread_rank(); i < bytes / sizeof(_Unit); i += group.size()) {
    static_cast<Aliasing*>(to)[i] = static_cast<const Aliasing*>(from)[i];
  }
}

}  // namespace __lockstep

namespace cooperative_groups {
namespace __v1 {

template <class _Group, class _T, class _Bytes>
__LOCKSTEP_DEVICE void memcpy_async(const _Group& group, _T* to, const _T* from,
                                    const _Bytes& bytes) {
  if ((size_t(to) | size_t(from) | size_t(bytes)) % 4 == 0) {
    __lockstep::copyTogether<unsigned>(group, to, from, bytes);
  } else {
    __lockstep::copyTogether<char>(group, to, from, bytes);
  }
}

// Copies as many elements as both sides have.
template <class _Group, class _T, class _ToCount, class _FromCount>
__LOCKSTEP_DEVICE auto memcpy_async(const _Group& group, _T* to, const _ToCount& toCount,
                                    const _T* from, const _FromCount& fromCount)
    -> decltype(void(size_t(fromCount))) {
  __v1::memcpy_async(group, to, from, sizeof(_T) * min(size_t(toCount), size_t(fromCount)));
}

template <class _Group>
__LOCKSTEP_DEVICE void wait(const _Group& group) {
  group.sync();
}

template <unsigned _Pending, class _Group>
__LOCKSTEP_DEVICE void wait_prior(const _Group& group) {
  group.sync();
}

}  // namespace __v1
}  // namespace cooperative_groups
