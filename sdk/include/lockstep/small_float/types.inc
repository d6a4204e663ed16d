// The types; see api.inc.

struct __align__(2) __OneRaw {
  unsigned short x;
};

struct __align__(4) __TwoRaw {
  unsigned short x, y;
};

struct __align__(2) __One {
  __One() = default;
  __API constexpr __One(const __OneRaw& raw) : __x(raw.x) {}
  __API operator __OneRaw() const { return {__x}; }
  __API operator __OneRaw() const volatile { return {__x}; }
  __API __One& operator=(const __OneRaw& raw) { return *this = __One(raw); }
  __API volatile __One& operator=(const __OneRaw& raw) volatile {
    __x = raw.x;
    return *this;
  }
  __API volatile __One& operator=(const volatile __OneRaw& raw) volatile {
    __x = raw.x;
    return *this;
  }
  // cuda_bf16.h defines this for both formats.
  __API explicit __One(__Other value);

#ifdef __CONVERSIONS
#define __FROM(T)                                                                               \
  __API __One(T value) : __x(__lockstep::narrow<__Format>(value, __lockstep::kRoundNearest)) {} \
  __API __One& operator=(T value) { return *this = __One(value); }
#define __TO(T) \
  __API operator T() const { return __lockstep::saturate<T>(float(*this), __lockstep::kRoundZero); }
#define __BOTH_WAYS(T) __FROM(T) __FROM(unsigned T) __TO(T) __TO(unsigned T)
  __API operator float() const { return __lockstep::widen<__Format>(__x); }
  __API constexpr operator bool() const { return (__x & ~__lockstep::kSignBit16) != 0; }
  __FROM(float)
  __FROM(double)
  __TO(char)
  __TO(signed char)
  __TO(unsigned char)
  __BOTH_WAYS(short)
  __BOTH_WAYS(int)
  __BOTH_WAYS(long)
  __BOTH_WAYS(long long)
#undef __FROM
#undef __TO
#undef __BOTH_WAYS
#ifdef __BUILT_IN
  __API __One(__BUILT_IN value) : __x(__lockstep::bitCast<unsigned short>(value)) {}
  __API __One& operator=(__BUILT_IN value) { return *this = __One(value); }
  __API operator __BUILT_IN() const { return __lockstep::bitCast<__BUILT_IN>(__x); }
#endif
#endif

 protected:
  unsigned short __x;
};

struct __align__(4) __Two {
  __One x, y;

  __Two() = default;
  __API constexpr __Two(const __One& low, const __One& high) : x(low), y(high) {}
  __API constexpr __Two(const __TwoRaw& raw) : x(__OneRaw{raw.x}), y(__OneRaw{raw.y}) {}
  __API operator __TwoRaw() const { return __lockstep::bitCast<__TwoRaw>(*this); }
#if defined(__LOCKSTEP_HIP_SOURCE__) && defined(__CONVERSIONS)
  // HIP's pair holds a vector, which a number fills.
  __API explicit __Two(double both) : x(both), y(both) {}
#endif
};

namespace __lockstep {
__API u16 bitsOf(__One value) { return bitCast<u16>(value); }
__API u32 bitsOf(__Two pair) { return bitCast<u32>(pair); }
__API float floatOf(__One value) { return widen<__Format>(bitsOf(value)); }
}  // namespace __lockstep
