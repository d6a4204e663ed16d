// The numbers of a host generator, in cuRAND's order: it deals them out to many subsequences of the
// device API's generators.
#pragma once

#include <curand_kernel.h>

#include <cstdint>
#include <span>
#include <vector>

namespace lockstep::libraries::rand {

enum class Distribution : uint8_t { Bits, Uniform, Normal, LogNormal };

template <class Value>
struct Draw {
  Distribution distribution = Distribution::Bits;
  Value mean = 0;
  Value deviation = 1;

  bool comesInPairs() const { return distribution >= Distribution::Normal; }
};

class Sequence {
 public:
  explicit Sequence(bool isPhilox) : isPhilox_(isPhilox) {}

  // Neither of these resets the other.
  void setSeed(uint64_t seed);
  void setOffset(uint64_t offset);

  /// `Value` is unsigned, float or double.
  template <class Value>
  void fill(const Draw<Value>& draw, std::span<Value> values);

 private:
  template <class Value>
  void fillFromXorwow(const Draw<Value>& draw, std::span<Value> values);
  template <class Value>
  void fillFromPhilox(const Draw<Value>& draw, std::span<Value> values);
  void prepareStates();

  bool isPhilox_;
  uint64_t seed_ = 0;
  /// For Philox it counts results. For XORWOW it counts turns of the subsequences.
  uint64_t offset_ = 0;
  std::vector<curandStateXORWOW> states_;
};

}  // namespace lockstep::libraries::rand
