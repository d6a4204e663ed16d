// CDNA3's matrix cores. docs/amd.md has the rule by which they add. Like lines.h, this is private
// to each build of simd_products.cpp.
#pragma once

#include "virtual_gpu/engine/matrix/products.h"
#include "virtual_gpu/engine/matrix/tensor_core.h"

namespace lockstep::engine {
namespace {

/// Sixteen lanes' sums at a time. All but integers and binary32 are worked on as doubles.
class MatrixCore {
 public:
  MatrixCore(ir::MatrixProduct product, const Matrices& matrices, uint64_t nan)
      : product_(product), layout_(product), sums_(matrices.sums), nan_(nan) {
    unpack(product.a, matrices.a, rows_);
    unpack(product.b, matrices.b, columns_);
  }

  [[gnu::noinline, gnu::flatten]] void run() {
    const unsigned items = layout_.blocks * layout_.size * layout_.size / kLanes;
    for (unsigned item = 0; item < items; ++item) {
      for (unsigned first = 0; first < kLanes; first += kLines) multiply(item, first);
    }
  }

 private:
  static constexpr unsigned kLanes = 64;
  static constexpr unsigned kLongestRun = 8;
  static constexpr int kLeastExponent = -126;

  /// By item and lane.
  struct Factors {
    double values[kLongestRun][kLanes];
    int32_t exponents[kLongestRun][kLanes];
  };

  struct Term {
    Doubles value;
    Integers exponent;
  };

  /// These have a bias that is one greater than OCP's, and no code but 0x80 that is no number.
  static Floats widenByte(Vector<uint32_t> codes, bool isWide) {
    const Floats size =
        as<float>((codes & 0x7f) << (isWide ? 21 : 20)) * (isWide ? 0x1p111F : 0x1p119F);
    return (codes & 0xff) == 0x80 ? Floats(__builtin_nanf(""))
                                  : as<float>(as<uint32_t>(size) | codes >> 7 << 31);
  }

  static Doubles valuesOf(ir::Element element, Vector<uint32_t> codes) {
    using enum ir::Element;
    if (element == S8) return convert<double>(as<int32_t>(codes << 24) >> 24);
    return convert<double>(element == F32            ? as<float>(codes)
                           : element == TF32         ? widen<float, 32>(element, codes)
                           : bitWidth(element) == 16 ? widen<float, 16>(element, codes)
                                                     : widenByte(codes, element == E5M2));
  }

  static Integers exponentsOf(Doubles values, int least) {
    const Integers own = convert<int32_t>(as<uint64_t>(values) << 1 >> 53) - 1023;
    return own == -1023 ? Integers(kLeastExponent) : larger(own, Integers(least));
  }

  void unpack(ir::Element element, const std::byte* from, Factors& factors) const {
    using enum ir::Element;
    const unsigned bits = bitWidth(element);
    const int least = element == F16    ? -14
                      : element == E4M3 ? -7
                      : element == E5M2 ? -15
                                        : kLeastExponent;
    for (unsigned item = 0; item < layout_.run; ++item) {
      for (unsigned lane = 0; lane < kLanes; lane += kLines) {
        const Doubles values =
            bits == 64 ? readAt<Doubles>(from + lane * 8)
                       : valuesOf(element, readAt<Vector<uint32_t>>(
                                               from + (item * bits / 32 * kLanes + lane) * 4) >>
                                               item * bits % 32);
        __builtin_memcpy(&factors.values[item][lane], &values, sizeof values);
        const Integers exponents = exponentsOf(values, least);
        __builtin_memcpy(&factors.exponents[item][lane], &exponents, sizeof exponents);
      }
    }
  }

  /// The two factors of each lane's product at k.
  std::array<Term, 2> factorsAt(unsigned item, unsigned first, unsigned k) const {
    const unsigned at = k % layout_.run;
    const auto [block, row] = layout_.placeOf(item, first);
    const unsigned rowLane = layout_.laneOf(block, row, k),
                   columnLane = layout_.laneOf(block, first % layout_.size, k);
    Term left{rows_.values[at][rowLane], rows_.exponents[at][rowLane]};
    // The smallest products lie four to a vector.
    for (unsigned lane = layout_.size; lane < kLines; ++lane) {
      const unsigned own = rowLane + lane - lane % layout_.size;
      left.value[lane] = rows_.values[at][own];
      left.exponent[lane] = rows_.exponents[at][own];
    }
    return {
        left,
        Term{readAt<Doubles>(reinterpret_cast<const std::byte*>(&columns_.values[at][columnLane])),
             readAt<Integers>(
                 reinterpret_cast<const std::byte*>(&columns_.exponents[at][columnLane]))}};
  }

  /// To a multiple of two to that power.
  static Doubles roundDown(Doubles value, Integers exponent) {
    return __builtin_elementwise_floor(value * powersOfTwo(-exponent)) * powersOfTwo(exponent);
  }

  /// Of every `step`th term, each cut 24 bits below the greatest exponent.
  static Term sumOf(const Term* terms, unsigned count, unsigned step) {
    Term sum{0, terms[0].exponent};
    for (unsigned at = 0; at < count; at += step)
      sum.exponent = larger(sum.exponent, terms[at].exponent);
    const Doubles scale = powersOfTwo(24 - sum.exponent);
    for (unsigned at = 0; at < count; at += step)
      sum.value += __builtin_elementwise_trunc(terms[at].value * scale);
    return {sum.value * powersOfTwo(sum.exponent - 24), sum.exponent};
  }

  Floats addGroup(Floats addends, unsigned item, unsigned first, unsigned k, unsigned count) const {
    Term terms[16];
    Doubles addend = convert<double>(addends), plain = addend, overflow = 0;
    for (unsigned at = 0; at < count; ++at) {
      const auto [a, b] = factorsAt(item, first, k + at);
      const Doubles value = a.value * b.value;
      terms[at] = {value, __builtin_elementwise_min(a.exponent + b.exponent, Integers(300))};
      plain += value;
      overflow +=
          __builtin_elementwise_abs(value) >= 0x1p128 ? value * __builtin_inf() : Doubles(0);
    }
    const bool ofBytes = bitWidth(product_.a) == 8;
    Term sum = sumOf(terms, count, ofBytes ? 2 : 1);
    if (ofBytes) {
      const Term odd = sumOf(terms + 1, count - 1, 2);
      const Integers top = larger(sum.exponent, odd.exponent);
      sum = {roundDown(sum.value, top - 24) + roundDown(odd.value, top - 24), top};
    }
    const Integers own =
        __builtin_elementwise_min(exponentsOf(addend, kLeastExponent), Integers(300));
    const Integers top = larger(sum.exponent, own);
    if (ofBytes) addend = convert<int64_t>(own < top - 25) ? Doubles(0) : addend;
    const Doubles total = roundDown(sum.value, top - 31) + roundDown(addend, top - 24);
    return convert<float>(__builtin_elementwise_abs(plain) < __builtin_inf()
                              ? (overflow == 0 ? total : overflow)
                              : plain);
  }

  void multiply(unsigned item, unsigned first) const {
    using enum ir::Element;
    const ir::Element element = product_.a;
    std::byte* place = sums_ + (item * kLanes + first) * (element == F64 ? 8 : 4);
    const auto chain = [&]<class Number>(Vector<Number> sums) {
      for (unsigned k = 0; k < product_.k; ++k) {
        const auto [a, b] = factorsAt(item, first, k);
        sums = __builtin_elementwise_fma(convert<Number>(a.value), convert<Number>(b.value), sums);
      }
      return sums;
    };
    if (element == S8) {
      const Integers products = convert<int32_t>(chain.operator()<float>(0));
      return writeAt(place, readAt<Vector<uint32_t>>(place) + as<uint32_t>(products));
    }
    if (element == F64) {
      const Doubles sums = chain.operator()<double>(readAt<Doubles>(place));
      return writeAt(place, sums <= __builtin_inf() ? as<uint64_t>(sums) : Vector<uint64_t>(nan_));
    }
    auto sums = readAt<Floats>(place);
    const unsigned group =
        product_.k * bitWidth(element) < 128 ? product_.k : 128 / bitWidth(element);
    if (element == F32) sums = chain.operator()<float>(sums);
    for (unsigned k = 0; element != F32 && k < product_.k; k += group)
      sums = addGroup(sums, item, first, k, group);
    writeAt(place, sums <= __builtin_inff() ? as<uint32_t>(sums)
                                            : Vector<uint32_t>(static_cast<uint32_t>(nan_)));
  }

  const ir::MatrixProduct product_;
  const ir::BlockLayout layout_;
  std::byte* const sums_;
  const uint64_t nan_;
  Factors rows_, columns_;
};

}  // namespace
}  // namespace lockstep::engine
