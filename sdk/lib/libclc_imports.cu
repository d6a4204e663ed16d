// The functions taken from libclc, whose OpenCL names are these C++ overloads. It gives several
// zeros the wrong sign, which is mended here.
#include "library.h"
#include "lockstep/device/math_library.h"

// The result is an expression of x and libclc's answer y.
#define IMPORT(T, f, name, result)              \
  __device__ T name(T);                         \
  EXPORT T __lockstep_##name##f(T x) noexcept { \
    T y = name(x);                              \
    return result;                              \
  }
#define IMPORT_BOTH(name, result) IMPORT(float, f, name, result) IMPORT(double, , name, result)

// clang-format off
IMPORT_BOTH(asin, x == 0 ? x : y)
IMPORT_BOTH(acos, y)
IMPORT_BOTH(atan, x == 0 ? x : y)
IMPORT_BOTH(cbrt, y)
IMPORT_BOTH(erf, x == 0 ? x : y)
IMPORT(double, , tan, x == 0 ? x : y)
// clang-format on

__device__ float atan2(float, float);
__device__ double atan2(double, double);
EXPORT float __lockstep_atan2f(float y, float x) noexcept { return atan2(y, x); }
EXPORT double __lockstep_atan2(double y, double x) noexcept { return atan2(y, x); }

__device__ double lgamma(double);
EXPORT double __lockstep_lgamma_of_magnitude(double x) noexcept {
  return lgamma(__builtin_fabs(x));
}
