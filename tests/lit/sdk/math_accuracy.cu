// Every maths function stays within the CUDA programming guide's bound, in ulps from the correctly
// rounded result. `-- SAMPLES` takes more samples and prints the largest errors.
//
// RUN: lockstep run --target sm_80 %s -lmpfr
// RUN: lockstep run --target gfx1100 %s -lmpfr
#include <algorithm>
#include <cstdio>
#include <vector>

#include "Inputs/reference_math.h"
#include "Inputs/samples.h"

static const Real kOne = 1.0, kTwo = 2.0;
static const Real kRootTwo = call(mpfr_sqrt, kTwo), kRootPi = call(mpfr_sqrt, call(mpfr_const_pi));

static Real refErfcx(double x) {
  Real square = Real(x) * Real(x);
  if (x > 1e4) return (kOne - (kOne - Real(1.5) / square) / (kTwo * square)) / (Real(x) * kRootPi);
  return call(mpfr_erfc, Real(x)) * call(mpfr_exp, square);
}

// Newton's method on log(erfc(x)), from above the root.
static Real refErfcinv(Real y) {
  if (y.to<double>() > 1) return Real(0.0) - refErfcinv(kTwo - y);
  Real x = call(mpfr_sqrt, Real(0.0) - call(mpfr_log, y));
  if (!std::isfinite(x.to<double>())) return x;
  for (Real step = 1.0; std::fabs(step.to<double>()) > 0x1p-40 * x.to<double>(); x = x + step) {
    Real value = call(mpfr_erfc, x);
    step = call(mpfr_log, value / y) * value * call(mpfr_exp, x * x) * kRootPi / kTwo;
  }
  return x;
}

static Real refErfinv(double y) {
  return std::fabs(y) < 1e-10 ? Real(y) * kRootPi / kTwo : refErfcinv(kOne - Real(y));
}

static Real refLgamma(double x) {
  Real result;
  int sign;
  mpfr_lgamma(result, &sign, Real(x), MPFR_RNDN);
  return result;
}

static Real refBesselI(int order, double x) {
  if (!(std::fabs(x) < 800)) return (order ? x : x * x) * INFINITY;
  Real half = Real(x) / kTwo, term = order ? half : kOne, sum = term;
  for (int k = 1; k < 40 + std::fabs(x); ++k) {
    term = term * half * half / Real(k * (k + order));
    sum = sum + term;
  }
  return sum;
}

static Real length(const Real& x, const Real& y, double z = 0, double w = 0) {
  return call(mpfr_hypot, call(mpfr_hypot, x, y), call(mpfr_hypot, Real(z), Real(w)));
}

template <class T, class Function>
__global__ void apply(Function function, int count, const T* x, const T* y, T* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = function(x[i], y[i]);
}

// A third of the samples come from [low, high], a third from there but near zero, and a third from
// all bit patterns. Where the guide bounds the absolute error instead, so does this.
struct Domain {
  double low, high;
  double absoluteFrom = 0, absoluteTo = 0, floatBound = 0, doubleBound = 0;
  bool binary = false;
};

static Domain pairs(double low, double high) { return {low, high, 0, 0, 0, 0, true}; }
static const Domain kBessel{-40, 40, 8, INFINITY, 2.2e-6, 5e-12};
static const Domain kHighOrder{-40, 40, 0, INFINITY, 2.2e-6, 5e-12};
static const Domain kLgamma{-30, 30, -23.0001, -2.2637, 1e-6, 1e-13};

static int samples = 90;
static bool verbose = false, failed = false;

template <class T>
static T sample(Random& random, const Domain& domain, int i) {
  if (i % 3 == 0) return random.anyValue<T>();
  double x = random.between(domain.low, domain.high);
  return i % 3 == 1 ? x : ldexp(x, -int(random.bits() % 12));
}

template <class T, class Function, class Reference>
static double measure(const char* name, Function function, Reference reference, double bound,
                      const Domain& domain) {
  int specials = domain.binary ? kSpecialValues * kSpecialValues : kSpecialValues;
  int count = specials + samples;
  T* x;
  cudaMallocManaged(&x, 3 * count * sizeof(T));
  T *y = x + count, *got = y + count;
  Random random;
  for (int i = 0; i < count; ++i) {
    x[i] = i < specials ? specialValue<T>(i) : sample<T>(random, domain, i);
    y[i] = i < specials ? specialValue<T>(i / kSpecialValues)
                        : sample<T>(random, domain, i + i / 3 % 2);
    got[i] = 12345;
  }
  apply<<<(count + 127) / 128, 128>>>(function, count, x, y, got);
  cudaDeviceSynchronize();

  double worst = 0, absoluteBound = sizeof(T) == 4 ? domain.floatBound : domain.doubleBound;
  for (int i = 0; i < count; ++i) {
    T want = Real(reference(x[i], y[i])).to<T>();
    double place = domain.absoluteFrom < 0 ? x[i] : std::fabs(x[i]);
    bool absolute = place >= domain.absoluteFrom && place <= domain.absoluteTo;
    if (absolute && std::fabs(got[i] - want) < absoluteBound * std::max<T>(1, std::fabs(want)))
      continue;
    double error = ulpsApart(got[i], want);
    if (error > std::max(worst, bound)) {
      printf("%s(%a, %a): got %a, want %a\n", name, x[i], y[i], got[i], want);
      failed = true;
    }
    worst = std::max(worst, error);
  }
  cudaFree(x);
  return worst;
}

#define MEASURE(T, name, arguments, reference, bound, domain)         \
  measure<T>(                                                         \
      #name, [] __device__(T x, T y) -> T { return name arguments; }, \
      [](double x, double y) { return reference; }, bound, domain)

#define CHECK(name, arguments, reference, floatBound, doubleBound, floatDomain, doubleDomain)  \
  {                                                                                            \
    double single = MEASURE(float, name##f, arguments, reference, floatBound, floatDomain);    \
    double twice = MEASURE(double, name, arguments, reference, doubleBound, doubleDomain);     \
    if (verbose)                                                                               \
      printf("| `%s` | %g | %d | %g | %d |\n", #name, single, floatBound, twice, doubleBound); \
  }
#define OTHER(name, arguments, reference, floatBound, doubleBound, domain) \
  CHECK(name, arguments, reference, floatBound, doubleBound, domain, domain)
#define UNARY(name, mpfrName, floatBound, doubleBound, domain) \
  OTHER(name, (x), call(mpfr_##mpfrName, Real(x)), floatBound, doubleBound, domain)
#define BINARY(name, mpfrName, floatBound, doubleBound, domain) \
  OTHER(name, (x, y), call(mpfr_##mpfrName, Real(x), Real(y)), floatBound, doubleBound, domain)
#define WIDE(name, reference, floatBound, doubleBound, floatLimit, doubleLimit) \
  CHECK(name, (x), reference, floatBound, doubleBound, within(floatLimit), within(doubleLimit))

static Domain range(double low, double high) { return {low, high}; }
static Domain within(double limit) { return {-limit, limit}; }

static void checkExponentials() {
  WIDE(exp, call(mpfr_exp, Real(x)), 2, 1, 105, 750)
  WIDE(exp2, call(mpfr_exp2, Real(x)), 2, 1, 152, 1080)
  WIDE(exp10, call(mpfr_exp10, Real(x)), 2, 1, 46, 325)
  UNARY(expm1, expm1, 1, 1, within(45))
  UNARY(log, log, 1, 1, range(0, 4))
  UNARY(log2, log2, 1, 1, range(0, 4))
  UNARY(log10, log10, 2, 1, range(0, 4))
  UNARY(log1p, log1p, 1, 1, range(-1, 3))
  BINARY(pow, pow, 4, 2, pairs(-40, 160))
  WIDE(sinh, call(mpfr_sinh, Real(x)), 3, 2, 90, 712)
  WIDE(cosh, call(mpfr_cosh, Real(x)), 2, 1, 90, 712)
  UNARY(tanh, tanh, 2, 1, within(8))
  UNARY(asinh, asinh, 3, 3, within(8))
  UNARY(acosh, acosh, 4, 3, range(1, 4))
  UNARY(atanh, atanh, 3, 2, within(1))
}

static void checkTrigonometry() {
  UNARY(sin, sin, 2, 2, within(3000))
  UNARY(cos, cos, 2, 2, within(2e5))
  UNARY(tan, tan, 4, 2, within(3000))
  UNARY(sinpi, sinpi, 1, 2, within(4))
  UNARY(cospi, cospi, 1, 2, within(4))
  UNARY(asin, asin, 2, 2, within(1))
  UNARY(acos, acos, 2, 2, within(1))
  UNARY(atan, atan, 2, 2, within(8))
  BINARY(atan2, atan2, 3, 2, pairs(-8, 8))
}

static void checkRoots() {
  UNARY(sqrt, sqrt, 0, 0, range(0, 4))
  OTHER(rsqrt, (x), kOne / call(mpfr_sqrt, Real(x)), 2, 1, range(0, 4))
  UNARY(cbrt, cbrt, 1, 1, within(8))
  OTHER(rcbrt, (x), kOne / call(mpfr_cbrt, Real(x)), 1, 1, within(8))
  BINARY(hypot, hypot, 3, 2, pairs(-8, 8))
  OTHER(rhypot, (x, y), kOne / length(x, y), 2, 1, pairs(-8, 8))
  OTHER(norm3d, (x, y, 0.5), length(x, y, 0.5), 3, 2, pairs(-8, 8))
  OTHER(rnorm4d, (x, y, 0.5, x), kOne / length(x, y, 0.5, x), 2, 1, pairs(-8, 8))
}

static void checkSpecialFunctions() {
  UNARY(erf, erf, 2, 2, within(6))
  WIDE(erfc, call(mpfr_erfc, Real(x)), 4, 5, 10.5, 28)
  WIDE(erfcx, refErfcx(x), 4, 4, 10, 28)
  WIDE(normcdf, call(mpfr_erfc, Real(-x) / kRootTwo) / kTwo, 5, 5, 15, 39)
  OTHER(erfinv, (x), refErfinv(x), 2, 5, within(1))
  OTHER(erfcinv, (x), refErfcinv(x), 4, 6, range(0, 2))
  OTHER(normcdfinv, (x), Real(0.0) - kRootTwo * refErfcinv(2 * x), 5, 8, range(0, 1))
  OTHER(lgamma, (x), refLgamma(x), 6, 4, kLgamma)
  WIDE(tgamma, call(mpfr_gamma, Real(x)), 5, 10, 42, 185)
  UNARY(j0, j0, 9, 7, kBessel)
  UNARY(j1, j1, 9, 7, kBessel)
  UNARY(y0, y0, 9, 7, kBessel)
  UNARY(y1, y1, 9, 7, kBessel)
  OTHER(jn, (17, x), call(mpfr_jn, 17, Real(x)), 0, 0, kHighOrder)
  OTHER(yn, (5, x), call(mpfr_yn, 5, Real(x)), 0, 0, kHighOrder)
  WIDE(cyl_bessel_i0, refBesselI(0, x), 6, 6, 95, 720)
  WIDE(cyl_bessel_i1, refBesselI(1, x), 6, 6, 95, 720)
}

// The host's C library is exact for these.
static void checkExactFunctions() {
  BINARY(fmod, fmod, 0, 0, pairs(-100, 100))
  BINARY(remainder, remainder, 0, 0, pairs(-100, 100))
  BINARY(fdim, dim, 0, 0, pairs(-100, 100))
  OTHER(ldexp, (x, -140), call(mpfr_mul_2si, Real(x), -140), 0, 0, within(1e3))
  OTHER(scalbn, (x, -1060), call(mpfr_mul_2si, Real(x), -1060), 0, 0, within(1e3))
  OTHER(scalbln, (x, 260), call(mpfr_mul_2si, Real(x), 260), 0, 0, within(1e-39))
  OTHER(logb, (x), logb(x), 0, 0, within(8))
  OTHER(round, (x), round(x), 0, 0, within(8))
  OTHER(rint, (x), rint(x), 0, 0, within(8))
}

int main(int argc, char** argv) {
  if ((verbose = argc > 1)) samples = atoi(argv[1]);
  checkExponentials();
  checkTrigonometry();
  checkRoots();
  checkSpecialFunctions();
  checkExactFunctions();
  return failed;
}
