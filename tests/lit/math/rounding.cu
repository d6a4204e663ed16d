// Every intrinsic with a rounding mode gives the bits that the host's arithmetic gives in that mode.
//
// RUN: lockstep run --target sm_80 %s
// RUN: lockstep run --target gfx1100 %s
#include <cfenv>

#include "Inputs/integer_reference.h"
#include "Inputs/samples.h"
#include "Inputs/table.h"

template <class Reference>
auto inMode(int mode, Reference reference) {
  fesetround(mode);
  const volatile auto result = reference();
  fesetround(FE_TONEAREST);
  return +result;
}

#define MODE(name, arguments, mode, ...) \
  ROW(name arguments, inMode(mode, [&]() __attribute__((noinline)) { return __VA_ARGS__; }))
#define MODES(name, arguments, ...)                      \
  MODE(name##_rn, arguments, FE_TONEAREST, __VA_ARGS__)  \
  MODE(name##_rz, arguments, FE_TOWARDZERO, __VA_ARGS__) \
  MODE(name##_ru, arguments, FE_UPWARD, __VA_ARGS__)     \
  MODE(name##_rd, arguments, FE_DOWNWARD, __VA_ARGS__)
#define TO_INTEGERS(from)                                                   \
  MODES(__##from##2int, (x), toInteger<int>(rintl(x), sizeof x == 8))       \
  MODES(__##from##2uint, (x), toInteger<unsigned>(rintl(x), sizeof x == 8)) \
  MODES(__##from##2ll, (x), toInteger<long long>(rintl(x)))                 \
  MODES(__##from##2ull, (x), toInteger<unsigned long long>(rintl(x)))

template <class T>
uint64_t bitsOf(T x) {
  uint64_t bits = 0;
  memcpy(&bits, &x, sizeof x);
  return bits;
}

struct Floats {
  static constexpr int kMostRows = 80;
  float x, y, z;
  long long n;

  __host__ __device__ void rows(Results& results) const {
    MODES(__fadd, (x, y), x + y)
    MODES(__fsub, (x, y), x - y)
    MODES(__fmul, (x, y), x * y)
    MODES(__fdiv, (x, y), x / y)
    MODES(__frcp, (x), 1 / x)
    MODES(__fsqrt, (x), sqrtf(x))
    MODES(__fmaf, (x, y, z), fmaf(x, y, z))
    MODES(__fmaf_ieee, (x, y, z), fmaf(x, y, z))
    MODES(__int2float, (int(n)), float(int(n)))
    MODES(__uint2float, (unsigned(n)), float((long double)unsigned(n)))
    MODES(__ll2float, (n), float(n))
    MODES(__ull2float, (n), float((long double)(unsigned long long)n))
    TO_INTEGERS(float)
    ROW(__frsqrt_rn(x), float(1 / sqrtl(x)))
    ROW(__saturatef(x), x > 0 ? std::min(x, 1.0f) : 0.0f)
    ROW(__float_as_uint(x), bitsOf(x))
    ROW(__float_as_int(x), int(bitsOf(x)))
    ROW(__int_as_float(__float_as_int(x)), x)
    ROW(__uint_as_float(__float_as_uint(x)), x)
  }
};

struct Doubles {
  static constexpr int kMostRows = 80;
  double x, y, z;
  long long n;

  __host__ __device__ void rows(Results& results) const {
    MODES(__dadd, (x, y), x + y)
    MODES(__dsub, (x, y), x - y)
    MODES(__dmul, (x, y), x * y)
    MODES(__ddiv, (x, y), x / y)
    MODES(__drcp, (x), 1 / x)
    MODES(__dsqrt, (x), sqrt(x))
    MODES(__fma, (x, y, z), fma(x, y, z))
    MODES(__double2float, (x), float(x))
    MODES(__ll2double, (n), double(n))
    MODES(__ull2double, (n), double((long double)(unsigned long long)n))
    TO_INTEGERS(double)
    ROW(__int2double_rn(int(n)), double(int(n)))
    ROW(__uint2double_rn(unsigned(n)), double(unsigned(n)))
    ROW(__double_as_longlong(x), bitsOf(x))
    ROW(__longlong_as_double(__double_as_longlong(x)), x)
    ROW(__double2hiint(x), int(bitsOf(x) >> 32))
    ROW(__double2loint(x), int(bitsOf(x)))
    ROW(__hiloint2double(__double2hiint(x), __double2loint(x)), x)

    MODE(dadd, (x, y), FE_TONEAREST, x + y)
    MODE(dsub, (x, y, cudaRoundMinInf), FE_DOWNWARD, x - y)
    MODE(fma, (x, y, z, cudaRoundPosInf), FE_UPWARD, fma(x, y, z))
    MODE(ll2double, (n, cudaRoundZero), FE_TOWARDZERO, double(n))
    ROW(double2int(x), toInteger<int>(truncl(x), true))
  }
};

// Special values, any bits, values near one, halves and the ends of the integers, and sums that
// cancel or reach the subnormals.
template <class Table, class T>
Table makeCase(Random& random, int i) {
  const long long n = static_cast<long long>(random.bits()) >> random.bits() % 64;
  if (i < kSpecialPairs) {
    return {specialValue<T>(i), specialValue<T>(i / kSpecialValues),
            specialValue<T>(i * 7 + i / 20), (1ll << i % 64) - i / 64 % 2};
  }
  const T x = random.between(-2, 2), y = random.between(-2, 2), z = random.between(-2, 2);
  const T tiny = std::numeric_limits<T>::min(), part = std::ldexp(T(1), -int(random.bits() % 70));
  switch (i % 7) {
    case 0:
      return {random.anyValue<T>(), random.anyValue<T>(), random.anyValue<T>(), n};
    case 1:
      return {x, y * part, z, n};
    case 2:
      return {x, y, -x * y, n};
    case 3:
      return {T(n) / 2, y, z * part, n};
    case 4:
      return {random.near(std::copysign(1 / part, x)), T(n), z, n};
    case 5:
      return {x * T(0x1p-126) * part, y * T(0x1p127), z, n};
    default:
      return {x * tiny, y * part, z * tiny * part, n};
  }
}

int main(int argc, char** argv) {
  Random random;
  const int count = kSpecialPairs + 1400 * effort(argc, argv);
  checkTable(count, [&](int i) { return makeCase<Floats, float>(random, i); });
  checkTable(count, [&](int i) { return makeCase<Doubles, double>(random, i); });
  return verdict();
}
