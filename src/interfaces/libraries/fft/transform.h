// What a plan computes. It works in double precision, whatever the data's.
#pragma once

#include <array>
#include <mutex>
#include <optional>

#include "interfaces/libraries/common/virtual_gpu.h"
#include "interfaces/libraries/fft/line.h"

namespace lockstep::libraries::fft {

/// The last varies fastest. A transform of fewer dimensions starts with ones.
using Sizes = std::array<int64_t, 3>;

/// Where a batch of arrays lies, in elements.
struct Layout {
  Sizes sizes;
  int64_t stride = 1;
  int64_t distance = 0;
};

enum class Kind : uint8_t { ComplexToComplex, RealToComplex, ComplexToReal };

struct Problem {
  Kind kind = Kind::ComplexToComplex;
  bool isDouble = false;
  Sizes sizes;
  int64_t batches = 1;
  /// Without these the arrays are packed, but a real one is padded for a transform in place.
  std::optional<Layout> input = {}, output = {};

  /// Half of a real array's spectrum, and one more element, say all.
  Sizes storedSizes(bool isReal) const;
};

/// Any thread may use it.
class Transform {
 public:
  explicit Transform(const Problem& problem) : problem_(problem) {}

  const Problem& problem() const { return problem_; }
  void run(DeviceBytes& memory, uint64_t from, uint64_t to, bool isInverse);

 private:
  template <class Real>
  void runAs(DeviceBytes& memory, uint64_t from, uint64_t to, bool isInverse);
  void transformAxis(std::span<Complex> values, size_t axis, int64_t columns);
  void transformAll(std::span<Complex> values);

  Problem problem_;
  std::mutex mutex_;
  std::vector<Line> lines_;
};

}  // namespace lockstep::libraries::fft
