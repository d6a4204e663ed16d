// Integer, packed, conversion and approximate intrinsics, on values worked out from their
// definitions in the CUDA maths API and the PTX manual.
//
// RUN: lockstep run --target sm_80 %s
// RUN: lockstep run --target gfx1100 %s
#include <math_constants.h>

#include "Inputs/expect.h"

static_assert(alignof(char2) == 2 && alignof(short4) == 8 && alignof(float3) == 4);
static_assert(alignof(double4_16a) == 16 && alignof(double4_32a) == 32 && sizeof(int3) == 12);

__device__ void bits() {
  EXPECT(__popc(hide(0xf0f1u)) == 9 && __popcll(hide(~0ull)) == 64);
  EXPECT(__clz(hide(0)) == 32 && __clz(hide(1)) == 31 && __clzll(hide(1ll << 40)) == 23);
  EXPECT(__ffs(hide(0)) == 0 && __ffs(hide(0x50)) == 5 && __ffsll(hide(1ll << 40)) == 41);
  EXPECT(__brev(hide(6u)) == 0x60000000 && __brevll(hide(1ull)) == 1ull << 63);
  EXPECT(__byte_perm(hide(0x33221100u), 0xf7665544, hide(0x5f02u)) == 0x55f70022);
  EXPECT(__funnelshift_l(hide(0x12345678u), 0x9abcdef0, hide(36)) == 0xabcdef01);
  EXPECT(__funnelshift_r(hide(0x12345678u), 0x9abcdef0, hide(8)) == 0xf0123456);
  EXPECT(__funnelshift_lc(1, 2, hide(36)) == 1 && __funnelshift_rc(1, 2, hide(32)) == 2);
  EXPECT(__fns(hide(0xaaaaaaaa), 3, 1) == 3 && __fns(hide(0xaaaaaaaa), 2, -1) == 1);
  EXPECT(__fns(hide(0xaaaaaaaa), 30, 2) == ~0u);
}

__device__ void integers() {
  EXPECT(__mul24(hide(0x7fffffff), 3) == -3 && __umul24(hide(0xff000002u), 3) == 6);
  EXPECT(__mulhi(hide(-1), 5) == -1 && __umulhi(hide(~0u), 5) == 4);
  EXPECT(__mul64hi(hide(-1ll), hide(5)) == -1 && __umul64hi(hide(~0ull), hide(5)) == 4);
  EXPECT(__hadd(hide(INT_MAX), INT_MAX - 1) == INT_MAX - 1 && __rhadd(hide(-3), 0) == -1);
  EXPECT(__uhadd(hide(~0u), ~0u) == ~0u && __urhadd(hide(1u), 2) == 2);
  EXPECT(__sad(hide(-5), 7, 1) == 13 && __usad(hide(3u), ~0u, 0) == ~0u - 3);
  EXPECT(min(hide(-1), 1u) == 1 && max(hide(-1), 1) == 1 && max(hide(CUDART_NAN_F), 2.0) == 2);
  EXPECT(abs(hide(-4)) == 4 && llabs(hide(-(1ll << 40))) == 1ll << 40);
}

__device__ void packed() {
  unsigned x = hide(0x807f01ffu), y = hide(0xff020280u);
  EXPECT(__vadd4(x, y) == 0x7f81037f && __vaddus4(x, y) == 0xff8103ff &&
         __vaddss4(x, y) == 0x807f0380);
  EXPECT(__vsub2(x, y) == 0x817dff7f && __vsubus2(x, y) == 0 && __vsubss4(x, y) == 0x817dff7f);
  EXPECT(__vabs4(x) == 0x807f0101 && __vabsss4(x) == 0x7f7f0101 && __vnegss4(x) == 0x7f81ff01);
  EXPECT(__vmaxs4(x, y) == 0xff7f02ff && __vminu4(x, y) == 0x80020180);
  EXPECT(__vcmpgts4(x, y) == 0x00ff00ff && __vsetltu4(x, y) == 0x01000100);
  EXPECT(__vavgu4(x, y) == 0xc04102c0 && __vhaddu4(x, y) == 0xbf4001bf &&
         __vavgs4(x, y) == 0xbf4102bf);
  EXPECT(__vabsdiffu4(x, y) == 0x7f7d017f && __vsadu4(x, y) == 380);
  EXPECT(__dp4a(int(x), int(y), 1) == 513 && __dp4a(x, y, 0u) == 65536);
  EXPECT(__dp2a_lo(hide(0x0002ffff), int(y), 0) == 132 &&
         __dp2a_hi(hide(0x00020003u), y, 0u) == 516);
  bool high, low;
  EXPECT(__vibmax_s16x2(x, 0xff020100, &high, &low) == 0xff0201ff && !high && low);
  EXPECT(__viaddmin_s32_relu(hide(-5), 2, 7) == 0 && __vimax3_u16x2(x, y, 0x300) == 0xff020300);
}

__device__ void conversions() {
  EXPECT(__float2int_rn(hide(2.5f)) == 2 && __float2int_ru(hide(-2.5f)) == -2);
  EXPECT(__float2int_rz(hide(3e9f)) == INT_MAX && __float2uint_rd(hide(-0.5f)) == 0);
  EXPECT(__float2int_rz(hide(CUDART_NAN_F)) == 0 && __double2int_rz(hide(CUDART_NAN)) == INT_MIN);
  EXPECT(__double2ull_ru(hide(1e30)) == ~0ull && __float2ll_rd(hide(-1e30f)) == LLONG_MIN);
  EXPECT(__double2hiint(hide(-2.0)) == int(0xc0000000) &&
         __hiloint2double(hide(0x3ff00000), 1) > 1);
  EXPECT(__saturatef(hide(CUDART_NAN_F)) == 0 && __saturatef(hide(0.25f)) == 0.25f);
}

__device__ bool near(float got, float want) { return fabsf(got - want) <= 2e-6f * fabsf(want); }

__device__ void approximations() {
  EXPECT(near(__expf(hide(1.0f)), 2.7182818f) && near(__exp10f(hide(2.0f)), 100));
  EXPECT(near(__logf(hide(10.0f)), CUDART_LNT_F) && near(__log2f(hide(0x1p-140f)), -140));
  EXPECT(near(__sinf(hide(CUDART_PIO4_F)), CUDART_SQRT_HALF_F) &&
         near(__tanf(hide(CUDART_PIO4_F)), 1));
  EXPECT(near(__powf(hide(3.0f), 2), 9) &&
         near(__fdividef(hide(1.0f), hide(3.0f)), CUDART_THIRD_F));
  EXPECT(__frsqrt_rn(hide(2.0f)) == CUDART_SQRT_HALF_F);
}

extern "C" {
__device__ float __nv_fadd_ru(float, float);
__device__ double __nv_hypot(double, double);
__device__ int __nv_popcll(long long);
}

__device__ void libdevice() {
  EXPECT(__nv_fadd_ru(hide(1.0f), 1e-20f) > 1 && __nv_hypot(hide(3.0), 4) == 5);
  EXPECT(__nv_popcll(hide(-2ll)) == 63);
}

__global__ void run() {
  long long start = clock64();
  bits();
  integers();
  packed();
  conversions();
  approximations();
  libdevice();
  __nanosleep(100);
  EXPECT(clock64() >= start);
}

int main() {
  run<<<1, 1>>>();
  return verdict();
}
