// In HIP the vector types have element-wise operators. As templates, these give way to any that a
// program defines itself.
#pragma once

#include "../vector_functions.h"

#ifdef __cplusplus

#include "../lockstep/device/config.h"

namespace __lockstep {

template <class _Vector>
struct VectorTraits {};

#define __LOCKSTEP_TRAITS(Name, T, count) \
  template <>                             \
  struct VectorTraits<Name> {             \
    using Vector = Name;                  \
    using Element = T;                    \
    static constexpr int kCount = count;  \
  };
#define __LOCKSTEP_FAMILY(name, T) \
  __LOCKSTEP_TRAITS(name##1, T, 1) \
  __LOCKSTEP_TRAITS(name##2, T, 2) \
  __LOCKSTEP_TRAITS(name##3, T, 3) \
  __LOCKSTEP_TRAITS(name##4, T, 4)
__LOCKSTEP_VECTOR_FAMILIES(__LOCKSTEP_FAMILY)
#undef __LOCKSTEP_TRAITS
#undef __LOCKSTEP_FAMILY

template <class _V>
using IfVector = typename VectorTraits<_V>::Vector;
template <class _V>
using ElementOf = typename VectorTraits<_V>::Element;

template <class _V>
struct Elements {
  ElementOf<_V> at[VectorTraits<_V>::kCount];
};

template <class _V>
__LOCKSTEP_HOST_DEVICE _V splat(ElementOf<_V> value) {
  Elements<_V> elements;
  for (auto& element : elements.at) element = value;
  return bitCast<_V>(elements);
}

}  // namespace __lockstep

#define __LOCKSTEP_VECTOR_FUNCTION                      \
  template <class _V, class = __lockstep::IfVector<_V>> \
  __LOCKSTEP_HOST_DEVICE

// clang-format off
#define __LOCKSTEP_OPERATOR(sign)                                                              \
  __LOCKSTEP_VECTOR_FUNCTION _V operator sign(const _V& a, const _V& b) {                      \
    auto left = __lockstep::bitCast<__lockstep::Elements<_V>>(a);                              \
    auto right = __lockstep::bitCast<__lockstep::Elements<_V>>(b);                             \
    for (int i = 0; i < __lockstep::VectorTraits<_V>::kCount; ++i) {                           \
      left.at[i] sign##= right.at[i];                                                          \
    }                                                                                          \
    return __lockstep::bitCast<_V>(left);                                                      \
  }                                                                                            \
  __LOCKSTEP_VECTOR_FUNCTION _V operator sign(const _V& a, __lockstep::ElementOf<_V> b) {      \
    return a sign __lockstep::splat<_V>(b);                                                    \
  }                                                                                            \
  __LOCKSTEP_VECTOR_FUNCTION _V operator sign(__lockstep::ElementOf<_V> a, const _V& b) {      \
    return __lockstep::splat<_V>(a) sign b;                                                    \
  }                                                                                            \
  __LOCKSTEP_VECTOR_FUNCTION _V& operator sign##=(_V& a, const _V& b) { return a = a sign b; } \
  __LOCKSTEP_VECTOR_FUNCTION _V& operator sign##=(_V& a, __lockstep::ElementOf<_V> b) {        \
    return a = a sign b;                                                                       \
  }
__LOCKSTEP_OPERATOR(+)
__LOCKSTEP_OPERATOR(-)
__LOCKSTEP_OPERATOR(*)
__LOCKSTEP_OPERATOR(/)
__LOCKSTEP_OPERATOR(%)
__LOCKSTEP_OPERATOR(&)
__LOCKSTEP_OPERATOR(|)
__LOCKSTEP_OPERATOR(^)
__LOCKSTEP_OPERATOR(<<)
__LOCKSTEP_OPERATOR(>>)
// clang-format on

__LOCKSTEP_VECTOR_FUNCTION _V operator-(const _V& a) { return a * __lockstep::ElementOf<_V>(-1); }
__LOCKSTEP_VECTOR_FUNCTION _V operator~(const _V& a) { return a ^ __lockstep::ElementOf<_V>(-1); }

__LOCKSTEP_VECTOR_FUNCTION bool operator==(const _V& a, const _V& b) {
  auto left = __lockstep::bitCast<__lockstep::Elements<_V>>(a);
  auto right = __lockstep::bitCast<__lockstep::Elements<_V>>(b);
  bool same = true;
  for (int i = 0; i < __lockstep::VectorTraits<_V>::kCount; ++i) same &= left.at[i] == right.at[i];
  return same;
}
__LOCKSTEP_VECTOR_FUNCTION bool operator!=(const _V& a, const _V& b) { return !(a == b); }

#undef __LOCKSTEP_OPERATOR
#undef __LOCKSTEP_VECTOR_FUNCTION

#endif
