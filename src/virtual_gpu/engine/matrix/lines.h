// Sixteen lines of a matrix side by side: one vector for each place along them. Only
// simd_products.cpp includes this, and all of it is private to each of its builds.
#pragma once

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

/// These append the elements of one register in each line, and return the end.

Vector<float>* unpack(ir::Element element, Vector<uint32_t> words, Vector<float>* next) {
  switch (element) {
    case ir::Element::F16:
      *next++ = widenHalves(words);
      *next++ = widenHalves(words >> 16);
      break;
    case ir::Element::BF16:
      *next++ = as<float>(words << 16);
      *next++ = as<float>(words & 0xffff0000);
      break;
    case ir::Element::TF32:
      *next++ = as<float>(words & 0xffffe000);
      break;
    default:
      for (unsigned byte = 0; byte < 4; ++byte, words >>= 8) {
        const Vector<uint32_t> size = words & 0x7f;
        *next++ = element == ir::Element::E5M2
                      ? widenHalves(words << 8)
                      : widenHalves((words & 0x80) << 8 |
                                    (size == 0x7f ? Vector<uint32_t>(0x7fff) : size << 7)) *
                            256;
      }
  }
  return next;
}

/// Single bits stay together.
Vector<uint32_t>* unpack(ir::Element element, Vector<uint32_t> words, Vector<uint32_t>* next) {
  const unsigned bits = element == ir::Element::B1 ? 32 : bitWidth(element);
  const bool isSigned = element == ir::Element::S4 || element == ir::Element::S8;
  for (unsigned above = 32; above != 0; above -= bits) {
    const Vector<uint32_t> top = words << (above - bits);
    *next++ = isSigned ? as<uint32_t>(as<int32_t>(top) >> static_cast<int>(32 - bits))
                       : top >> (32 - bits);
  }
  return next;
}

Vector<double>* unpack(ir::Element /*element*/, Vector<uint64_t> words, Vector<double>* next) {
  *next = as<double>(words);
  return next + 1;
}

}  // namespace
}  // namespace lockstep::engine
