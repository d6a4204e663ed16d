// Measures a function's largest error on seeded samples.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "launch.h"
#include "real.h"
#include "samples.h"

template <class T>
struct Sample {
  T x, y, z, result;
};

// Where a function's interest lies. Samples also come from all other numbers.
struct Domain {
  double low, high;
  double step = 0.5;                // Samples gather around its multiples,
  std::vector<double> points = {};  // and at and around these.
  int arguments = 1;
  // Gives y, for functions that need one to suit x.
  double (*second)(Random& random, double x, int bias) = nullptr;
};

struct Bound {
  double ulps;
  // Where the guide bounds the absolute error instead. It is relative for results above one.
  double absolute = 0;
  bool (*isAbsolute)(double x, double y) = nullptr;
  double ulpsPerUnit = 0;  // Of |x|.
  bool (*applies)(double x, double y) = nullptr;
};

struct Errors {
  double ulps = 0, absolute = 0;
  double shareOfBound = 0;
};

inline int samplesEach = 96;
inline bool anyOutOfBounds = false;

template <class T>
T sampleOf(Random& random, const Domain& domain) {
  const double uniform = random.between(domain.low, domain.high);
  const double sign = domain.low < 0 && random.bits() % 2 ? -1 : 1;
  const double point =
      domain.points.empty() || random.bits() % 2
          ? std::rint(std::ldexp(uniform, -int(random.bits() % 8)) / domain.step) * domain.step
          : domain.points[random.bits() % domain.points.size()];
  switch (random.bits() % 8) {
    case 0:
      return random.anyValue<T>();
    case 1:
      return sign * std::exp2(random.between(-60, 60));
    case 2:
      return sign * std::numeric_limits<T>::min() * std::exp2(random.between(-30, 4));
    case 3:
      return random.near(T(point));
    case 4:
      return point + std::ldexp(random.between(-1, 1), -int(random.bits() % (6 * sizeof(T))));
    case 5:
      return std::ldexp(uniform, -int(random.bits() % 12));
    default:
      return uniform;
  }
}

template <class T>
std::vector<Sample<T>> samplesOf(const Domain& domain) {
  const int specials = domain.arguments > 1 && !domain.second ? kSpecialPairs : kSpecialValues;
  std::vector<Sample<T>> samples;
  Random random;
  for (int i = 0; i < specials + samplesEach; ++i) {
    const auto next = [&](int special) {
      return i < specials ? specialValue<T>(special) : sampleOf<T>(random, domain);
    };
    Sample<T> sample{next(i), next(i / kSpecialValues), next(i * 7 + i / kSpecialValues)};
    if (domain.second)
      sample.y = domain.second(random, sample.x, std::numeric_limits<T>::max_exponent);
    samples.push_back(sample);
  }
  for (const double point : domain.points) samples.push_back({T(point), 1, 1});
  return samples;
}

template <class T>
void judge(const char* name, const Sample<T>& sample, T got, const Real& exact, const Bound& bound,
           Errors& worst) {
  const T want = exact.to<T>();
  double share;
  if (bound.isAbsolute && bound.isAbsolute(sample.x, sample.y) && std::isfinite(want) &&
      got == got) {
    const double error =
        std::fabs((Real(got) - exact).to<double>()) / std::max<T>(1, std::fabs(want));
    worst.absolute = std::max(worst.absolute, error);
    share = error / bound.absolute;
  } else {
    const double error = ulpsApart(got, want);
    const double growth = bound.ulpsPerUnit == 0
                              ? 0
                              : std::floor(std::fmin(std::fabs(sample.x), 200) * bound.ulpsPerUnit);
    worst.ulps = std::max(worst.ulps, error);
    share = error == 0 ? 0 : error / (bound.ulps + growth);
  }
  if (share > std::max(worst.shareOfBound, 1.0)) {
    printf("%s with %a, %a, %a: got %a, want %a\n", name, sample.x, sample.y, sample.z, got, want);
    anyOutOfBounds = true;
  }
  worst.shareOfBound = std::max(worst.shareOfBound, share);
}

// The errors, and in brackets their bounds. `onHost` is null if only the device has the function.
template <class T, class Function>
std::string measure(const char* name, Function function, T (*onHost)(T x),
                    Real (*reference)(double x, double y, double z), const Bound& bound,
                    const Domain& domain) {
  std::vector<Sample<T>> samples = samplesOf<T>(domain);
  onDevice(samples, function);
  Errors device, host;
  for (const Sample<T>& sample : samples) {
    if (bound.applies && !bound.applies(sample.x, sample.y)) continue;
    const Real exact = reference(sample.x, sample.y, sample.z);
    judge(name, sample, sample.result, exact, bound, device);
    if (onHost)
      judge(("the host's " + std::string(name)).c_str(), sample, onHost(sample.x), exact, bound,
            host);
  }
  char ulps[40] = "", absolute[40] = "";
  if (bound.ulpsPerUnit != 0) {
    sprintf(ulps, "%.0f%% of the bound", 100 * device.shareOfBound);
  } else if (bound.ulps != 0 || !bound.isAbsolute) {
    sprintf(ulps, "%g (%g)", device.ulps, bound.ulps);
  }
  if (bound.isAbsolute) sprintf(absolute, "%.1e (%.1e)", device.absolute, bound.absolute);
  return std::string(ulps) + (*ulps && *absolute ? ", " : "") + absolute;
}
