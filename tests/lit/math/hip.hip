// The types and intrinsics that only HIP has.
//
// RUN: lockstep run --target gfx1100 %s
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp8.h>
#include <hip/hip_math_constants.h>
#include <hip/hip_runtime.h>

#include "Inputs/minifloat_reference.h"
#include "Inputs/table.h"

constexpr Minifloat kE4m3{8, 3, 7, 0x7e, 0x7f}, kE5m2{8, 2, 15, 0x7b, 0x7f, true};
constexpr Minifloat kE4m3Fnuz{8, 3, 8, 0x7f, 0x80}, kE5m2Fnuz{8, 2, 16, 0x7f, 0x80};

template <class To, class From>
__host__ __device__ To implicitly(From value) {
  return value;
}

struct Bytes {
  static constexpr int kMostRows = 24;
  double x;
  unsigned code;

#define FORMAT(name, kind, format)                                                     \
  BOTH(implicitly<__hip_fp8_##name>(x).__x, format.encode(x))                          \
  BOTH(__half(__hip_fp8_##name(float(x))), format.round(float(x)))                     \
  BOTH(implicitly<float2>(__hip_fp8x2_##name(double2{1, x})).y, format.round(x))       \
  BOTH(implicitly<float4>(__hip_fp8x4_##name(double4{1, 2, x, 3})).z, format.round(x)) \
  BOTH(__hip_cvt_double_to_fp8(x, __HIP_NOSAT, kind), format.encode(x, false))         \
  BOTH(__half(__hip_cvt_fp8_to_halfraw(code, kind)), format.decode(code))

  __host__ __device__ void rows(Results& results) const {
    FORMAT(e4m3, __HIP_E4M3, kE4m3)
    FORMAT(e5m2, __HIP_E5M2, kE5m2)
    FORMAT(e4m3_fnuz, __HIP_E4M3_FNUZ, kE4m3Fnuz)
    FORMAT(e5m2_fnuz, __HIP_E5M2_FNUZ, kE5m2Fnuz)
  }
};

struct Others {
  static constexpr int kMostRows = 24;
  int one;

  __host__ __device__ void rows(Results& results) const {
    const float tie = one + 0x1.8p-7f;
    hip_bfloat16 old(one);
    BOTH(hip_bfloat16(tie).data, 0x3f82)
    BOTH(hip_bfloat16(tie, hip_bfloat16::truncate).data, 0x3f81)
    BOTH((-old / hip_bfloat16(3)).data, 0xbeab)
    BOTH(old < old + old && !std::isnan(old) && std::iszero(old - old), true)
    ROW((old *= hip_bfloat16(3), old++, --old), 3.0)
    BOTH(implicitly<_Float16>(implicitly<__half>(_Float16(tie))) == _Float16(tie), true)
    BOTH(__hisinf2(__half2(one, -HIPRT_INF_FP16)).y, 1.0)
    BOTH(__half2(3).x + __half2(0.5f).y, 3.5)
    BOTH(HIPRT_MAX_NORMAL_BF16, 0x1.fep127)
    BOTH(HIP_PI_F, float(M_PI))

    ROW(amd_mixed_dot(__half2(one, 2), __half2(3, -4), 0.5f, false), -4.5)
    ROW(amd_mixed_dot(__half2(one, 2), __half2(3, 4), 0.5f, true), 1.0)
    ROW(amd_mixed_dot(make_short2(-one, 300), make_short2(5, 400), 7, false), 120002)
    ROW(amd_mixed_dot(make_ushort2(65535, 65535), make_ushort2(65535, 65535), one, true), ~0u)
    ROW(amd_mixed_dot(make_char4(one, -2, 3, -4), make_char4(1, 1, 1, 1), INT_MIN, true), INT_MIN)
    ROW(amd_mixed_dot(make_uchar4(one, 2, 3, 255), make_uchar4(1, 1, 1, 2), ~0u, false), 515)
    ROW(amd_mixed_dot(0x700000f2 * one, 0x20000033, 0, false), 17)
    ROW(amd_mixed_dot(0x700000f2u * one, 0x20000033u, 0u, false), 65)
    ROW(__fns64(5ull << 40, 3, 2 * one), 42)
    ROW(__fns32(5, 1, -2 * one), -1)
  }
};

int main() {
  Random random;
  checkTable(1024, [&](int i) { return Bytes{minifloatSample(random, i), i % 256u}; });
  checkTable(1, [](int) { return Others{1}; });
  return verdict();
}
