// The tables of one 16-bit format. The including namespace gives One, Two, kFormat, the other
// format as Other and kOtherFormat, DOUBLED, which makes a pair of one value, and NAME(before,
// after), an identifier with the format's name in the middle.

inline double nearest(long double x) { return kFormat.round(x); }

// Both halves of a pair, which a row can take one by one.
#define PAIR(ROW, expression, low, high) ROW((expression).x, low) ROW((expression).y, high)

struct Conversions {
  static constexpr int kMostRows = 110;
  One h;
  float f;
  double d;
  long long n;

#define FROM(name, T, value)                                             \
  BOTH(NAME(__##name##2, _rn)(T(value)), kFormat.round(T(value)))        \
  ROW(NAME(__##name##2, _rz)(T(value)), kFormat.round(T(value), truncl)) \
  ROW(NAME(__##name##2, _ru)(T(value)), kFormat.round(T(value), ceill))  \
  ROW(NAME(__##name##2, _rd)(T(value)), kFormat.round(T(value), floorl)) \
  BOTH(One(T(value)), kFormat.round(T(value)))
#define TOWARD_ZERO(name, T)                               \
  BOTH(NAME(__, 2##name##_rz)(h), toInteger<T>(truncl(x))) \
  BOTH(T(h), toInteger<T>(truncl(x)))
#define INTEGER(name, T)                                 \
  FROM(name, T, n)                                       \
  TOWARD_ZERO(name, T)                                   \
  ROW(NAME(__, 2##name##_rn)(h), toInteger<T>(rintl(x))) \
  ROW(NAME(__, 2##name##_ru)(h), toInteger<T>(ceill(x))) \
  ROW(NAME(__, 2##name##_rd)(h), toInteger<T>(floorl(x)))

  __host__ __device__ void rows(Results& results) const {
    ON_HOST(const double x = kFormat.valueOf(h);)
    FROM(float, float, f)
    INTEGER(short, int16_t)
    INTEGER(ushort, uint16_t)
    INTEGER(int, int32_t)
    INTEGER(uint, uint32_t)
    INTEGER(ll, int64_t)
    INTEGER(ull, uint64_t)
    TOWARD_ZERO(char, int8_t)
    TOWARD_ZERO(uchar, uint8_t)
    BOTH(NAME(__, 2float)(h), x)
    BOTH(NAME(__float2, )(f), nearest(f))
    BOTH(NAME(__double2, )(d), nearest(d))
    BOTH(One(d), nearest(d))
    BOTH(Other(h), kOtherFormat.round(x))
    BOTH(bool(h), x != 0)
    BOTH(NAME(__ushort_as_, )(NAME(__, _as_short)(h)), x)
    BOTH(NAME(__short_as_, )(NAME(__, _as_ushort)(h)), x)
  }
};

struct Moves {
  static constexpr int kMostRows = 30;
  One h, g;
  float f;

  __host__ __device__ void rows(Results& results) const {
    ON_HOST(const double x = kFormat.valueOf(h), y = kFormat.valueOf(g);)
    const Two p = NAME(make_, 2)(h, g), q = NAME(__halves2, 2)(g, -h);
    PAIR(BOTH, NAME(__, 22float2)(p), x, y)
    PAIR(BOTH, NAME(__float2, 2_rn)(f), nearest(f), nearest(f))
    PAIR(BOTH, NAME(__floats2, 2_rn)(f, -f), nearest(f), nearest(-f))
    PAIR(BOTH, NAME(__float22, 2_rn)(make_float2(f, -f)), nearest(f), nearest(-f))
    PAIR(BOTH, NAME(__low2, 2)(p), x, x)
    PAIR(BOTH, NAME(__high2, 2)(p), y, y)
    PAIR(BOTH, NAME(__lows2, 2)(p, q), x, y)
    PAIR(BOTH, NAME(__highs2, 2)(p, q), y, -x)
    PAIR(BOTH, __lowhigh2highlow(p), y, x)
    PAIR(BOTH, DOUBLED(h), x, x)
    BOTH(NAME(__low2, )(p), x)
    BOTH(NAME(__high2, )(p), y)
    BOTH(__low2float(p), x)
    BOTH(__high2float(p), y)
  }
};

struct Arithmetic {
  static constexpr int kMostRows = 190;
  One a, b, c, padding;

  // A definition sees x, y and z, which are a, b and c, or for the high halves b, c and a.
#define DEFINED(low, ...) \
  [](double x, double y, double z) { return __VA_ARGS__; }(v[!low], v[1 + !low], v[low ? 2 : 0])
#define FORMS(ROW, one, two, ...)      \
  ROW(one, DEFINED(true, __VA_ARGS__)) \
  PAIR(ROW, two, DEFINED(true, __VA_ARGS__), DEFINED(false, __VA_ARGS__))
#define BINARY(name, sign)                                                       \
  FORMS(BOTH, name(a, b), name##2(p, q), nearest(x sign y))                      \
  FORMS(BOTH, name##_rn(a, b), name##2_rn(p, q), nearest(x sign y))              \
  FORMS(BOTH, name##_sat(a, b), name##2_sat(p, q), saturated(nearest(x sign y))) \
  OPERATOR(sign)
#define OPERATOR(sign)                               \
  FORMS(BOTH, a sign b, p sign q, nearest(x sign y)) \
  FORMS(BOTH, (one = a) sign## = b, (two = p) sign## = q, nearest(x sign y))
#define COMPARISON(name, ...)                                                            \
  BOTH(__h##name(a, b), DEFINED(true, __VA_ARGS__))                                      \
  PAIR(BOTH, __h##name##2(p, q), double(DEFINED(true, __VA_ARGS__)),                     \
       double(DEFINED(false, __VA_ARGS__)))                                              \
  BOTH(__h##name##2_mask(p, q),                                                          \
       0xffffu * DEFINED(true, __VA_ARGS__) + 0xffff0000u * DEFINED(false, __VA_ARGS__)) \
  BOTH(__hb##name##2(p, q), DEFINED(true, __VA_ARGS__) && DEFINED(false, __VA_ARGS__))
#define RELATION(name, sign)                              \
  COMPARISON(name, x sign y && !std::isunordered(x, y))   \
  COMPARISON(name##u, x sign y || std::isunordered(x, y)) \
  BOTH(a sign b, DEFINED(true, x sign y))                 \
  BOTH(p sign q, DEFINED(true, x sign y) && DEFINED(false, x sign y))

  __host__ __device__ void rows(Results& results) const {
    ON_HOST(const double v[] = {kFormat.valueOf(a), kFormat.valueOf(b), kFormat.valueOf(c)};)
    const Two p(a, b), q(b, c), r(c, a);
    One one;
    Two two;
    BINARY(__hadd, +)
    BINARY(__hsub, -)
    BINARY(__hmul, *)
    OPERATOR(/)
    FORMS(BOTH, __hdiv(a, b), __h2div(p, q), nearest(x / y))
    FORMS(ROW, __hfma(a, b, c), __hfma2(p, q, r), nearest(fused(x, y, z)))
    FORMS(ROW, __hfma_sat(a, b, c), __hfma2_sat(p, q, r), saturated(nearest(fused(x, y, z))))
    FORMS(ROW, __hfma_relu(a, b, c), __hfma2_relu(p, q, r), rectified(nearest(fused(x, y, z))))
    PAIR(ROW, __hcmadd(p, q, r), nearest(fused(-v[1], v[2], nearest(fused(v[0], v[1], v[2])))),
         nearest(fused(v[1], v[1], nearest(fused(v[0], v[2], v[0])))))
    FORMS(BOTH, __hneg(a), __hneg2(p), -x)
    FORMS(BOTH, __habs(a), __habs2(p), fabs(x))
    FORMS(BOTH, -a, -p, -x)
    FORMS(BOTH, ++(one = a), ++(two = p), nearest(x + 1))
    FORMS(BOTH, ((one = a)--, one), ((two = p)--, two), nearest(x - 1))
    FORMS(BOTH, __hmin(a, b), __hmin2(p, q), -greatest(-x, -y))
    FORMS(BOTH, __hmax(a, b), __hmax2(p, q), greatest(x, y))
    FORMS(BOTH, __hmin_nan(a, b), __hmin2_nan(p, q), x != x || y != y ? NAN : -greatest(-x, -y))
    FORMS(BOTH, __hmax_nan(a, b), __hmax2_nan(p, q), x != x || y != y ? NAN : greatest(x, y))
    FORMS(BOTH, One(float(__hisnan(a))), __hisnan2(p), double(x != x))
    BOTH(__hisinf(a), std::isinf(v[0]) ? v[0] < 0 ? -1 : 1 : 0)
    RELATION(eq, ==)
    RELATION(ne, !=)
    RELATION(lt, <)
    RELATION(le, <=)
    RELATION(gt, >)
    RELATION(ge, >=)
  }
};

struct Functions {
  static constexpr int kMostRows = 17;
  One h, padding;

  // The pair's form calls the single one.
#define FUNCTION(name, ...) ROW(h2##name(Two(h, h)).y, nearest(__VA_ARGS__))

  __host__ __device__ void rows(Results& results) const {
    ON_HOST(const double x = kFormat.valueOf(h);)
    FUNCTION(ceil, ceil(x))
    FUNCTION(floor, floor(x))
    FUNCTION(trunc, trunc(x))
    FUNCTION(rint, rint(x))
    FUNCTION(rcp, 1 / x)
    FUNCTION(sqrt, sqrt(x))
    FUNCTION(rsqrt, 1 / sqrt(x))
    FUNCTION(exp, exp(x))
    FUNCTION(exp2, exp2(x))
    FUNCTION(exp10, exp10(x))
    FUNCTION(log, log(x))
    FUNCTION(log2, log2(x))
    FUNCTION(log10, log10(x))
    FUNCTION(sin, sin(x))
    FUNCTION(cos, cos(x))
    FUNCTION(tanh, tanh(x))
    ROW(abs(NAME(__, _as_short)(htanh_approx(h)) - NAME(__, _as_short)(htanh(h))) <= 1, true)
  }
};

inline void check(int effort) {
  Random random;
  const auto one = [&] { return NAME(__ushort_as_, )(kFormat.sample(random)); };
  checkTable(1000 * effort, [&](int) {
    return Conversions{one(), random.near(float(kFormat.awkward(random))),
                       random.near(kFormat.awkward(random)), kFormat.awkwardInteger(random)};
  });
  checkTable(100, [&](int) { return Moves{one(), one(), float(kFormat.awkward(random))}; });
  checkTable(1000 * effort, [&](int) { return Arithmetic{one(), one(), one()}; });
  checkTable(1 << 16, [](int bits) { return Functions{NAME(__ushort_as_, )(bits)}; });
}

#undef NAME
#undef DOUBLED
