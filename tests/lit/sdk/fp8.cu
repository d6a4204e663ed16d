// Conversions are checked against a search through all values, which are decoded by the definition.
// RUN: lockstep run -O1 %s
// RUN: lockstep run -O1 --target gfx1100 %s
#include <cuda_fp8.h>

#include "Inputs/expect.h"

__host__ __device__ float decode(int bits, int fractionBits) {
  const int exponent = bits >> fractionBits, bias = (64 >> fractionBits) - 1;
  const int digits = bits % (1 << fractionBits) + (exponent != 0 ? 1 << fractionBits : 0);
  return ldexpf(digits, max(exponent, 1) - bias - fractionBits);
}

/// Each value converts both ways, and the point halfway to the next goes to the even one.
template <class Fp8>
__host__ __device__ bool convertsRightly(int bits, int fractionBits, int largest) {
  if (bits > largest) return Fp8(-1e9f).__x == (0x80 | largest);
  const float value = decode(bits, fractionBits),
              middle = (value + decode(bits + 1, fractionBits)) / 2;
  const int next = min(bits + 1, largest);
  return Fp8(value).__x == bits && float(Fp8(-value)) == -value &&
         Fp8(middle).__x == (bits % 2 ? next : bits) && Fp8(middle * 1.000001f).__x == next;
}

__host__ __device__ bool bothConvertRightly(int bits) {
  return convertsRightly<__nv_fp8_e4m3>(bits, 3, 0x7e) &&
         convertsRightly<__nv_fp8_e5m2>(bits, 2, 0x7b);
}

__global__ void kernel() {
  EXPECT(bothConvertRightly(threadIdx.x));
  EXPECT(__nv_cvt_float_to_fp8(hide(465.f), __NV_NOSAT, __NV_E4M3) == 0x7f);
  EXPECT(__nv_cvt_float_to_fp8(hide(1e5f), __NV_NOSAT, __NV_E5M2) == 0x7c);
  EXPECT(isnan(float(__nv_fp8_e4m3(hide(NAN)))) && int(__nv_fp8_e4m3(hide(-3.5f))) == -3);
  const float4 four = float4(__nv_fp8x4_e4m3(float4{1, -2, hide(448.f), 0.5f}));
  EXPECT(four.x == 1 && four.y == -2 && four.z == 448 && four.w == 0.5f);
}

int main() {
  for (int bits = 0; bits < 128; ++bits) assert(bothConvertRightly(bits));
  kernel<<<1, 128>>>();
  return verdict();
}
