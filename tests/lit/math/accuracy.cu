// Every maths function stays within the CUDA programming guide's bound, in ulps from the correctly
// rounded result. `-- SAMPLES` takes more samples and prints the largest errors.
//
// RUN: lockstep run --target sm_80 %s -lmpfr
// RUN: lockstep run --target gfx1100 %s -lmpfr
#include "Inputs/integer_reference.h"
#include "Inputs/measure.h"
#include "Inputs/references.h"

using reference::kOne;

static bool printsErrors = false;

// An expression and its reference see x, y and z. T is their type on the device.
#define MEASURE(Type, name, expression, onHost, exact, bound, domain) \
  measure<Type>(                                                      \
      name " in " #Type,                                              \
      [] __device__(Sample<Type> & sample) {                          \
        using T = Type;                                               \
        const T x = sample.x, y = sample.y, z = sample.z;             \
        sample.result = expression;                                   \
      },                                                              \
      onHost,                                                         \
      [](double x, double y, double z) -> Real {                      \
        using T = Type;                                               \
        return exact;                                                 \
      },                                                              \
      Bound{bound}, domain)
#define ROW(name, single, twice)                                       \
  {                                                                    \
    const std::string errors = single + " | " + twice;                 \
    if (printsErrors) printf("| `%s` | %s |\n", name, errors.c_str()); \
  }
#define IN_DOMAINS(name, arguments, exact, floatBound, doubleBound, floatDomain, doubleDomain)  \
  ROW(#name, MEASURE(float, #name, name##f arguments, nullptr, exact, floatBound, floatDomain), \
      MEASURE(double, #name, name arguments, nullptr, exact, doubleBound, doubleDomain))
#define CHECK(name, arguments, exact, floatBound, doubleBound, domain) \
  IN_DOMAINS(name, arguments, exact, floatBound, doubleBound, domain, domain)
#define UNARY(name, mpfrName, ...) CHECK(name, (x), call(mpfr_##mpfrName, Real(x)), __VA_ARGS__)
#define BINARY(name, mpfrName, ...) \
  CHECK(name, (x, y), call(mpfr_##mpfrName, Real(x), Real(y)), __VA_ARGS__)
#define WIDE(name, exact, floatBound, doubleBound, floatLimit, doubleLimit) \
  IN_DOMAINS(name, (x), exact, floatBound, doubleBound, within(floatLimit), within(doubleLimit))
// The host has these from CUDA, not from C. The call goes through the overload for float.
#define ALSO_ON_HOST(name, exact, floatBound, doubleBound, domain)                            \
  ROW(#name,                                                                                  \
      MEASURE(                                                                                \
          float, #name, name(x), [](float x) { return name(x); }, exact, floatBound, domain), \
      MEASURE(                                                                                \
          double, #name, name(x), [](double x) { return name(x); }, exact, doubleBound, domain))
#define EXPRESSION(name, expression, exact, floatBound, doubleBound, domain)      \
  ROW(name, MEASURE(float, name, expression, nullptr, exact, floatBound, domain), \
      MEASURE(double, name, expression, nullptr, exact, doubleBound, domain))
#define FAST(name, expression, exact, bound, domain) \
  ROW(name, MEASURE(float, name, expression, nullptr, exact, bound, domain), "")

static Domain range(double low, double high, double step = 0.5, std::vector<double> points = {}) {
  return {low, high, step, points};
}
static Domain within(double limit, double step = 0.5, std::vector<double> points = {}) {
  return {-limit, limit, step, points};
}
static Domain several(double limit, double (*second)(Random&, double, int) = nullptr) {
  return {-limit, limit, 0.5, {}, 3, second};
}

// An exponent that brings a power of x anywhere in the type's range.
static double exponentFor(Random& random, double x, int bias) {
  const double y = random.between(-1.2 * bias, 1.05 * bias) / log2(fabs(x));
  return x < 0 || !std::isfinite(y) ? fmin(rint(y), 1e18) : y;
}
static double wholeExponentFor(Random& random, double x, int bias) {
  return std::clamp(rint(exponentFor(random, x, bias)), -2e9, 2e9);
}
static double anyScale(Random& random, double, int bias) {
  return rint(random.between(-2.4 * bias, 2.4 * bias)) * (random.bits() % 16 ? 1 : 1 << 19);
}
static double anyOrder(Random& random, double, int) {
  return random.bits() % 8 ? random.bits() % 24 : 128;
}
static double nearFirst(Random& random, double x, int) { return x * random.between(-4, 4); }

// The second results of the functions that have two.
template <class T>
__device__ T ofSincos(T x, bool inHalfTurns, bool wantsCosine) {
  T sine, cosine;
  inHalfTurns ? sincospi(x, &sine, &cosine) : sincos(x, &sine, &cosine);
  return wantsCosine ? cosine : sine;
}
__device__ float ofFastSincos(float x, bool wantsCosine) {
  float sine, cosine;
  __sincosf(x, &sine, &cosine);
  return wantsCosine ? cosine : sine;
}
template <class T>
__device__ T ofFrexp(T x, bool wantsExponent) {
  int exponent;
  const T fraction = frexp(x, &exponent);
  return !wantsExponent ? fraction : isfinite(x) ? exponent : 0;
}
template <class T>
__device__ T ofModf(T x, bool wantsWhole) {
  T whole;
  const T fraction = modf(x, &whole);
  return wantsWhole ? whole : fraction;
}
template <class T>
__device__ T ofRemquo(T x, T y, bool wantsQuotient) {
  int quotient;
  const T rest = remquo(x, y, &quotient);
  return !wantsQuotient ? rest : isnan(rest) ? 0 : quotient % 8;
}
__device__ float normOf(float x, float y, float z, bool reciprocal) {
  const float values[] = {x, y, z, x, 0};
  return reciprocal ? rnormf(5, values) : normf(5, values);
}
__device__ double normOf(double x, double y, double z, bool reciprocal) {
  const double values[] = {x, y, z, x, 0};
  return reciprocal ? rnorm(5, values) : norm(5, values);
}

static void checkExponentials() {
  WIDE(exp, call(mpfr_exp, Real(x)), 2, 1, 105, 750)
  WIDE(exp2, call(mpfr_exp2, Real(x)), 2, 1, 152, 1080)
  WIDE(exp10, call(mpfr_exp10, Real(x)), 2, 1, 46, 325)
  UNARY(expm1, expm1, 1, 1, within(45, M_LN2 / 2, {88.72, 709.78}))
  UNARY(log, log, 1, 1, range(0, 4, M_SQRT1_2, {1}))
  UNARY(log2, log2, 1, 1, range(0, 4, M_SQRT1_2, {1}))
  UNARY(log10, log10, 2, 1, range(0, 4, M_SQRT1_2, {1, 10}))
  UNARY(log1p, log1p, 1, 1, range(-1, 3))
  BINARY(pow, pow, 4, 2, several(40))
  EXPRESSION("pow, to its limits", pow(x, y), call(mpfr_pow, Real(x), Real(y)), 4, 2,
             several(2, exponentFor))
  WIDE(sinh, call(mpfr_sinh, Real(x)), 3, 2, 90, 712)
  WIDE(cosh, call(mpfr_cosh, Real(x)), 2, 1, 90, 712)
  UNARY(tanh, tanh, 2, 1, within(8))
  UNARY(asinh, asinh, 3, 3, within(8))
  UNARY(acosh, acosh, 4, 3, range(1, 4))
  UNARY(atanh, atanh, 3, 2, within(1))
#ifdef __LOCKSTEP__
  CHECK(powi, (x, int(y)), call(mpfr_pow_si, Real(x), long(y)), 4, 2, several(2, wholeExponentFor))
#endif
}

static void checkTrigonometry() {
  // The float and the double that come nearest to a multiple of pi / 2.
  const Domain angles = within(2e5, M_PI_2, {0x1.f37c8ap+95, 0x1.6ac5b262ca1ffp+849});
  UNARY(sin, sin, 2, 2, angles)
  UNARY(cos, cos, 2, 2, angles)
  UNARY(tan, tan, 4, 2, angles)
  EXPRESSION("sincos", ofSincos(x, false, y > 0), call(y > 0 ? mpfr_cos : mpfr_sin, Real(x)), 2, 2,
             within(2e9, M_PI_2))
  ALSO_ON_HOST(sinpi, call(mpfr_sinpi, Real(x)), 1, 2, within(4, 0.25))
  ALSO_ON_HOST(cospi, call(mpfr_cospi, Real(x)), 1, 2, within(4, 0.25))
  EXPRESSION("sincospi", ofSincos(x, true, y > 0), call(y > 0 ? mpfr_cospi : mpfr_sinpi, Real(x)),
             1, 2, within(1e7))
  UNARY(asin, asin, 2, 2, within(1))
  UNARY(acos, acos, 2, 2, within(1))
  UNARY(atan, atan, 2, 2, within(8))
  IN_DOMAINS(atan2, (x, y), call(mpfr_atan2, Real(x), Real(y)), 3, 2, several(8), several(8))
  EXPRESSION("atan2, near diagonals", atan2(x, y), call(mpfr_atan2, Real(x), Real(y)), 3, 2,
             several(8, nearFirst))
}

static void checkRoots() {
  using reference::length;
  ALSO_ON_HOST(rsqrt, kOne / call(mpfr_sqrt, Real(x)), 2, 1, range(0, 4))
  UNARY(cbrt, cbrt, 1, 1, within(8))
  ALSO_ON_HOST(rcbrt, kOne / call(mpfr_cbrt, Real(x)), 1, 1, within(8))
  BINARY(hypot, hypot, 3, 2, several(8))
  CHECK(rhypot, (x, y), kOne / length(x, y), 2, 1, several(8, nearFirst))
  CHECK(norm3d, (x, y, z), length(x, y, z), 3, 2, several(8))
  CHECK(rnorm3d, (x, y, z), kOne / length(x, y, z), 2, 1, several(8))
  CHECK(norm4d, (x, y, y, x), length(x, y, y, x), 3, 2, several(8, nearFirst))
  CHECK(rnorm4d, (x, y, z, x), kOne / length(x, y, z, x), 2, 1, several(8))
  // The guide has no bound for these, so they get those of norm4d.
  EXPRESSION("norm", normOf(x, y, z, false), length(x, y, z, x), 3, 2, several(8))
  EXPRESSION("rnorm", normOf(x, y, z, true), kOne / length(x, y, z, x), 2, 1, several(8))
}

static void checkErrorAndGamma() {
  // The guide has no bound around lgamma's negative zeros.
  const Bound floatLgamma{6, 1e-6, [](double x, double) { return x > -10.001 && x < -2.264; }};
  const Bound doubleLgamma{4, 1e-13, [](double x, double) { return x > -23.0001 && x < -2.2637; }};
  UNARY(erf, erf, 2, 2, within(6))
  WIDE(erfc, call(mpfr_erfc, Real(x)), 4, 5, 10.5, 28)
  ALSO_ON_HOST(erfcx, reference::erfcx(x), 4, 4, within(28))
  ALSO_ON_HOST(normcdf, reference::normcdf(x), 5, 5, within(39))
  ALSO_ON_HOST(erfinv, reference::erfinv(x), 2, 5, within(1))
  ALSO_ON_HOST(erfcinv, reference::erfcinv(x), 4, 6, range(0, 2))
  ALSO_ON_HOST(normcdfinv, reference::normcdfinv(x), 5, 8, range(0, 1))
  CHECK(lgamma, (x), reference::lgamma(x), floatLgamma, doubleLgamma,
        within(30, 0.5, {1, 2, -2.2637}))
  EXPRESSION("lgamma, negative", lgamma(x), reference::lgamma(x), floatLgamma, doubleLgamma,
             range(-2.26, 0, 1, {-0x1.15ffb928e507p+1, -0x1.977389545c7abp-3}))
  WIDE(tgamma, call(mpfr_gamma, Real(x)), 5, 10, 42, 185)
}

static void checkBessel() {
  const auto beyondEight = [](double x, double) { return fabs(x) >= 8; };
  const Bound single{9, 2.2e-6, beyondEight}, twice{7, 5e-12, beyondEight};
  const auto zeros = [](std::vector<double> points) { return within(40, 0.5, points); };
  UNARY(j0, j0, single, twice, zeros({2.404825557695773, 5.520078110286311}))
  UNARY(j1, j1, single, twice, zeros({3.8317059702075125, 7.015586669815619}))
  UNARY(y0, y0, single, twice, zeros({0.8935769662791675, 3.957678419314858, 7.086051060301773}))
  UNARY(y1, y1, single, twice, zeros({2.197141326031017, 5.429681040794135}))
  // The guide's absolute bounds, here for every order and argument.
  const auto always = [](double, double) { return true; };
  const Bound singleOrder{0, 2.2e-6, always}, twiceOrder{0, 5e-12, always};
  CHECK(jn, (int(y), x), call(mpfr_jn, long(y), Real(x)), singleOrder, twiceOrder,
        several(150, anyOrder))
  CHECK(yn, (int(y), x), call(mpfr_yn, long(y), Real(x)), singleOrder, twiceOrder,
        several(150, anyOrder))
  WIDE(cyl_bessel_i0, reference::besselI(0, x), 6, 6, 95, 720)
  WIDE(cyl_bessel_i1, reference::besselI(1, x), 6, 6, 95, 720)
}

static void checkExactFunctions() {
#define WHOLE(name, mpfrName) UNARY(name, mpfrName, 0, 0, within(8, 0.5, {0x1p23, 0x1p52}))
#define INTEGER(name, mpfrName)                                                                \
  CHECK(name, (x), double(toInteger<long>(call(mpfr_##mpfrName, Real(x)).to<double>())), 0, 0, \
        within(8, 0.5, {0x1p23, 0x1p52, 0x1p63}))
#define SCALING(name) \
  CHECK(name, (x, int(y)), call(mpfr_mul_2si, Real(x), long(y)), 0, 0, several(8, anyScale))
  using reference::exponentOf;
  UNARY(sqrt, sqrt, 0, 0, range(0, 4))
  UNARY(fabs, abs, 0, 0, within(8))
  CHECK(fma, (x, y, z), reference::fma(x, y, z), 0, 0, several(8))
  BINARY(fmin, min, 0, 0, several(8))
  BINARY(fmax, max, 0, 0, several(8))
  BINARY(fdim, dim, 0, 0, several(100))
  BINARY(fmod, fmod, 0, 0, several(100))
  BINARY(remainder, remainder, 0, 0, several(100))
  EXPRESSION("remquo", ofRemquo(x, y, z > 0),
             z > 0 ? Real(reference::quotientBits(x, y)) : call(mpfr_remainder, Real(x), Real(y)),
             0, 0, several(100))
  WHOLE(floor, rint_floor)
  WHOLE(ceil, rint_ceil)
  WHOLE(trunc, rint_trunc)
  WHOLE(round, rint_round)
  WHOLE(rint, rint)
  WHOLE(nearbyint, rint)
  INTEGER(lrint, rint)
  INTEGER(llrint, rint)
  INTEGER(lround, rint_round)
  INTEGER(llround, rint_round)
  SCALING(ldexp)
  SCALING(scalbn)
  SCALING(scalbln)
  EXPRESSION("frexp", ofFrexp(x, y > 0),
             y > 0 ? Real(exponentOf(x)) : call(mpfr_div_2si, Real(x), long(exponentOf(x))), 0, 0,
             several(8))
  EXPRESSION("modf", ofModf(x, y > 0),
             y > 0           ? call(mpfr_rint_trunc, Real(x))
             : std::isinf(x) ? Real(1 / x)
                             : call(mpfr_frac, Real(x)),
             0, 0, several(8))
  // MPFR has nothing like these, so the C library is their reference.
  CHECK(copysign, (x, y), copysign(x, y), 0, 0, several(8))
  CHECK(nextafter, (x, y), std::nextafter(T(x), T(y)), 0, 0, several(8))
  CHECK(logb, (x), logb(x), 0, 0, within(8))
  CHECK(ilogb, (x), double(ilogb(x)), 0, 0, within(8))
  CHECK(nan, (""), NAN, 0, 0, within(1))
  EXPRESSION("isnan and its kin",
             !!isnan(x) + 2 * !!isinf(x) + 4 * !!isfinite(x) + 8 * !!signbit(x),
             std::isnan(x) + 2 * std::isinf(x) + 4 * std::isfinite(x) + 8.0 * std::signbit(x), 0, 0,
             within(8))
  ROW("fdivide",
      MEASURE(float, "fdividef", fdividef(x, y), nullptr, Real(x) / Real(y), 0, several(8)),
      MEASURE(double, "fdivide", fdivide(x, y), nullptr, Real(x) / Real(y), 0, several(8)))
}

static void checkFastIntrinsics() {
  const auto nearOne = [](double x, double) { return x >= 0.5 && x <= 2; };
  const auto oneTurn = [](double x, double) { return fabs(x) <= M_PI; };
  const Bound sine{0, exp2(-21.41), oneTurn, 0, oneTurn},
      cosine{0, exp2(-21.19), oneTurn, 0, oneTurn};
  const Bound ofExp{2, 0, nullptr, 1.173}, ofExp10{2, 0, nullptr, 2.97};
  const Bound ofLog{3, exp2(-21.41), nearOne}, ofLog2{2, exp2(-22), nearOne},
      ofLog10{3, exp2(-24), nearOne};
  const Bound ofDivision{
      2, 0, nullptr, 0, [](double, double y) { return fabs(y) >= 0x1p-126 && fabs(y) <= 0x1p126; }};
  FAST("__expf", __expf(x), call(mpfr_exp, Real(x)), ofExp, within(105, 0.5, {-0x1.62ead8p+5}))
  FAST("__exp10f", __exp10f(x), call(mpfr_exp10, Real(x)), ofExp10,
       within(46, 0.5, {-0x1.34441ap+4}))
  FAST("__logf", __logf(x), call(mpfr_log, Real(x)), ofLog, range(0, 4))
  FAST("__log2f", __log2f(x), call(mpfr_log2, Real(x)), ofLog2, range(0, 4))
  FAST("__log10f", __log10f(x), call(mpfr_log10, Real(x)), ofLog10, range(0, 4))
  FAST("__sinf", __sinf(x), call(mpfr_sin, Real(x)), sine, within(M_PI, M_PI_4))
  FAST("__cosf", __cosf(x), call(mpfr_cos, Real(x)), cosine, within(M_PI, M_PI_4))
  FAST("__sincosf", ofFastSincos(x, y > 0), call(y > 0 ? mpfr_cos : mpfr_sin, Real(x)), sine,
       within(M_PI, M_PI_4))
  FAST("__fdividef", __fdividef(x, y), Real(x) / Real(y), ofDivision, several(8))
  // A relative error of 2^-11 is at least this many ulps.
  FAST("__tanhf", __tanhf(x), call(mpfr_tanh, Real(x)), 4096, within(8))

  // The guide derives these from the others' bounds, which for such arguments gives:
  const auto small = [](double x, double) { return fabs(x) <= 1; };
  const Bound ofTan{0, 2.5e-6, small, 0, small};
  const auto moderate = [](double x, double y) { return x >= 0.25 && x <= 4 && fabs(y) <= 4; };
  const Bound ofPow{0, 2e-6, moderate, 0, moderate};
  FAST("__tanf", __tanf(x), call(mpfr_tan, Real(x)), ofTan, within(1))
  FAST("__powf", __powf(x, y), call(mpfr_pow, Real(x), Real(y)), ofPow, several(4))
}

int main(int argc, char** argv) {
  if ((printsErrors = argc > 1)) samplesEach = atoi(argv[1]);
  checkExponentials();
  checkTrigonometry();
  checkRoots();
  checkErrorAndGamma();
  checkBessel();
  checkExactFunctions();
  checkFastIntrinsics();
  return anyOutOfBounds;
}
