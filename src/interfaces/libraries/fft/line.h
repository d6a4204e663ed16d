#pragma once

#include <complex>
#include <kissfft/kissfft.hh>
#include <span>
#include <vector>

namespace lockstep::libraries::fft {

using Complex = std::complex<double>;

/// The forward transform of one length, in O(n log n) whatever its factors. Not thread-safe.
class Line {
 public:
  explicit Line(size_t length);

  /// In place, on elements that are `step` apart.
  void transform(Complex* first, size_t step);

 private:
  size_t length_;
  std::vector<Complex> padded_;
  kissfft<double> kiss_;
  std::vector<Complex> result_;
  // For Bluestein's convolution, which serves lengths with a large factor.
  std::vector<Complex> chirp_;
  std::vector<Complex> filter_;
};

}  // namespace lockstep::libraries::fft
