#pragma once

#include <cstdint>

namespace lockstep {

/// SplitMix64. The standard library's distributions may differ between versions, and a seed must
/// repeat a run anywhere.
class SeededChoices {
 public:
  explicit SeededChoices(uint64_t seed) : state_(seed) {}

  uint64_t below(uint64_t count) {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (bits ^ bits >> 31) % count;
  }

 private:
  uint64_t state_;
};

}  // namespace lockstep
