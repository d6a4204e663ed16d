// Arithmetic; see api.inc. No operation is fused with a neighbour, so the _rn forms are the same.

namespace __lockstep {
__API __One saturated(__One x) {
  return floatOf(x) > 1 ? __One(__OneRaw{__Format::kOne}) : floatOf(x) > 0 ? x : __One(__OneRaw{0});
}
__API __One rectified(__One x) { return floatOf(x) <= 0 ? __One(__OneRaw{0}) : x; }
__API __Two saturated(__Two pair) { return {saturated(pair.x), saturated(pair.y)}; }
__API __Two rectified(__Two pair) { return {rectified(pair.x), rectified(pair.y)}; }
}  // namespace __lockstep

#define __BINARY(T, name, operation)                                                      \
  __API T name(T a, T b) {                                                                \
    using __lockstep::bitsOf;                                                             \
    return __lockstep::bitCast<T>(__lockstep::operation<__Format>(bitsOf(a), bitsOf(b))); \
  }                                                                                       \
  __API T name##_rn(T a, T b) { return name(a, b); }                                      \
  __API T name##_sat(T a, T b) { return __lockstep::saturated(name(a, b)); }

#define __ARITHMETIC(T, two, Bits, signs)                                                          \
  __BINARY(T, __hadd##two, add)                                                                    \
  __BINARY(T, __hsub##two, sub)                                                                    \
  __BINARY(T, __hmul##two, mul)                                                                    \
  __API T __hfma##two(T a, T b, T c) {                                                             \
    using __lockstep::bitsOf;                                                                      \
    return __lockstep::bitCast<T>(__lockstep::fused<__Format>(bitsOf(a), bitsOf(b), bitsOf(c)));   \
  }                                                                                                \
  __API T __hfma##two##_sat(T a, T b, T c) { return __lockstep::saturated(__hfma##two(a, b, c)); } \
  __API T __hfma##two##_relu(T a, T b, T c) {                                                      \
    return __lockstep::rectified(__hfma##two(a, b, c));                                            \
  }                                                                                                \
  __API T __hneg##two(T a) { return __lockstep::bitCast<T, Bits>(__lockstep::bitsOf(a) ^ signs); } \
  __API T __habs##two(T a) { return __lockstep::bitCast<T, Bits>(__lockstep::bitsOf(a) & ~signs); }
__ARITHMETIC(__One, , unsigned short, 0x8000u)
__ARITHMETIC(__Two, 2, unsigned, 0x80008000u)
#undef __BINARY
#undef __ARITHMETIC

__API __One __hdiv(__One a, __One b) {
#ifdef __LOCKSTEP_DEVICE_PASS__
  return __NAME(__float2, )(__fdiv_rn(__lockstep::floatOf(a), __lockstep::floatOf(b)));
#else
  return __NAME(__float2, )(__lockstep::floatOf(a) / __lockstep::floatOf(b));
#endif
}
__API __Two __h2div(__Two a, __Two b) { return {__hdiv(a.x, b.x), __hdiv(a.y, b.y)}; }

// a * b + c, with each pair as a complex number.
__API __Two __hcmadd(__Two a, __Two b, __Two c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

#define __EXTREME(name, greatest)                                                           \
  __API __One name(__One a, __One b) {                                                      \
    using __lockstep::bitsOf;                                                               \
    return __OneRaw{__lockstep::extreme<__Format>(bitsOf(a), bitsOf(b), greatest)};         \
  }                                                                                         \
  __API __One name##_nan(__One a, __One b) {                                                \
    bool unordered = __builtin_isunordered(__lockstep::floatOf(a), __lockstep::floatOf(b)); \
    return unordered ? __One(__OneRaw{__lockstep::kNan16}) : name(a, b);                    \
  }                                                                                         \
  __API __Two name##2(__Two a, __Two b) { return {name(a.x, b.x), name(a.y, b.y)}; }        \
  __API __Two name##2_nan(__Two a, __Two b) { return {name##_nan(a.x, b.x), name##_nan(a.y, b.y)}; }
__EXTREME(__hmin, false)
__EXTREME(__hmax, true)
#undef __EXTREME

#define __OPERATOR(T, sign, function)                                      \
  __API T operator sign(const T& a, const T& b) { return function(a, b); } \
  __API T& operator sign## = (T & a, const T& b) { return a = function(a, b); }
#define __STEP(T, signs, function, unit)                          \
  __API T& operator signs(T& a) { return a = function(a, unit); } \
  __API T operator signs(T& a, int) {                             \
    T old = a;                                                    \
    signs a;                                                      \
    return old;                                                   \
  }
#define __OPERATORS(T, two, divide, unit)     \
  __OPERATOR(T, +, __hadd##two)               \
  __OPERATOR(T, -, __hsub##two)               \
  __OPERATOR(T, *, __hmul##two)               \
  __OPERATOR(T, /, divide)                    \
  __STEP(T, ++, __hadd##two, unit)            \
  __STEP(T, --, __hsub##two, unit)            \
  __API T operator+(const T& a) { return a; } \
  __API T operator-(const T& a) { return __hneg##two(a); }
#ifdef __ONE_OPERATORS
__OPERATORS(__One, , __hdiv, __One(__OneRaw{__Format::kOne}))
#endif
#ifdef __TWO_OPERATORS
__OPERATORS(__Two, 2, __h2div, __NAME(__float2, 2_rn)(1))
#endif
#undef __OPERATOR
#undef __STEP
#undef __OPERATORS
