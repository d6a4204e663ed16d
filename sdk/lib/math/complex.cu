// Complex multiplication and division, as clang calls them. Infinities follow Annex G of C.
#include "common.h"

namespace __lockstep {

template <class T>
struct Complex {
  T real, imaginary;
};

template <class T>
INLINE bool isInfinite(Complex<T> z) {
  return abs(z.real) == kInfinity || abs(z.imaginary) == kInfinity;
}
template <class T>
INLINE bool isFinite(Complex<T> z) {
  return isFinite(z.real) && isFinite(z.imaginary);
}
template <class T>
INLINE bool isNan(Complex<T> z) {
  return z.real != z.real && z.imaginary != z.imaginary;
}

// A finite number that points the same way as z.
template <class T>
INLINE Complex<T> direction(Complex<T> z) {
  auto part = [=](T x) {
    return isInfinite(z) ? withSignOf(x, abs(x) == kInfinity) : x != x ? withSignOf(x, 0) : x;
  };
  return {part(z.real), part(z.imaginary)};
}

template <class T>
INLINE Complex<T> product(Complex<T> z, Complex<T> w, T factor = 1) {
  return {factor * (z.real * w.real - z.imaginary * w.imaginary),
          factor * (z.real * w.imaginary + z.imaginary * w.real)};
}

template <class T>
INLINE Complex<T> multiply(Complex<T> z, Complex<T> w) {
  Complex<T> result = product(z, w);
  if (!isNan(result) || !(isInfinite(z) || isInfinite(w))) return result;
  return product<T>(direction(z), direction(w), kInfinity);
}

template <class T>
INLINE Complex<T> divide(Complex<T> z, Complex<T> w) {
  T largest = __builtin_elementwise_maxnum(abs(w.real), abs(w.imaginary));
  int exponent = isFiniteNonzero(largest) ? -normalize(largest).exponent : 0;
  Complex<T> conjugate{scale(w.real, exponent), -scale(w.imaginary, exponent)};
  T norm = conjugate.real * conjugate.real + conjugate.imaginary * conjugate.imaginary;
  Complex<T> top = product(z, conjugate);
  Complex<T> result{scale(top.real / norm, exponent), scale(top.imaginary / norm, exponent)};
  if (!isNan(result)) return result;

  T infinity = withSignOf(w.real, kInfinity);
  if (norm == 0) return {infinity * z.real, infinity * z.imaginary};
  if (isInfinite(z) && isFinite(w)) return product<T>(direction(z), conjugate, kInfinity);
  if (isInfinite(w) && isFinite(z)) return product<T>(z, direction(conjugate), 0);
  return result;
}

#define EXPORT_COMPLEX(T, name, operation)                   \
  EXPORT _Complex T name(T a, T b, T c, T d) {               \
    Complex<T> result = operation<T>({a, b}, {c, d});        \
    return __builtin_complex(result.real, result.imaginary); \
  }
EXPORT_COMPLEX(float, __mulsc3, multiply)
EXPORT_COMPLEX(double, __muldc3, multiply)
EXPORT_COMPLEX(float, __divsc3, divide)
EXPORT_COMPLEX(double, __divdc3, divide)

}  // namespace __lockstep
