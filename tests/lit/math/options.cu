// What surrounds the functions: overloads, constants, libdevice's names, and the results that must
// stay exact under --use_fast_math.
//
// RUN: lockstep run --target sm_80 --use_fast_math %s
// RUN: lockstep run --target gfx1100 --use_fast_math %s
//
// The virtual GPU divides exactly whatever the instruction, so look at the code.
// RUN: lockstep build --target sm_80 --use_fast_math --emit asm %s -o - | FileCheck %s --check-prefix=PTX
// PTX-NOT: div.approx
// PTX: div.rn.ftz.f32
// PTX-NOT: div.approx
#include <cuda_fp16.h>
#include <math_constants.h>

#include "Inputs/table.h"

extern "C" {
__device__ float __nv_fadd_ru(float, float);
__device__ double __nv_hypot(double, double);
__device__ int __nv_popcll(long long);
__device__ unsigned short __nv_float2half_rn(float);
__device__ float __nv_half2float(unsigned short);
__device__ double __nv_rcp64h(double);
}

static_assert(alignof(char2) == 2 && alignof(short4) == 8 && alignof(float3) == 4);
static_assert(alignof(double4_16a) == 16 && alignof(double4_32a) == 32 && sizeof(int3) == 12);

struct Others {
  static constexpr int kMostRows = 24;
  float x, y, subnormal;

  __host__ __device__ void rows(Results& results) const {
    BOTH(sizeof(rsqrt(x) + sinpi(x) + erfinv(x) + jn(2, x) + yn(2, x) + exp10(x)), sizeof(float))
    BOTH(sizeof(rsqrt(4)), sizeof(double))
    BOTH(max(x * CUDART_NAN_F, 2.0), 2.0)

    ROW(__fdiv_rn(x, y), x / y)
    ROW(__fsqrt_rn(x), sqrtf(x))
    ROW(fmodf(x * 0x1p40f, y), fmodf(x * 0x1p40f, y))
    ROW(ilogbf(subnormal), ilogbf(subnormal))
    ROW(__half(x) / __half(y), __half(float(__half(x)) / float(__half(y))))

    ROW(__nv_fadd_ru(x, 1e-20f), nextafterf(x, 9))
    ROW(__nv_hypot(3.0 * x, 4.0 * x), 5.0 * x)
    ROW(__nv_popcll(-2), 63)
    ROW(__nv_half2float(__nv_float2half_rn(x)), __half(x))
    ROW(__nv_rcp64h(3 + 1e-9 * x), 0x1.55555p-2)
  }
};

int main() {
  checkTable(500, [](int i) { return Others{1 + i / 499.0f, 7 - i / 99.0f, (i + 1) * 0x1p-149f}; });
  return verdict();
}
