// The conversions of the 8-, 6- and 4-bit floats, on the device and on the host.
//
// RUN: lockstep run --target sm_80 %s
// RUN: lockstep run --target gfx1100 %s
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#include <cuda_fp8.h>

#include "Inputs/integer_reference.h"
#include "Inputs/minifloat_reference.h"
#include "Inputs/table.h"

constexpr Minifloat kE4m3{8, 3, 7, 0x7e, 0x7f}, kE5m2{8, 2, 15, 0x7b, 0x7f, true};
constexpr Minifloat kE2m3{6, 3, 1, 0x1f, 0x1f}, kE3m2{6, 2, 3, 0x1f, 0x1f}, kE2m1{4, 1, 1, 7, 7};

double scaleOf(int code) { return code == 255 ? NAN : ldexp(1, code - 127); }

int scaleCode(double x, bool saturates, bool up) {
  int code = 0;
  while (code < 255 && (up ? scaleOf(code) < fabs(x) : ldexp(2, code - 127) <= fabs(x))) ++code;
  return x != x ? 255 : std::min(code, 255 - saturates);
}

template <class T>
__host__ __device__ T withBits(unsigned bits) {
  T value;
  value.__x = bits;
  return value;
}

struct Conversions {
  static constexpr int kMostRows = 130;
  double x;
  float f;
  __half h;
  __nv_bfloat16 b;
  unsigned code;

#define TYPES(family, name, format, stride)                                         \
  {                                                                                 \
    using One = family##_##name;                                                    \
    using Two = family##x2_##name;                                                  \
    using Four = family##x4_##name;                                                 \
    const One one = withBits<One>(code & 0xff);                                     \
    BOTH(One(x).__x, format.encode(x))                                              \
    BOTH(One(h).__x, format.encode(float(h)))                                       \
    BOTH(One(b).__x, format.encode(float(b)))                                       \
    BOTH(One(int(code) >> 22).__x, format.encode(int(code) >> 22))                  \
    BOTH(double(one), format.decode(code & 0xff))                                   \
    BOTH(__nv_bfloat16(one), format.decode(code & 0xff))                            \
    BOTH(short(one), toInteger<short>(truncl(format.decode(code & 0xff))))          \
    BOTH(bool(one), format.decode(code & 0xff) != 0)                                \
    BOTH(Two(make_float2(f, 1)).__x, format.encode(f) | format.encode(1) << stride) \
    BOTH(__half2(withBits<Two>(code)).y, format.decode(code >> stride & 0xff))      \
    BOTH(Four(__half2(0, h), __half2(1, 0)).__x,                                    \
         (format.encode(float(h)) | format.encode(1) << stride) << stride)          \
    BOTH(float4(withBits<Four>(code)).w, format.decode(code >> 3 * stride & 0xff))  \
  }
#define FUNCTIONS(name, kind, format, stride, saturates, towardZero, ...)                          \
  BOTH(__nv_cvt_double_to_##name(x, __VA_ARGS__), format.encode(x, saturates, towardZero))         \
  BOTH(__nv_cvt_float_to_##name(f, __VA_ARGS__), format.encode(f, saturates, towardZero))          \
  BOTH(__nv_cvt_halfraw_to_##name(h, __VA_ARGS__), format.encode(float(h), saturates, towardZero)) \
  BOTH(__nv_cvt_bfloat16raw2_to_##name##x2(__nv_bfloat162(0, b), __VA_ARGS__),                     \
       format.encode(float(b), saturates, towardZero) << stride)                                   \
  BOTH(__half(__nv_cvt_##name##_to_halfraw(code, kind)), format.decode(code & 0xff))               \
  BOTH(__half2(__nv_cvt_##name##x2_to_halfraw2(code, kind)).y, format.decode(code >> stride & 0xff))

  __host__ __device__ void scales(Results& results) const {
    const double wide = x * x * x * x * x * x * x * x * x;
    BOTH(__nv_fp8_e8m0(f).__x, scaleCode(f, true, true))
    BOTH(float(withBits<__nv_fp8_e8m0>(code)), scaleOf(code & 0xff))
    BOTH(__nv_cvt_double_to_e8m0(wide, __NV_NOSAT, cudaRoundPosInf), scaleCode(wide, false, true))
    BOTH(__nv_cvt_double_to_e8m0(wide, __NV_SATFINITE, cudaRoundZero), scaleCode(wide, true, false))
    BOTH(__nv_cvt_bfloat162raw_to_e8m0x2(__nv_bfloat162(0, b), __NV_NOSAT, cudaRoundZero),
         scaleCode(float(b), false, false) << 8)
    BOTH(__nv_bfloat162(__nv_cvt_e8m0x2_to_bf162raw(code)).y, scaleOf(code >> 8 & 0xff))
  }

  __host__ __device__ void rows(Results& results) const {
    TYPES(__nv_fp8, e4m3, kE4m3, 8)
    TYPES(__nv_fp8, e5m2, kE5m2, 8)
    TYPES(__nv_fp6, e2m3, kE2m3, 8)
    TYPES(__nv_fp6, e3m2, kE3m2, 8)
    TYPES(__nv_fp4, e2m1, kE2m1, 4)
    FUNCTIONS(fp8, __NV_E4M3, kE4m3, 8, false, false, __NV_NOSAT, __NV_E4M3)
    FUNCTIONS(fp8, __NV_E5M2, kE5m2, 8, false, false, __NV_NOSAT, __NV_E5M2)
    FUNCTIONS(fp6, __NV_E2M3, kE2m3, 8, true, true, __NV_E2M3, cudaRoundZero)
    FUNCTIONS(fp6, __NV_E3M2, kE3m2, 8, true, false, __NV_E3M2, cudaRoundNearest)
    FUNCTIONS(fp4, __NV_E2M1, kE2m1, 4, true, true, __NV_E2M1, cudaRoundZero)
    scales(results);
  }
};

int main(int argc, char** argv) {
  Random random;
  checkTable(1024 * effort(argc, argv), [&](int i) {
    const double x = minifloatSample(random, i);
    // NVIDIA's conversions from double give a NaN other bits than the rest do.
    return Conversions{x == x ? x : 0, float(x), __half(x), __nv_bfloat16(x),
                       unsigned(random.bits() << 8 | (i & 0xff))};
  });
  return verdict();
}
