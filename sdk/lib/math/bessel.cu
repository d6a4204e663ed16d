// Bessel functions: power series in twice the precision of a double for small arguments, Hankel's
// expansions for large ones, and recurrences for higher orders.
#include "exp_log.h"

namespace __lockstep {

using Wide = Pair<double>;

// From here the smallest term of Hankel's expansions is below a double's precision.
constexpr double kAsymptoticStart = 20;
constexpr int kAsymptoticTerms = 32;

// Sums of the terms t(k) = (x/2)^order (sign x^2/4)^k / (k! (k + order)!), for orders 0 and 1.
struct Series {
  Wide plain;
  Wide weighted;  // Each by the mean of the harmonic numbers of k and k + order.
};

static __device__ Series powerSeries(int order, double x, double sign) {
  Wide step = exactProduct(sign * x / 2, x / 2), term{order ? x / 2 : 1}, harmonic{0.5 * order};
  Series sums{term, term * harmonic};
  for (double k = 1; abs(term.high) > 0x1p-110 * abs(sums.plain.high); ++k) {
    term = term * step / Wide{k * (k + order)};
    harmonic = harmonic + Wide{2 * k + order} / Wide{2 * k * (k + order)};
    sums = {sums.plain + term, sums.weighted + term * harmonic};
  }
  return sums;
}

// log(x / 2) in full precision, which the zeros of Y need.
INLINE Wide logOfHalf(double x) {
  auto [m, exponent] = normalize(x, kRootHalf);
  Wide power = Wide{m - 1} / exactSum(m, 1.0), square = power * power, atanh{0};
  for (double n = 1; n < 44; n += 2, power = power * square) atanh = atanh + power / Wide{n};
  return kLn2<double> * double(exponent - 1) + atanh * 2.0;
}

// The ratio of the k-th term of Hankel's expansions to the one before.
INLINE double hankelRatio(int order, int k, double x) {
  return (4 * order - (2 * k - 1) * (2 * k - 1)) / (8.0 * k) / x;
}

struct Oscillation {
  double j, y;
};

static __device__ Oscillation asymptotic(int order, double x) {
  if (x == kInfinity) return {0, 0};
  double p = 1, q = 0, term = 1;
  for (int k = 1; k < kAsymptoticTerms; k += 2) {
    q += term *= hankelRatio(order, k, x);
    p += term *= -hankelRatio(order, k + 1, x);
  }
  double s, c;
  __lockstep_sincos(x, &s, &c);
  // Of x - (2 order + 1) pi / 4, times the root of two.
  double cosine = order ? s - c : s + c, sine = order ? -s - c : s - c;
  double amplitude = 0.5641895835477563 / sqrt(x);
  return {amplitude * (p * cosine - q * sine), amplitude * (p * sine + q * cosine)};
}

// The zeros below 8, where CUDA bounds the relative error and the series cancels too much.
struct Zero {
  int order;
  Wide place;
  double slope;
};
static __device__ const Zero kZerosOfJ[] = {
    {0, {0x1.33d152e971b40p+1, -0x1.0f539d7da258ep-53}, -0x1.09cdb36551280p-1},
    {0, {0x1.6148f5b2c2e45p+2, 0x1.75054cd60a517p-54}, 0x1.5c6e60a097823p-2},
    {1, {0x1.ea75575af6f09p+1, -0x1.60155a9d1b256p-53}, -0x1.9c6cf582cbf7fp-2},
    {1, {0x1.c0ff5f3b47250p+2, -0x1.b226d9d243827p-54}, 0x1.33518b3874e8ap-2},
};
static __device__ const Zero kZerosOfY[] = {
    {0, {0x1.c982eb8d417eap-1, 0x1.ea9d270347f83p-56}, 0x1.c24371844b88ap-1},
    {0, {0x1.fa9534d98569cp+1, -0x1.f06ae7804384ep-54}, -0x1.9c34256a12a0cp-2},
    {0, {0x1.c581dc4e72103p+2, -0x1.9774a495f56cfp-54}, 0x1.334cca0697a5bp-2},
    {1, {0x1.193bed4dff243p+1, -0x1.bd1e50d219bfdp-55}, 0x1.0aa48442f014bp-1},
    {1, {0x1.5b7fe4e87b02ep+2, 0x1.dfe7bac228e8cp-52}, -0x1.5c7c556f0c19ap-2},
};

// Two terms of Taylor's series if x is next to one of the zeros, else `value`.
template <size_t kCount>
INLINE double mendedAtZeros(const Zero (&zeros)[kCount], int order, double x, double value) {
#pragma unroll
  for (const Zero& zero : zeros) {
    double distance = (x - zero.place.high) - zero.place.low, linear = zero.slope * distance;
    if (zero.order == order && abs(distance) < 0x1p-30)
      value = fma(linear, distance * (-0.5 / zero.place.high), linear);
  }
  return value;
}

// For odd orders, J and I are odd functions.
INLINE double mirrored(int order, double x, double value) {
  return order % 2 ? withSignOf(x, 1) * value : value;
}

static __device__ double firstKind(int order, double x) {
  double a = abs(x);
  if (!(a < kAsymptoticStart)) return mirrored(order, x, asymptotic(order, a).j);
  double sum = rounded(powerSeries(order, a, -1).plain);
  return mirrored(order, x, mendedAtZeros(kZerosOfJ, order, a, sum));
}

static __device__ double secondKind(int order, double x) {
  constexpr Wide kEuler{0x1.2788cfc6fb619p-1, -0x1.6cb90701fbfabp-58};
  constexpr Wide kTwoOverPi{0x1.45f306dc9c883p-1, -0x1.6b01ec5417056p-55};
  if (!(x > 0)) return x == 0 ? -kInfinity : kNan;
  if (x >= kAsymptoticStart) return asymptotic(order, x).y;
  if (order == 1 && x < 0x1p-60) return -kTwoOverPi.high / x;
  Series series = powerSeries(order, x, -1);
  Wide sum = (logOfHalf(x) + kEuler) * series.plain - series.weighted;
  if (order == 1) sum = sum - Wide{1} / Wide{x};
  return mendedAtZeros(kZerosOfY, order, x, rounded(sum * kTwoOverPi));
}

static __device__ double modifiedFirstKind(int order, double x) {
  double a = clamp(abs(x), 0, 1000);
  if (a < kAsymptoticStart) return mirrored(order, x, rounded(powerSeries(order, a, 1).plain));
  double tail = 0;
  for (int k = kAsymptoticTerms; k > 0; --k) tail = -hankelRatio(order, k, a) * (1 + tail);
  double amplitude = 0.3989422804014327 / sqrt(a);
  return mirrored(order, x, scaledExp(fma(amplitude, tail, amplitude), Wide{a}));
}

// The recurrence from orders 0 and 1, which is stable for Y, and for J while the order is below x.
INLINE double recurUpward(int order, double x, double before, double current) {
  for (int k = 1; k < order && isFinite(current); ++k) {
    double next = fma(2.0 * k / x, current, -before);
    before = current;
    current = next;
  }
  return order == 0 ? before : current;
}

static __device__ double firstKindOfOrder(int order, double x) {
  if (order < 0 || x != x) return kNan;
  double a = abs(x);
  int stable = a < order ? int(a) : order;
  double value = recurUpward(stable, a, firstKind(0, a), firstKind(1, a));
  // Above x, the ratios of successive orders come from a continued fraction.
  double ratio = 0;
  for (i64 k = stable < order ? order + 20 + i64(8 * sqrt(double(order))) : 0; k > stable; --k) {
    ratio = a / fma(-a, ratio, 2.0 * k);
    if (k <= order) value *= ratio;
  }
  return mirrored(order, x, value);
}

static __device__ double secondKindOfOrder(int order, double x) {
  return order < 0 ? kNan : recurUpward(order, x, secondKind(0, x), secondKind(1, x));
}

EXPORT_BOTH(T, j0, (T x), firstKind(0, x))
EXPORT_BOTH(T, j1, (T x), firstKind(1, x))
EXPORT_BOTH(T, jn, (int order, T x), firstKindOfOrder(order, x))
EXPORT_BOTH(T, y0, (T x), secondKind(0, x))
EXPORT_BOTH(T, y1, (T x), secondKind(1, x))
EXPORT_BOTH(T, yn, (int order, T x), secondKindOfOrder(order, x))
EXPORT_BOTH(T, cyl_bessel_i0, (T x), modifiedFirstKind(0, x))
EXPORT_BOTH(T, cyl_bessel_i1, (T x), modifiedFirstKind(1, x))

}  // namespace __lockstep
