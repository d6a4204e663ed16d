// Sixteen lines of a matrix side by side: one vector for each place along them. Only
// simd_products.cpp includes this, and all of it is private to each of its builds.
#pragma once

#include <type_traits>
#include <utility>

#include "ir/matrix.h"

namespace lockstep::engine {
namespace {

constexpr unsigned kLines = 16;

template <class T, int N = kLines>
using Vector = T __attribute__((ext_vector_type(N)));

template <class V>
V readAt(const std::byte* place) {
  V value;
  __builtin_memcpy(&value, place, sizeof value);
  return value;
}

template <class V>
void writeAt(std::byte* place, V value) {
  __builtin_memcpy(place, &value, sizeof value);
}

template <class To, class From>
Vector<To> as(From vector) {
  return __builtin_bit_cast(Vector<To>, vector);
}

template <class To, class From>
Vector<To> convert(From vector) {
  return __builtin_convertvector(vector, Vector<To>);
}

/// Four runs of 16 lines.
template <class T>
struct Runs {
  Vector<T> of[4];
};

/// From the registers that hold the upper and the lower eight lines of Fragments::Tiles.
template <class T>
Runs<T> runsOf(const std::byte* upper, const std::byte* lower) {
  const auto first = readAt<Vector<T, 32>>(upper);
  const auto second = readAt<Vector<T, 32>>(lower);
  return [&]<int... Line>(std::integer_sequence<int, Line...>) -> Runs<T> {
    return {{__builtin_shufflevector(first, second, 4 * Line...),
             __builtin_shufflevector(first, second, 4 * Line + 1 ...),
             __builtin_shufflevector(first, second, 4 * Line + 2 ...),
             __builtin_shufflevector(first, second, 4 * Line + 3 ...)}};
  }(std::make_integer_sequence<int, kLines>());
}

/// The reverse. The two registers may be one, which then gets the upper lines.
template <class T>
void writeRuns(const Runs<T>& runs, std::byte* upper, std::byte* lower) {
  [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
    const auto first = __builtin_shufflevector(runs.of[0], runs.of[1], Lane...);
    const auto second = __builtin_shufflevector(runs.of[2], runs.of[3], Lane...);
    writeAt(lower, __builtin_shufflevector(first, second, Lane % 4 * 16 + Lane / 4 + 8 ...));
    writeAt(upper, __builtin_shufflevector(first, second, Lane % 4 * 16 + Lane / 4 ...));
  }(std::make_integer_sequence<int, 32>());
}

Vector<float> widenHalves(Vector<uint32_t> bits) {
  return convert<float>(as<_Float16>(convert<uint16_t>(bits)));
}

/// Fits a small float's sign and other `bits` into a binary16, whose bias is then made up for.
Vector<float> widenSmall(Vector<uint32_t> codes, unsigned bits, unsigned fractionBits) {
  const Vector<uint32_t> size = codes & ((1U << bits) - 1);
  const Vector<uint32_t> half = (codes >> bits << 15) | size << (10 - fractionBits);
  const unsigned bias = (1U << (bits - fractionBits - 1)) - 1;
  return widenHalves(size == 0x7f ? Vector<uint32_t>(0x7fff) : half) *
         static_cast<float>(1U << (15 - bias));
}

/// The elements in the low `Bits` of `codes`. Single bits stay together, as 32.
template <class Number, unsigned Bits, class Word>
Vector<Number> widen(ir::Element element, Vector<Word> codes) {
  using enum ir::Element;
  if constexpr (std::is_integral_v<Number>) {
    constexpr int kAbove = 32 - Bits;
    const Vector<uint32_t> top = codes << kAbove;
    return element == S4 || element == S8 ? as<uint32_t>(as<int32_t>(top) >> kAbove)
                                          : top >> kAbove;
  } else if constexpr (Bits == 64) {
    return as<double>(codes);
  } else if constexpr (Bits == 32) {
    return as<float>(codes & 0xffffe000);
  } else if constexpr (Bits == 16) {
    return element == F16 ? widenHalves(codes) : as<float>(codes << 16);
  } else if constexpr (Bits == 8) {
    if (element == E5M2) return widenHalves(codes << 8);
    return element == E4M3 ? widenSmall(codes, 7, 3)
                           : widenSmall(codes, 5, element == E2M3 ? 3 : 2);
  } else {
    return widenSmall(codes, 3, 1);
  }
}

/// Sixteen elements that follow each other in memory, each in the low bits of a word.
template <class Word, unsigned Bits>
Vector<Word> codesAt(const std::byte* place) {
  if constexpr (Bits == 4) {
    const auto bytes = readAt<Vector<uint8_t, 8>>(place);
    return convert<Word>(__builtin_shufflevector(bytes, bytes >> 4, 0, 8, 1, 9, 2, 10, 3, 11, 4, 12,
                                                 5, 13, 6, 14, 7, 15));
  } else {
    using Code =
        std::conditional_t<Bits == 8, uint8_t, std::conditional_t<Bits == 16, uint16_t, Word>>;
    return convert<Word>(readAt<Vector<Code>>(place));
  }
}

/// Two 16-bit numbers for each line, at an even place and the next.
using Pairs = Vector<int16_t, 2 * kLines>;

/// Sixteen lines, with a vector for each place along them.
template <class Number>
struct Lines {
  const Vector<Number>* values;
  const Pairs* exponents;

  Lines from(unsigned k) const { return {values + k, exponents + k / 2}; }
  Vector<Number> value(unsigned k) const { return values[k]; }
  Pairs pair(unsigned k) const { return exponents[k / 2]; }
};

/// One line that stands for sixteen equal ones. It takes turns with `Others` in runs.
template <class Number, unsigned Run, unsigned Others>
struct Line {
  const Number* values;
  const int16_t* exponents;

  static unsigned at(unsigned k) { return k / Run * Run * Others + k % Run; }
  Line from(unsigned k) const { return {values + at(k), exponents + at(k)}; }
  Vector<Number> value(unsigned k) const { return values[at(k)]; }
  Pairs pair(unsigned k) const {
    const auto* place = reinterpret_cast<const std::byte*>(exponents + at(k));
    return __builtin_bit_cast(Pairs, Vector<uint32_t>(readAt<uint32_t>(place)));
  }
};

}  // namespace
}  // namespace lockstep::engine
