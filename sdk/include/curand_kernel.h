// cuRAND's device API, for the generators XORWOW and Philox.
#ifndef CURAND_KERNEL_H_
#define CURAND_KERNEL_H_

#include <math.h>

#include "curand.h"
#include "lockstep/random/philox.h"
#include "lockstep/random/xorwow.h"

// In (0, 1].
__LOCKSTEP_HOST_DEVICE float _curand_uniform(unsigned bits) { return bits * 0x1p-32f + 0x1p-33f; }
__LOCKSTEP_HOST_DEVICE double _curand_uniform_double(unsigned bits) {
  return bits * 0x1p-32 + 0x1p-32;
}
__LOCKSTEP_HOST_DEVICE double _curand_uniform_double_hq(unsigned low, unsigned high) {
  return (low ^ static_cast<unsigned long long>(high) << 21) * 0x1p-53 + 0x1p-54;
}

__LOCKSTEP_HOST_DEVICE float2 _curand_box_muller(unsigned first, unsigned second) {
  const float radius = sqrtf(-2 * logf(_curand_uniform(first)));
  constexpr float kTurn = 6.2831855f;
  const float angle = second * (0x1p-32f * kTurn) + 0x1p-33f * kTurn;
  return {sinf(angle) * radius, cosf(angle) * radius};
}

namespace __lockstep {

template <class _State>
__LOCKSTEP_HOST_DEVICE uint2 twoWords(_State* state) {
  const unsigned first = curand(state);
  return {first, curand(state)};
}

// Normal numbers come in pairs, and the second is kept for the next call.
template <class _T, class _Draw>
__LOCKSTEP_HOST_DEVICE _T oneOfPair(int& hasSpare, _T& spare, _Draw draw) {
  hasSpare = !hasSpare;
  if (!hasSpare) return spare;
  const auto pair = draw();
  spare = pair.y;
  return pair.x;
}

}  // namespace __lockstep

template <class _State>
__LOCKSTEP_HOST_DEVICE void skipahead_subsequence(unsigned long long count, _State* state) {
  skipahead_sequence(count, state);
}

template <class _State>
__LOCKSTEP_HOST_DEVICE float curand_uniform(_State* state) {
  return _curand_uniform(curand(state));
}
__LOCKSTEP_HOST_DEVICE double curand_uniform_double(curandStateXORWOW* state) {
  const uint2 words = __lockstep::twoWords(state);
  return _curand_uniform_double_hq(words.x, words.y);
}
__LOCKSTEP_HOST_DEVICE double curand_uniform_double(curandStatePhilox4_32_10* state) {
  return _curand_uniform_double(curand(state));
}
__LOCKSTEP_HOST_DEVICE double2 curand_uniform2_double(curandStatePhilox4_32_10* state) {
  const uint4 words = curand4(state);
  return {_curand_uniform_double_hq(words.x, words.y), _curand_uniform_double_hq(words.z, words.w)};
}
__LOCKSTEP_HOST_DEVICE float4 curand_uniform4(curandStatePhilox4_32_10* state) {
  const uint4 words = curand4(state);
  return {_curand_uniform(words.x), _curand_uniform(words.y), _curand_uniform(words.z),
          _curand_uniform(words.w)};
}

template <class _State>
__LOCKSTEP_HOST_DEVICE float2 curand_normal2(_State* state) {
  const uint2 words = __lockstep::twoWords(state);
  return _curand_box_muller(words.x, words.y);
}
template <class _State>
__LOCKSTEP_HOST_DEVICE double2 curand_normal2_double(_State* state) {
  const uint2 first = __lockstep::twoWords(state);
  const uint2 second = __lockstep::twoWords(state);
  const double radius = sqrt(-2 * log(_curand_uniform_double_hq(first.x, first.y)));
  const double angle = 2 * M_PI * _curand_uniform_double_hq(second.x, second.y);
  return {sin(angle) * radius, cos(angle) * radius};
}
__LOCKSTEP_HOST_DEVICE float4 curand_normal4(curandStatePhilox4_32_10* state) {
  const uint4 words = curand4(state);
  const float2 first = _curand_box_muller(words.x, words.y);
  const float2 second = _curand_box_muller(words.z, words.w);
  return {first.x, first.y, second.x, second.y};
}
template <class _State>
__LOCKSTEP_HOST_DEVICE float curand_normal(_State* state) {
  return __lockstep::oneOfPair(state->boxmuller_flag, state->boxmuller_extra,
                               [&] { return curand_normal2(state); });
}
template <class _State>
__LOCKSTEP_HOST_DEVICE double curand_normal_double(_State* state) {
  return __lockstep::oneOfPair(state->boxmuller_flag_double, state->boxmuller_extra_double,
                               [&] { return curand_normal2_double(state); });
}

template <class _State>
__LOCKSTEP_HOST_DEVICE float curand_log_normal(_State* state, float mean, float deviation) {
  return expf(mean + deviation * curand_normal(state));
}
template <class _State>
__LOCKSTEP_HOST_DEVICE double curand_log_normal_double(_State* state, double mean,
                                                       double deviation) {
  return exp(mean + deviation * curand_normal_double(state));
}
template <class _State>
__LOCKSTEP_HOST_DEVICE float2 curand_log_normal2(_State* state, float mean, float deviation) {
  const float2 pair = curand_normal2(state);
  return {expf(mean + deviation * pair.x), expf(mean + deviation * pair.y)};
}

#endif
