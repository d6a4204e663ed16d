// Comparisons; see api.inc. A pair's result is 1.0 or 0.0 in each half, or all ones or zeros in a
// _mask form, or whether both halves hold in a __hb form.

// HIP has no masks, and so its programs define their own under CUDA's names.
#if defined(__LOCKSTEP_HIP_SOURCE__) && defined(__LOCKSTEP_AMD__)
#define __MASK(name) __lockstep_mask_##name
#else
#define __MASK(name) __h##name##2_mask
#endif
#define __COMPARISON(name, expression)                                                 \
  __API bool __h##name(__One first, __One second) {                                    \
    float a = __lockstep::floatOf(first), b = __lockstep::floatOf(second);             \
    return expression;                                                                 \
  }                                                                                    \
  __API unsigned __MASK(name)(__Two a, __Two b) {                                      \
    return __lockstep::pack(-int(__h##name(a.x, b.x)), -int(__h##name(a.y, b.y)));     \
  }                                                                                    \
  __API __Two __h##name##2(__Two a, __Two b) {                                         \
    return __lockstep::bitCast<__Two>(__MASK(name)(a, b) & __Format::kOne * 0x10001u); \
  }                                                                                    \
  __API bool __hb##name##2(__Two a, __Two b) { return __MASK(name)(a, b) == ~0u; }
// clang-format off
__COMPARISON(eq, a == b)
__COMPARISON(ne, a < b || a > b)
__COMPARISON(lt, a < b)
__COMPARISON(le, a <= b)
__COMPARISON(gt, a > b)
__COMPARISON(ge, a >= b)
__COMPARISON(equ, !(a < b || a > b))
__COMPARISON(neu, a != b)
__COMPARISON(ltu, !(a >= b))
__COMPARISON(leu, !(a > b))
__COMPARISON(gtu, !(a <= b))
__COMPARISON(geu, !(a < b))
// clang-format on
#undef __COMPARISON
#undef __MASK

__API bool __hisnan(__One x) { return __hneu(x, x); }
__API __Two __hisnan2(__Two pair) { return __hneu2(pair, pair); }
__API int __hisinf(__One x) { return __builtin_isinf_sign(__lockstep::floatOf(x)); }

#define __OPERATORS(T, prefix, suffix)                                                \
  __API bool operator==(const T& a, const T& b) { return prefix##eq##suffix(a, b); }  \
  __API bool operator!=(const T& a, const T& b) { return prefix##neu##suffix(a, b); } \
  __API bool operator<(const T& a, const T& b) { return prefix##lt##suffix(a, b); }   \
  __API bool operator<=(const T& a, const T& b) { return prefix##le##suffix(a, b); }  \
  __API bool operator>(const T& a, const T& b) { return prefix##gt##suffix(a, b); }   \
  __API bool operator>=(const T& a, const T& b) { return prefix##ge##suffix(a, b); }
#ifdef __ONE_OPERATORS
__OPERATORS(__One, __h, )
#endif
#ifdef __TWO_OPERATORS
__OPERATORS(__Two, __hb, 2)
#endif
#undef __OPERATORS
