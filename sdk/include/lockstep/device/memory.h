// Address space conversions, and loads and stores with cache hints.
#pragma once

#include "target.h"

// LLVM numbers these address spaces alike on both targets.
#define __LOCKSTEP_ADDRESS_SPACE(name, number)                                         \
  __LOCKSTEP_DEVICE __SIZE_TYPE__ __cvta_generic_to_##name(const void* pointer) {      \
    return (__SIZE_TYPE__)(const void __attribute__((address_space(number)))*)pointer; \
  }                                                                                    \
  __LOCKSTEP_DEVICE void* __cvta_##name##_to_generic(__SIZE_TYPE__ address) {          \
    return (void*)(void __attribute__((address_space(number)))*)address;               \
  }
__LOCKSTEP_ADDRESS_SPACE(global, 1)
__LOCKSTEP_ADDRESS_SPACE(shared, 3)
__LOCKSTEP_ADDRESS_SPACE(constant, 4)
__LOCKSTEP_ADDRESS_SPACE(local, 5)
#undef __LOCKSTEP_ADDRESS_SPACE

// An access property is only a hint for the cache.
__LOCKSTEP_DEVICE void* __nv_associate_access_property(const void* pointer, unsigned long long) {
  return const_cast<void*>(pointer);
}

__LOCKSTEP_DEVICE unsigned __nvvm_get_smem_pointer(void* pointer) {
  return __cvta_generic_to_shared(pointer);
}

namespace __lockstep {

using u32x4 = u32 __attribute__((ext_vector_type(4)));

// A value moves in the widest pieces that its alignment allows.
template <size_t _Alignment>
struct Piece : Identity<u32x4> {};
template <>
struct Piece<1> : Identity<u8> {};
template <>
struct Piece<2> : Identity<u16> {};
template <>
struct Piece<4> : Identity<u32> {};
template <>
struct Piece<8> : Identity<u64> {};

template <class _T>
struct Pieces {
  using Type = typename Piece<alignof(_T)>::type;
  static constexpr int kCount = sizeof(_T) / sizeof(Type);
  Type values[kCount];
};

template <class _Hint, class _T>
__LOCKSTEP_DEVICE _T hintedLoad(const _T* address) {
  Pieces<_T> pieces;
  auto* from = reinterpret_cast<const typename Pieces<_T>::Type*>(address);
#pragma unroll
  for (int i = 0; i < Pieces<_T>::kCount; ++i) pieces.values[i] = _Hint::load(from + i);
  return bitCast<_T>(pieces);
}

template <class _Hint, class _T>
__LOCKSTEP_DEVICE void hintedStore(_T* address, const _T& value) {
  auto pieces = bitCast<Pieces<_T>>(value);
  auto* to = reinterpret_cast<typename Pieces<_T>::Type*>(address);
#pragma unroll
  for (int i = 0; i < Pieces<_T>::kCount; ++i) _Hint::store(to + i, pieces.values[i]);
}

#ifdef __LOCKSTEP_AMDGCN__

// The pieces alias values of every type.
#define __LOCKSTEP_HINT(Name, qualifier, loadExpression, storeStatement) \
  struct Name {                                                          \
    template <class _T>                                                  \
    static __LOCKSTEP_DEVICE _T load(const _T* address) {                \
      typedef _T __attribute__((may_alias)) Aliasing;                    \
      const qualifier Aliasing* from = address;                          \
      return loadExpression;                                             \
    }                                                                    \
    template <class _T>                                                  \
    static __LOCKSTEP_DEVICE void store(_T* address, _T value) {         \
      typedef _T __attribute__((may_alias)) Aliasing;                    \
      qualifier Aliasing* to = address;                                  \
      storeStatement;                                                    \
    }                                                                    \
  };
__LOCKSTEP_HINT(Cached, , *from, *to = value)
__LOCKSTEP_HINT(Uncached, volatile, *from, *to = value)
__LOCKSTEP_HINT(Streaming, , __builtin_nontemporal_load(from),
                __builtin_nontemporal_store(value, to))
#undef __LOCKSTEP_HINT

using ReadOnly = Cached;
#define __LOCKSTEP_LOAD_HINT(name, Amdgcn) using Load_##name = Amdgcn;
#define __LOCKSTEP_STORE_HINT(name, Amdgcn) using Store_##name = Amdgcn;

#else

struct ReadOnly {
  static __LOCKSTEP_DEVICE u8 load(const u8* from) { return __nvvm_ldg_uc(from); }
  static __LOCKSTEP_DEVICE u16 load(const u16* from) { return __nvvm_ldg_us(from); }
  static __LOCKSTEP_DEVICE u32 load(const u32* from) { return __nvvm_ldg_ui(from); }
  static __LOCKSTEP_DEVICE u64 load(const u64* from) { return __nvvm_ldg_ull(from); }
  static __LOCKSTEP_DEVICE u32x4 load(const u32x4* from) { return __nvvm_ldg_ui4(from); }
};

#define __LOCKSTEP_LOAD(hint, T, Register, ptx, constraint) \
  static __LOCKSTEP_DEVICE T load(const T* from) {          \
    Register value;                                         \
    asm volatile("ld.global." #hint ptx " %0, [%1];"        \
                 : "=" constraint(value)                    \
                 : "l"(__cvta_generic_to_global(from))      \
                 : "memory");                               \
    return value;                                           \
  }
#define __LOCKSTEP_STORE(hint, T, Register, ptx, constraint)                              \
  static __LOCKSTEP_DEVICE void store(T* to, T value) {                                   \
    asm volatile("st.global." #hint ptx " [%0], %1;" ::"l"(__cvta_generic_to_global(to)), \
                 constraint(Register(value))                                              \
                 : "memory");                                                             \
  }
#define __LOCKSTEP_SCALAR_PIECES(X, hint) \
  X(hint, u8, u16, ".u8", "h")            \
  X(hint, u16, u16, ".b16", "h")          \
  X(hint, u32, u32, ".b32", "r")          \
  X(hint, u64, u64, ".b64", "l")

#define __LOCKSTEP_LOAD_HINT(name, Amdgcn)                              \
  struct Load_##name {                                                  \
    __LOCKSTEP_SCALAR_PIECES(__LOCKSTEP_LOAD, name)                     \
    static __LOCKSTEP_DEVICE u32x4 load(const u32x4* from) {            \
      u32 x, y, z, w;                                                   \
      asm volatile("ld.global." #name ".v4.b32 {%0, %1, %2, %3}, [%4];" \
                   : "=r"(x), "=r"(y), "=r"(z), "=r"(w)                 \
                   : "l"(__cvta_generic_to_global(from))                \
                   : "memory");                                         \
      return u32x4{x, y, z, w};                                         \
    }                                                                   \
  };
#define __LOCKSTEP_STORE_HINT(name, Amdgcn)                                               \
  struct Store_##name {                                                                   \
    __LOCKSTEP_SCALAR_PIECES(__LOCKSTEP_STORE, name)                                      \
    static __LOCKSTEP_DEVICE void store(u32x4* to, u32x4 v) {                             \
      asm volatile("st.global." #name                                                     \
                   ".v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(to)), \
                   "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w)                                 \
                   : "memory");                                                           \
    }                                                                                     \
  };

#endif

}  // namespace __lockstep

// Programs often define a template __ldg(const T*) for old GPUs, so this one has another signature.
template <class _T>
__LOCKSTEP_DEVICE __remove_const(_T) __ldg(_T* address) {
  return __lockstep::hintedLoad<__lockstep::ReadOnly>(address);
}

// (PTX's cache operator, the nearest thing on AMD)
#define __LOCKSTEP_HINTED_LOAD(name, Amdgcn)                         \
  namespace __lockstep {                                             \
  __LOCKSTEP_LOAD_HINT(name, Amdgcn)                                 \
  }                                                                  \
  template <class _T>                                                \
  __LOCKSTEP_DEVICE _T __ld##name(const _T* address) {               \
    return __lockstep::hintedLoad<__lockstep::Load_##name>(address); \
  }
#define __LOCKSTEP_HINTED_STORE(name, Amdgcn)                                                     \
  namespace __lockstep {                                                                          \
  __LOCKSTEP_STORE_HINT(name, Amdgcn)                                                             \
  }                                                                                               \
  template <class _T>                                                                             \
  __LOCKSTEP_DEVICE void __st##name(_T* address, typename __lockstep::Identity<_T>::type value) { \
    __lockstep::hintedStore<__lockstep::Store_##name>(address, value);                            \
  }
__LOCKSTEP_HINTED_LOAD(ca, Cached)
__LOCKSTEP_HINTED_LOAD(cg, Uncached)
__LOCKSTEP_HINTED_LOAD(cs, Streaming)
__LOCKSTEP_HINTED_LOAD(lu, Streaming)
__LOCKSTEP_HINTED_LOAD(cv, Uncached)
__LOCKSTEP_HINTED_STORE(wb, Cached)
__LOCKSTEP_HINTED_STORE(cg, Cached)
__LOCKSTEP_HINTED_STORE(cs, Streaming)
__LOCKSTEP_HINTED_STORE(wt, Uncached)

#undef __LOCKSTEP_HINTED_LOAD
#undef __LOCKSTEP_HINTED_STORE
#undef __LOCKSTEP_LOAD_HINT
#undef __LOCKSTEP_STORE_HINT
#undef __LOCKSTEP_LOAD
#undef __LOCKSTEP_STORE
#undef __LOCKSTEP_SCALAR_PIECES
