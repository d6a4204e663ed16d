#include "interfaces/libraries/fft/line.h"

#include <bit>
#include <numbers>

namespace lockstep::libraries::fft {
namespace {

/// KISS FFT's time grows with the square of each factor.
bool hasLargeFactor(size_t length) {
  constexpr size_t kLargestFactor = 31;
  for (size_t factor = 2; factor <= kLargestFactor; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length != 1;
}

}  // namespace

Line::Line(size_t length)
    : length_(length),
      padded_(hasLargeFactor(length) ? std::bit_ceil(2 * length - 1) : 0),
      kiss_(std::max(length, padded_.size()), /*inverse=*/false),
      result_(std::max(length, padded_.size())) {
  if (padded_.empty()) return;
  for (size_t index = 0; index < length; ++index) {
    const auto square = static_cast<double>(static_cast<__uint128_t>(index) * index % (2 * length));
    chirp_.push_back(std::polar(1.0, -std::numbers::pi * square / static_cast<double>(length)));
    padded_[index] = padded_[(padded_.size() - index) % padded_.size()] =
        std::conj(chirp_.back()) / static_cast<double>(padded_.size());
  }
  filter_.resize(padded_.size());
  kiss_.transform(padded_.data(), filter_.data());
}

void Line::transform(Complex* first, size_t step) {
  if (length_ == 1) return;
  if (padded_.empty()) {
    kiss_.transform(first, result_.data(), 0, 1, step);
    for (size_t index = 0; index < length_; ++index) first[index * step] = result_[index];
    return;
  }
  for (size_t index = 0; index < padded_.size(); ++index)
    padded_[index] = index < length_ ? first[index * step] * chirp_[index] : 0;
  kiss_.transform(padded_.data(), result_.data());
  // An inverse transform is a forward one between two conjugations.
  for (size_t index = 0; index < padded_.size(); ++index)
    padded_[index] = std::conj(result_[index] * filter_[index]);
  kiss_.transform(padded_.data(), result_.data());
  for (size_t index = 0; index < length_; ++index)
    first[index * step] = std::conj(result_[index]) * chirp_[index];
}

}  // namespace lockstep::libraries::fft
