// Conversions, and moves between values and pairs; see api.inc.

__API __One __NAME(__ushort_as_, )(unsigned short bits) { return __OneRaw{bits}; }
__API __One __NAME(__short_as_, )(short bits) { return __NAME(__ushort_as_, )(bits); }
__API unsigned short __NAME(__, _as_ushort)(__One x) { return __lockstep::bitsOf(x); }
__API short __NAME(__, _as_short)(__One x) { return __lockstep::bitsOf(x); }

#define __FROM(suffix, mode, name, T)                       \
  __API __One __NAME(__##name##2, _##suffix)(T x) {         \
    return __OneRaw{__lockstep::narrow<__Format>(x, mode)}; \
  }
#define __TO(suffix, mode, name, T)                               \
  __API T __NAME(__, 2##name##_##suffix)(__One x) {               \
    return __lockstep::saturate<T>(__lockstep::floatOf(x), mode); \
  }
#define __BOTH_WAYS(...) \
  __LOCKSTEP_ROUNDING_MODES(__FROM, __VA_ARGS__) __LOCKSTEP_ROUNDING_MODES(__TO, __VA_ARGS__)
__LOCKSTEP_ROUNDING_MODES(__FROM, float, float)
__BOTH_WAYS(short, short)
__BOTH_WAYS(ushort, unsigned short)
__BOTH_WAYS(int, int)
__BOTH_WAYS(uint, unsigned)
__BOTH_WAYS(ll, long long)
__BOTH_WAYS(ull, unsigned long long)
__TO(rz, __lockstep::kRoundZero, char, signed char)
__TO(rz, __lockstep::kRoundZero, uchar, unsigned char)
#undef __FROM
#undef __TO
#undef __BOTH_WAYS

__API float __NAME(__, 2float)(__One x) { return __lockstep::floatOf(x); }
__API __One __NAME(__float2, )(float x) { return __NAME(__float2, _rn)(x); }
__API __One __NAME(__double2, )(double x) {
  return __OneRaw{__lockstep::narrow<__Format>(x, __lockstep::kRoundNearest)};
}

__API float __low2float(__Two pair) { return __lockstep::floatOf(pair.x); }
__API float __high2float(__Two pair) { return __lockstep::floatOf(pair.y); }
__API float2 __NAME(__, 22float2)(__Two pair) { return {__low2float(pair), __high2float(pair)}; }
__API __Two __NAME(__floats2, 2_rn)(float low, float high) {
  return {__NAME(__float2, )(low), __NAME(__float2, )(high)};
}
__API __Two __NAME(__float2, 2_rn)(float x) { return __NAME(__floats2, 2_rn)(x, x); }
__API __Two __NAME(__float22, 2_rn)(float2 v) { return __NAME(__floats2, 2_rn)(v.x, v.y); }

__API __Two __NAME(make_, 2)(__One low, __One high) { return {low, high}; }
__API __Two __NAME(__halves2, 2)(__One low, __One high) { return {low, high}; }
__API __Two __NAMES(__, 2, 2)(__One x) { return {x, x}; }
__API __One __NAME(__low2, )(__Two pair) { return pair.x; }
__API __One __NAME(__high2, )(__Two pair) { return pair.y; }
__API __Two __NAME(__low2, 2)(__Two pair) { return {pair.x, pair.x}; }
__API __Two __NAME(__high2, 2)(__Two pair) { return {pair.y, pair.y}; }
__API __Two __NAME(__lows2, 2)(__Two a, __Two b) { return {a.x, b.x}; }
__API __Two __NAME(__highs2, 2)(__Two a, __Two b) { return {a.y, b.y}; }
__API __Two __lowhigh2highlow(__Two pair) { return {pair.y, pair.x}; }
