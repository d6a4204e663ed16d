#include "interfaces/libraries/rand/sequence.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace lockstep::libraries::rand {
namespace {

constexpr uint64_t kXorwowSubsequences = 4096;
constexpr uint64_t kPhiloxSubsequences = 65536;
constexpr uint64_t kPhiloxResultsPerTurn = 4;

/// Writes one result, or a pair, and returns how many.
template <class Value, class State>
size_t drawOnce(const Draw<Value>& draw, State& state, Value* to) {
  if constexpr (std::is_integral_v<Value>) {
    *to = curand(&state);
    return 1;
  } else {
    constexpr bool kIsDouble = std::is_same_v<Value, double>;
    if (!draw.comesInPairs()) {
      const unsigned first = curand(&state);
      *to = kIsDouble ? _curand_uniform_double_hq(first, curand(&state)) : _curand_uniform(first);
      return 1;
    }
    const auto shape = [&](auto pair) {
      for (Value* next = to; const Value normal : {pair.x, pair.y}) {
        const Value value = draw.mean + draw.deviation * normal;
        *next++ = draw.distribution == Distribution::LogNormal ? std::exp(value) : value;
      }
    };
    if constexpr (kIsDouble) {
      shape(curand_normal2_double(&state));
    } else {
      shape(curand_normal2(&state));
    }
    return 2;
  }
}

}  // namespace

void Sequence::setSeed(uint64_t seed) {
  seed_ = seed;
  states_.clear();
}

void Sequence::setOffset(uint64_t offset) {
  offset_ = offset;
  states_.clear();
}

/// Skips commute, so each state is one jump from the one before.
void Sequence::prepareStates() {
  curandStateXORWOW next;
  curand_init(seed_, 0, offset_ / kXorwowSubsequences, &next);
  for (uint64_t index = 0; index < kXorwowSubsequences; ++index) {
    curandStateXORWOW& state = states_.emplace_back(next);
    if (index < offset_ % kXorwowSubsequences) curand(&state);
    skipahead_sequence(1, &next);
  }
}

template <class Value>
void Sequence::fillFromXorwow(const Draw<Value>& draw, std::span<Value> values) {
  if (states_.empty()) prepareStates();
  for (size_t at = 0; at < values.size();)
    at += drawOnce(draw, states_[offset_++ % kXorwowSubsequences], &values[at]);
}

template <class Value>
void Sequence::fillFromPhilox(const Draw<Value>& draw, std::span<Value> values) {
  constexpr uint64_t kWordsPerTurn = kPhiloxResultsPerTurn * sizeof(Value) / sizeof(unsigned);
  while (!values.empty()) {
    const uint64_t turn = offset_ / kPhiloxResultsPerTurn;
    curandStatePhilox4_32_10 state;
    curand_init(seed_, turn % kPhiloxSubsequences, turn / kPhiloxSubsequences * kWordsPerTurn,
                &state);
    std::array<Value, kPhiloxResultsPerTurn> results{};
    for (size_t at = 0; at < results.size();) at += drawOnce(draw, state, &results[at]);
    const size_t first = offset_ % kPhiloxResultsPerTurn;
    const size_t count = std::min(results.size() - first, values.size());
    std::copy_n(results.begin() + first, count, values.begin());
    values = values.subspan(count);
    offset_ += count;
  }
}

template <class Value>
void Sequence::fill(const Draw<Value>& draw, std::span<Value> values) {
  isPhilox_ ? fillFromPhilox(draw, values) : fillFromXorwow(draw, values);
}

template void Sequence::fill(const Draw<unsigned>&, std::span<unsigned>);
template void Sequence::fill(const Draw<float>&, std::span<float>);
template void Sequence::fill(const Draw<double>&, std::span<double>);

}  // namespace lockstep::libraries::rand
