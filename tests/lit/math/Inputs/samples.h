// Floating-point inputs, and the distance between results.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

class Random {
 public:
  uint64_t bits() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }

  double between(double low, double high) { return low + (high - low) * (bits() * 0x1p-64); }

  template <class T>
  T anyValue() {
    uint64_t pattern = bits();
    T value;
    memcpy(&value, &pattern, sizeof value);
    return value;
  }

  // The value, or one of its three neighbours on either side.
  template <class T>
  T near(T value) {
    const T toward = bits() % 2 ? INFINITY : -INFINITY;
    for (int steps = bits() % 4; steps > 0; --steps) value = std::nextafter(value, toward);
    return value;
  }

 private:
  uint64_t state_ = 0;
};

constexpr int kSpecialValues = 20, kSpecialPairs = kSpecialValues * kSpecialValues;

template <class T>
T specialValue(int index) {
  using Limits = std::numeric_limits<T>;
  const T magnitudes[kSpecialValues / 2] = {0, Limits::denorm_min(), Limits::min(), 0.5, 1, 2,
                                            3, Limits::max(),        INFINITY,      NAN};
  T magnitude = magnitudes[index / 2 % (kSpecialValues / 2)];
  return index % 2 ? -magnitude : magnitude;
}

// How many values of the type lie from one to the other. A wrong NaN, or a zero of the wrong sign,
// is infinitely far.
template <class T>
double ulpsApart(T got, T want) {
  if (std::isnan(got) || std::isnan(want))
    return std::isnan(got) == std::isnan(want) ? 0 : INFINITY;
  if (got == 0 && want == 0) return std::signbit(got) == std::signbit(want) ? 0 : INFINITY;
  auto rank = [](T x) {
    T magnitude = std::fabs(x);
    uint64_t bits = 0;
    memcpy(&bits, &magnitude, sizeof x);
    return x < 0 ? -1.0L * bits : bits;
  };
  return fabsl(rank(got) - rank(want));
}
