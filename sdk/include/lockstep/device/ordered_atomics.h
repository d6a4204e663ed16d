// nvcc's __nv_atomic_* functions, which take an order and a scope. Once inlined, both are
// constants.
#pragma once

#include "memory.h"

// The orders have the values of clang's __ATOMIC_RELAXED and its kin.
enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

namespace __lockstep {

__LOCKSTEP_DEVICE int clangScope(int scope) {
  return scope <= __NV_THREAD_SCOPE_BLOCK    ? __MEMORY_SCOPE_WRKGRP
         : scope <= __NV_THREAD_SCOPE_DEVICE ? __MEMORY_SCOPE_DEVICE
                                             : __MEMORY_SCOPE_SYSTEM;
}

// The type of an operand, and the integer that stands for it.
template <class _T>
using Operand = typename Identity<__remove_cv(_T)>::type;
template <class _T>
using BitsOf = typename Piece<sizeof(_T)>::type;

template <class _T>
__LOCKSTEP_DEVICE BitsOf<_T>* asBits(_T* address) {
  static_assert(8 % sizeof(_T) == 0, "lockstep has atomic operations on 1, 2, 4 and 8 bytes");
  return (BitsOf<_T>*)address;
}

}  // namespace __lockstep

#define __LOCKSTEP_ORDER int order, int scope = __NV_THREAD_SCOPE_SYSTEM

#define __LOCKSTEP_ORDERED_UPDATE(name)                                                        \
  template <class _T>                                                                          \
  __LOCKSTEP_DEVICE __lockstep::Operand<_T> __nv_atomic_fetch_##name(                          \
      _T* address, __lockstep::Operand<_T> value, __LOCKSTEP_ORDER) {                          \
    return __scoped_atomic_fetch_##name(address, value, order, __lockstep::clangScope(scope)); \
  }                                                                                            \
  template <class _T>                                                                          \
  __LOCKSTEP_DEVICE void __nv_atomic_##name(_T* address, __lockstep::Operand<_T> value,        \
                                            __LOCKSTEP_ORDER) {                                \
    __nv_atomic_fetch_##name(address, value, order, scope);                                    \
  }
__LOCKSTEP_ORDERED_UPDATE(add)
__LOCKSTEP_ORDERED_UPDATE(sub)
__LOCKSTEP_ORDERED_UPDATE(min)
__LOCKSTEP_ORDERED_UPDATE(max)
__LOCKSTEP_ORDERED_UPDATE(and)
__LOCKSTEP_ORDERED_UPDATE(or)
__LOCKSTEP_ORDERED_UPDATE(xor)
#undef __LOCKSTEP_ORDERED_UPDATE

template <class _T>
__LOCKSTEP_DEVICE __lockstep::Operand<_T> __nv_atomic_load_n(_T* address, __LOCKSTEP_ORDER) {
  using namespace __lockstep;
  return bitCast<Operand<_T>>(__scoped_atomic_load_n(asBits(address), order, clangScope(scope)));
}

template <class _T>
__LOCKSTEP_DEVICE void __nv_atomic_store_n(_T* address, __lockstep::Operand<_T> value,
                                           __LOCKSTEP_ORDER) {
  using namespace __lockstep;
  __scoped_atomic_store_n(asBits(address), bitCast<BitsOf<_T>>(value), order, clangScope(scope));
}

template <class _T>
__LOCKSTEP_DEVICE __lockstep::Operand<_T> __nv_atomic_exchange_n(_T* address,
                                                                 __lockstep::Operand<_T> value,
                                                                 __LOCKSTEP_ORDER) {
  using namespace __lockstep;
  return bitCast<Operand<_T>>(__scoped_atomic_exchange_n(
      asBits(address), bitCast<BitsOf<_T>>(value), order, clangScope(scope)));
}

// As with nvcc, it never fails without cause.
template <class _T>
__LOCKSTEP_DEVICE bool __nv_atomic_compare_exchange_n(_T* address,
                                                      __lockstep::Operand<_T>* expected,
                                                      __lockstep::Operand<_T> value, bool /*weak*/,
                                                      int successOrder, __LOCKSTEP_ORDER) {
  using namespace __lockstep;
  auto found = bitCast<BitsOf<_T>>(*expected);
  const bool swapped =
      __scoped_atomic_compare_exchange_n(asBits(address), &found, bitCast<BitsOf<_T>>(value), false,
                                         successOrder, order, clangScope(scope));
  if (!swapped) *expected = bitCast<Operand<_T>>(found);
  return swapped;
}

// The same four, with their values passed by address.
template <class _T>
__LOCKSTEP_DEVICE void __nv_atomic_load(_T* address, __lockstep::Operand<_T>* result,
                                        __LOCKSTEP_ORDER) {
  *result = __nv_atomic_load_n(address, order, scope);
}

template <class _T>
__LOCKSTEP_DEVICE void __nv_atomic_store(_T* address, const __lockstep::Operand<_T>* value,
                                         __LOCKSTEP_ORDER) {
  __nv_atomic_store_n(address, *value, order, scope);
}

template <class _T>
__LOCKSTEP_DEVICE void __nv_atomic_exchange(_T* address, const __lockstep::Operand<_T>* value,
                                            __lockstep::Operand<_T>* result, __LOCKSTEP_ORDER) {
  *result = __nv_atomic_exchange_n(address, *value, order, scope);
}

template <class _T>
__LOCKSTEP_DEVICE bool __nv_atomic_compare_exchange(_T* address, __lockstep::Operand<_T>* expected,
                                                    const __lockstep::Operand<_T>* value, bool weak,
                                                    int successOrder, __LOCKSTEP_ORDER) {
  return __nv_atomic_compare_exchange_n(address, expected, *value, weak, successOrder, order,
                                        scope);
}

__LOCKSTEP_DEVICE void __nv_atomic_thread_fence(__LOCKSTEP_ORDER) {
  __scoped_atomic_thread_fence(order, __lockstep::clangScope(scope));
}

#undef __LOCKSTEP_ORDER
