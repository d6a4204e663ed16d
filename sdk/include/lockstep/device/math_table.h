// The maths API. Each row is X(result, name, (parameters), (arguments)), where T is float or double
// and f is the suffix of that type's names. The headers declare the functions from these tables,
// and the device library exports them from the same.
#pragma once

#define __LOCKSTEP_UNARY(X, T, name) X(T, name, (T x), (x))
#define __LOCKSTEP_BINARY(X, T, name) X(T, name, (T x, T y), (x, y))

// clang-format off

// Functions that both targets compute exactly, in an instruction or a few.
#define __LOCKSTEP_BUILT_IN_MATH(X, T, f)        \
  __LOCKSTEP_UNARY(X, T, fabs##f)                \
  __LOCKSTEP_UNARY(X, T, sqrt##f)                \
  __LOCKSTEP_UNARY(X, T, floor##f)               \
  __LOCKSTEP_UNARY(X, T, ceil##f)                \
  __LOCKSTEP_UNARY(X, T, trunc##f)               \
  __LOCKSTEP_UNARY(X, T, round##f)               \
  __LOCKSTEP_UNARY(X, T, rint##f)                \
  __LOCKSTEP_UNARY(X, T, nearbyint##f)           \
  __LOCKSTEP_BINARY(X, T, fmin##f)               \
  __LOCKSTEP_BINARY(X, T, fmax##f)               \
  __LOCKSTEP_BINARY(X, T, copysign##f)           \
  X(T, fma##f, (T x, T y, T z), (x, y, z))

// Library functions whose float forms --use_fast_math replaces with intrinsics.
#define __LOCKSTEP_REPLACEABLE_MATH(X, T, f)     \
  __LOCKSTEP_UNARY(X, T, exp##f)                 \
  __LOCKSTEP_UNARY(X, T, exp10##f)               \
  __LOCKSTEP_UNARY(X, T, log##f)                 \
  __LOCKSTEP_UNARY(X, T, log2##f)                \
  __LOCKSTEP_UNARY(X, T, log10##f)               \
  __LOCKSTEP_UNARY(X, T, sin##f)                 \
  __LOCKSTEP_UNARY(X, T, cos##f)                 \
  __LOCKSTEP_UNARY(X, T, tan##f)                 \
  __LOCKSTEP_UNARY(X, T, tanh##f)                \
  __LOCKSTEP_BINARY(X, T, pow##f)                \
  X(void, sincos##f, (T x, T* sine, T* cosine), (x, sine, cosine))

// The other library functions.
#define __LOCKSTEP_LIBRARY_MATH(X, T, f)                                \
  __LOCKSTEP_UNARY(X, T, exp2##f)                                       \
  __LOCKSTEP_UNARY(X, T, expm1##f)                                      \
  __LOCKSTEP_UNARY(X, T, log1p##f)                                      \
  __LOCKSTEP_UNARY(X, T, logb##f)                                       \
  __LOCKSTEP_UNARY(X, T, sinpi##f)                                      \
  __LOCKSTEP_UNARY(X, T, cospi##f)                                      \
  __LOCKSTEP_UNARY(X, T, asin##f)                                       \
  __LOCKSTEP_UNARY(X, T, acos##f)                                       \
  __LOCKSTEP_UNARY(X, T, atan##f)                                       \
  __LOCKSTEP_UNARY(X, T, sinh##f)                                       \
  __LOCKSTEP_UNARY(X, T, cosh##f)                                       \
  __LOCKSTEP_UNARY(X, T, asinh##f)                                      \
  __LOCKSTEP_UNARY(X, T, acosh##f)                                      \
  __LOCKSTEP_UNARY(X, T, atanh##f)                                      \
  __LOCKSTEP_UNARY(X, T, rsqrt##f)                                      \
  __LOCKSTEP_UNARY(X, T, cbrt##f)                                       \
  __LOCKSTEP_UNARY(X, T, rcbrt##f)                                      \
  __LOCKSTEP_UNARY(X, T, erf##f)                                        \
  __LOCKSTEP_UNARY(X, T, erfc##f)                                       \
  __LOCKSTEP_UNARY(X, T, erfcx##f)                                      \
  __LOCKSTEP_UNARY(X, T, erfinv##f)                                     \
  __LOCKSTEP_UNARY(X, T, erfcinv##f)                                    \
  __LOCKSTEP_UNARY(X, T, normcdf##f)                                    \
  __LOCKSTEP_UNARY(X, T, normcdfinv##f)                                 \
  __LOCKSTEP_UNARY(X, T, lgamma##f)                                     \
  __LOCKSTEP_UNARY(X, T, tgamma##f)                                     \
  __LOCKSTEP_UNARY(X, T, j0##f)                                         \
  __LOCKSTEP_UNARY(X, T, j1##f)                                         \
  __LOCKSTEP_UNARY(X, T, y0##f)                                         \
  __LOCKSTEP_UNARY(X, T, y1##f)                                         \
  __LOCKSTEP_UNARY(X, T, cyl_bessel_i0##f)                              \
  __LOCKSTEP_UNARY(X, T, cyl_bessel_i1##f)                              \
  __LOCKSTEP_BINARY(X, T, atan2##f)                                     \
  __LOCKSTEP_BINARY(X, T, hypot##f)                                     \
  __LOCKSTEP_BINARY(X, T, rhypot##f)                                    \
  __LOCKSTEP_BINARY(X, T, fdim##f)                                      \
  __LOCKSTEP_BINARY(X, T, fmod##f)                                      \
  __LOCKSTEP_BINARY(X, T, remainder##f)                                 \
  __LOCKSTEP_BINARY(X, T, nextafter##f)                                 \
  X(T, remquo##f, (T x, T y, int* quotient), (x, y, quotient))          \
  X(T, norm3d##f, (T x, T y, T z), (x, y, z))                           \
  X(T, rnorm3d##f, (T x, T y, T z), (x, y, z))                          \
  X(T, norm4d##f, (T x, T y, T z, T w), (x, y, z, w))                   \
  X(T, rnorm4d##f, (T x, T y, T z, T w), (x, y, z, w))                  \
  X(T, norm##f, (int count, const T* values), (count, values))          \
  X(T, rnorm##f, (int count, const T* values), (count, values))         \
  X(T, jn##f, (int order, T x), (order, x))                             \
  X(T, yn##f, (int order, T x), (order, x))                             \
  X(T, powi##f, (T x, int exponent), (x, exponent))                     \
  X(T, ldexp##f, (T x, int exponent), (x, exponent))                    \
  X(T, scalbn##f, (T x, int exponent), (x, exponent))                   \
  X(T, scalbln##f, (T x, long exponent), (x, exponent))                 \
  X(T, frexp##f, (T x, int* exponent), (x, exponent))                   \
  X(T, modf##f, (T x, T* whole), (x, whole))                            \
  X(T, nan##f, (const char* tag), (tag))                                \
  X(int, ilogb##f, (T x), (x))                                          \
  X(long, lrint##f, (T x), (x))                                         \
  X(long, lround##f, (T x), (x))                                        \
  X(long long, llrint##f, (T x), (x))                                   \
  X(long long, llround##f, (T x), (x))                                  \
  X(void, sincospi##f, (T x, T* sine, T* cosine), (x, sine, cosine))

#define __LOCKSTEP_BOTH_PRECISIONS(TABLE, X) TABLE(X, float, f) TABLE(X, double, )

// clang-format on
