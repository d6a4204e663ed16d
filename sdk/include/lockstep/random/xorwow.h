// Marsaglia's xorwow: 160 bits of a linear generator, plus a counter.
#pragma once

#include <utility>

#include "../device/config.h"

struct curandStateXORWOW {
  unsigned d;
  unsigned v[5];
  int boxmuller_flag;
  int boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
};
typedef curandStateXORWOW curandStateXORWOW_t;
typedef curandStateXORWOW curandState_t;
typedef curandStateXORWOW curandState;

namespace __lockstep {

// Over GF(2), modulo the generator's characteristic polynomial. x to the n stands for n steps.
struct Polynomial {
  unsigned words[5];
};

__LOCKSTEP_HOST_DEVICE constexpr Polynomial square(const Polynomial& a) {
  constexpr unsigned kModulus[5] = {0x60001, 0x8610030, 0x62121, 0xf3c0035, 0xf0e};
  Polynomial sum{};
  for (int bit = 159; bit >= 0; --bit) {
    const unsigned overflows = 0 - (sum.words[4] >> 31);
    const unsigned adds = 0 - (a.words[bit / 32] >> bit % 32 & 1);
    for (int at = 4; at >= 0; --at) {
      const unsigned shifted = sum.words[at] << 1 | (at == 0 ? 0 : sum.words[at - 1] >> 31);
      sum.words[at] = shifted ^ (kModulus[at] & overflows) ^ (a.words[at] & adds);
    }
  }
  return sum;
}

// For 2 to the _Power steps.
template <int _Power>
constexpr Polynomial kJump = square(kJump<_Power - 1>);
template <>
constexpr inline Polynomial kJump<0> = {{2}};

__LOCKSTEP_HOST_DEVICE void shift(unsigned (&v)[5]) {
  const unsigned oldest = v[0] ^ v[0] >> 2;
  for (int at = 0; at < 4; ++at) v[at] = v[at + 1];
  v[4] ^= v[4] << 4 ^ oldest ^ oldest << 1;
}

// By `count` times 2 to the _First steps.
template <int _First, int... _Bits>
__LOCKSTEP_HOST_DEVICE void jump(unsigned (&v)[5], unsigned long long count,
                                 std::integer_sequence<int, _Bits...>) {
  static constexpr Polynomial kJumps[] = {kJump<_First + _Bits>...};
  for (const Polynomial* next = kJumps; count != 0; count >>= 1, ++next) {
    if (count % 2 == 0) continue;
    unsigned sum[5] = {};
    for (int bit = 0; bit < 160; ++bit, shift(v)) {
      const unsigned adds = 0 - (next->words[bit / 32] >> bit % 32 & 1);
      for (int at = 0; at < 5; ++at) sum[at] ^= v[at] & adds;
    }
    for (int at = 0; at < 5; ++at) v[at] = sum[at];
  }
}

constexpr unsigned kXorwowIncrement = 362437;

}  // namespace __lockstep

__LOCKSTEP_HOST_DEVICE unsigned curand(curandStateXORWOW* state) {
  __lockstep::shift(state->v);
  return state->v[4] + (state->d += __lockstep::kXorwowIncrement);
}

__LOCKSTEP_HOST_DEVICE void skipahead(unsigned long long count, curandStateXORWOW* state) {
  __lockstep::jump<0>(state->v, count, std::make_integer_sequence<int, 64>());
  state->d += __lockstep::kXorwowIncrement * static_cast<unsigned>(count);
}

__LOCKSTEP_HOST_DEVICE void skipahead_sequence(unsigned long long count, curandStateXORWOW* state) {
  __lockstep::jump<67>(state->v, count, std::make_integer_sequence<int, 64>());
}

__LOCKSTEP_HOST_DEVICE void curand_init(unsigned long long seed, unsigned long long subsequence,
                                        unsigned long long offset, curandStateXORWOW* state) {
  const unsigned low = (static_cast<unsigned>(seed) ^ 0xaad26b49) * 1099087573u;
  const unsigned high = (static_cast<unsigned>(seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
  *state = {6615241 + high + low,
            {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
            0,
            0,
            0,
            0};
  skipahead_sequence(subsequence, state);
  skipahead(offset, state);
}
