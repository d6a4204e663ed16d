// Philox4x32-10, of Salmon and others: a counter, encrypted with the seed.
#pragma once

#include "../../vector_types.h"
#include "../device/config.h"

struct curandStatePhilox4_32_10 {
  uint4 ctr;
  uint4 output;
  uint2 key;
  unsigned STATE;  // How many words of `output` have been given.
  int boxmuller_flag;
  int boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
};
typedef curandStatePhilox4_32_10 curandStatePhilox4_32_10_t;

__LOCKSTEP_HOST_DEVICE uint4 curand_Philox4x32_10(uint4 words, uint2 key) {
  for (int round = 0; round < 10; ++round, key.x += 0x9e3779b9, key.y += 0xbb67ae85) {
    const unsigned long long first = 0xd2511f53ull * words.x;
    const unsigned long long second = 0xcd9e8d57ull * words.z;
    words = {static_cast<unsigned>(second >> 32) ^ words.y ^ key.x, static_cast<unsigned>(second),
             static_cast<unsigned>(first >> 32) ^ words.w ^ key.y, static_cast<unsigned>(first)};
  }
  return words;
}

namespace __lockstep {

__LOCKSTEP_HOST_DEVICE void count(curandStatePhilox4_32_10* state, unsigned long long high,
                                  unsigned long long low) {
  uint4& counter = state->ctr;
  const unsigned long long newLow =
      low + (counter.x | static_cast<unsigned long long>(counter.y) << 32);
  high += (counter.z | static_cast<unsigned long long>(counter.w) << 32) + (newLow < low);
  counter = {static_cast<unsigned>(newLow), static_cast<unsigned>(newLow >> 32),
             static_cast<unsigned>(high), static_cast<unsigned>(high >> 32)};
  state->output = curand_Philox4x32_10(counter, state->key);
}

}  // namespace __lockstep

__LOCKSTEP_HOST_DEVICE unsigned curand(curandStatePhilox4_32_10* state) {
  const uint4 words = state->output;
  const unsigned at = state->STATE;
  state->STATE = (at + 1) % 4;
  if (at == 3) __lockstep::count(state, 0, 1);
  return at == 0 ? words.x : at == 1 ? words.y : at == 2 ? words.z : words.w;
}

__LOCKSTEP_HOST_DEVICE uint4 curand4(curandStatePhilox4_32_10* state) {
  const uint4 old = state->output;
  __lockstep::count(state, 0, 1);
  const uint4 next = state->output;
  const unsigned at = state->STATE;
  return at == 0   ? old
         : at == 1 ? uint4{old.y, old.z, old.w, next.x}
         : at == 2 ? uint4{old.z, old.w, next.x, next.y}
                   : uint4{old.w, next.x, next.y, next.z};
}

__LOCKSTEP_HOST_DEVICE void skipahead(unsigned long long count, curandStatePhilox4_32_10* state) {
  const unsigned at = state->STATE + count % 4;
  state->STATE = at % 4;
  __lockstep::count(state, 0, count / 4 + at / 4);
}

__LOCKSTEP_HOST_DEVICE void skipahead_sequence(unsigned long long count,
                                               curandStatePhilox4_32_10* state) {
  __lockstep::count(state, count, 0);
}

__LOCKSTEP_HOST_DEVICE void curand_init(unsigned long long seed, unsigned long long subsequence,
                                        unsigned long long offset,
                                        curandStatePhilox4_32_10* state) {
  *state = {};
  state->key = {static_cast<unsigned>(seed), static_cast<unsigned>(seed >> 32)};
  state->STATE = offset % 4;
  __lockstep::count(state, subsequence, offset / 4);
}
