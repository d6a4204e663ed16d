// Every conversion, operator and function of half and bfloat16 rounds correctly, on the device and
// on the host. The reference computes with the C library, in double or long double. The functions
// of one argument get every value.
//
// RUN: lockstep run --target sm_80 %s
// RUN: lockstep run --target sm_61 %s
// RUN: lockstep run --target gfx1100 %s
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cfenv>

#include "Inputs/integer_reference.h"
#include "Inputs/samples.h"
#include "Inputs/table.h"

struct Format {
  int fractionBits, bias;

  template <class One>
  double valueOf(const One& one) const {
    uint16_t bits;
    memcpy(&bits, &one, sizeof bits);
    const int field = (bits & 0x7fff) >> fractionBits, fraction = bits % (1 << fractionBits);
    const double size = field > 2 * bias ? fraction ? NAN : INFINITY
                                         : ldexp(fraction + (field ? 1 << fractionBits : 0),
                                                 std::max(field, 1) - bias - fractionBits);
    return bits >> 15 ? -size : size;
  }

  double round(long double x, long double (*toWhole)(long double) = rintl) const {
    if (x == 0 || !std::isfinite(x)) return x;
    const long double ulp = ldexpl(1, std::max(ilogbl(x), 1 - bias) - fractionBits);
    const double y = toWhole(x / ulp) * ulp, largest = ldexp(2 - ldexp(1, -fractionBits), bias);
    const bool away = toWhole(copysignl(0.75L, x)) != 0;
    return fabs(y) <= largest ? y : copysign(away ? INFINITY : largest, y);
  }

  // Special values, any bits, and values of few digits near one, which make ties and equalities.
  uint16_t sample(Random& random) const {
    const int infinity = (2 * bias + 1) << fractionBits, one = bias << fractionBits;
    const int specials[] = {0, 0, 1, 1 << fractionBits, one, infinity - 1, infinity, infinity + 1};
    const int sign = random.bits() & 0x8000, kind = random.bits() % 4;
    if (kind == 0) return sign | specials[random.bits() % 8];
    if (kind == 1) return random.bits();
    const int bits = one + int(random.between(-6, 6) * (1 << fractionBits));
    return sign | (kind == 2 ? bits : bits & -(1 << (fractionBits - 2)));
  }

  // A value of the format, or a point halfway to the next.
  double awkward(Random& random) const {
    const uint16_t bits = sample(random);
    const double x = valueOf(bits);
    if (!std::isfinite(x) || random.bits() % 2) return x;
    return x + ldexp(0.5, std::max(ilogb(x), 1 - bias) - fractionBits);
  }

  long long awkwardInteger(Random& random) const {
    const uint64_t digits = static_cast<long long>(random.bits()) >> (62 - fractionBits);
    return (digits << random.bits() % 64 % (random.bits() % 64 + 1)) + random.bits() % 3 - 1;
  }
};

// If x * y + z is no double, then a number between the same two doubles.
long double fused(double x, double y, double z) {
  double (*const volatile call)(double, double, double) = fma;
  fesetround(FE_DOWNWARD);
  const long double below = call(x, y, z);
  fesetround(FE_UPWARD);
  const long double above = call(x, y, z);
  fesetround(FE_TONEAREST);
  return below == above ? call(x, y, z) : (below + above) / 2;
}

double saturated(double x) { return x > 0 ? std::min(x, 1.0) : 0; }
double rectified(double x) { return x <= 0 ? 0 : x; }
double greatest(double x, double y) {
  return x != x || y > x || (x == y && std::signbit(x)) ? y : x;
}

constexpr Format kHalf{10, 15}, kBfloat{7, 127};

namespace halves {
using One = __half;
using Two = __half2;
using Other = __nv_bfloat16;
constexpr Format kFormat = kHalf, kOtherFormat = kBfloat;
#define NAME(before, after) before##half##after
#define DOUBLED __half2half2
#include "Inputs/small_float_tables.inc"
}  // namespace halves

namespace bfloats {
using One = __nv_bfloat16;
using Two = __nv_bfloat162;
using Other = __half;
constexpr Format kFormat = kBfloat, kOtherFormat = kHalf;
#define NAME(before, after) before##bfloat16##after
#define DOUBLED __bfloat162bfloat162
#include "Inputs/small_float_tables.inc"
}  // namespace bfloats

// What passes between the threads of a block.
template <class One, class Two>
struct Exchanges {
  static constexpr int kMostRows = 8;
  int thread;

  __device__ static Two* totals() {
    __shared__ Two sums[2];
    if (threadIdx.x < 2) sums[threadIdx.x] = Two(0, 0);
    __syncthreads();
    atomicAdd(&sums[0], Two(1, 2));
    atomicAdd(threadIdx.x % 4 ? &sums[1].x : &sums[1].y, One(1));
    __syncthreads();
    return sums;
  }

  __host__ __device__ void rows(Results& results) const {
    const Two* sums;
    ROW((sums = totals())[0].x, 128.0)
    ROW(sums[0].y, 256.0)
    ROW(sums[1].x, 96.0)
    ROW(__shfl_xor_sync(~0u, One(thread), 1), double(thread ^ 1))
    ROW(__shfl_sync(~0u, Two(0, thread), 5).y, double(thread / 32 * 32 + 5))
    ROW(__shfl_up_sync(~0u, One(thread), 1), double(thread - (thread % 32 != 0)))
    ROW(__shfl_down_sync(~0u, Two(thread, 0), 1).x, double(thread + (thread % 32 != 31)))
  }
};

int main(int argc, char** argv) {
  halves::check(effort(argc, argv));
  bfloats::check(effort(argc, argv));
  checkTable(128, [](int thread) { return Exchanges<__half, __half2>{thread}; });
  checkTable(128, [](int thread) { return Exchanges<__nv_bfloat16, __nv_bfloat162>{thread}; });
  return verdict();
}
