// Complex numbers as float2 and double2, for C and C++.
#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_

#include <math.h>

#include "vector_types.h"

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

#define __LOCKSTEP_COMPLEX_API static __inline__ __host__ __device__

// clang-format off
#define __LOCKSTEP_COMPLEX(Z, T, f)                                                         \
  __LOCKSTEP_COMPLEX_API Z make_##Z(T real, T imaginary) {                                  \
    Z z = {real, imaginary};                                                                \
    return z;                                                                               \
  }                                                                                         \
  __LOCKSTEP_COMPLEX_API T cuCreal##f(Z z) { return z.x; }                                  \
  __LOCKSTEP_COMPLEX_API T cuCimag##f(Z z) { return z.y; }                                  \
  __LOCKSTEP_COMPLEX_API T cuCabs##f(Z z) { return hypot##f(z.x, z.y); }                    \
  __LOCKSTEP_COMPLEX_API Z cuConj##f(Z z) { return make_##Z(z.x, -z.y); }                   \
  __LOCKSTEP_COMPLEX_API Z cuCadd##f(Z a, Z b) { return make_##Z(a.x + b.x, a.y + b.y); }   \
  __LOCKSTEP_COMPLEX_API Z cuCsub##f(Z a, Z b) { return make_##Z(a.x - b.x, a.y - b.y); }   \
  __LOCKSTEP_COMPLEX_API Z cuCmul##f(Z a, Z b) {                                            \
    return make_##Z(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                          \
  }                                                                                         \
  __LOCKSTEP_COMPLEX_API Z cuCfma##f(Z a, Z b, Z c) { return cuCadd##f(cuCmul##f(a, b), c); } \
  __LOCKSTEP_COMPLEX_API Z cuCdiv##f(Z a, Z b) {                                            \
    /* Scaling keeps the squares in range. */                                               \
    T scale = fmax##f(fabs##f(b.x), fabs##f(b.y));                                          \
    Z unit = make_##Z(b.x / scale, -b.y / scale);                                           \
    Z top = cuCmul##f(make_##Z(a.x / scale, a.y / scale), unit);                            \
    T norm = unit.x * unit.x + unit.y * unit.y;                                             \
    return make_##Z(top.x / norm, top.y / norm);                                            \
  }
__LOCKSTEP_COMPLEX(cuFloatComplex, float, f)
__LOCKSTEP_COMPLEX(cuDoubleComplex, double, )
// clang-format on

__LOCKSTEP_COMPLEX_API cuComplex make_cuComplex(float real, float imaginary) {
  return make_cuFloatComplex(real, imaginary);
}
__LOCKSTEP_COMPLEX_API cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) {
  return make_cuDoubleComplex(z.x, z.y);
}
__LOCKSTEP_COMPLEX_API cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
  return make_cuFloatComplex((float)z.x, (float)z.y);
}

#undef __LOCKSTEP_COMPLEX
#undef __LOCKSTEP_COMPLEX_API

#endif
