// How NVIDIA's tensor cores add a block of products to a sum: docs/ptx.md has the rule. Like
// lines.h, this is private to each build of simd_products.cpp.
#pragma once

#include "virtual_gpu/engine/matrix/lines.h"
#include "virtual_gpu/host/vectors.h"

namespace lockstep::engine {
namespace {

using Floats = Vector<float>;
using Doubles = Vector<double>;
using Integers = Vector<int32_t>;

// Exponents are biased as a binary32's are, and so a product's has the bias twice.
constexpr int kBias = 127;
constexpr int16_t kOfZero = -4000;
constexpr int16_t kOfNonFinite = 8000;

/// Where a sparse row has no element. Its zeros are all positive.
constexpr uint32_t kAbsent = 0x80000000;

template <class V>
V larger(V a, V b) {
  return __builtin_elementwise_max(a, b);
}

int16_t leastExponentOf(ir::Element element) {
  constexpr int kLeast[] = {0, 0, -2, -6, -14, -14, -126, -126};
  return static_cast<int16_t>(
      kBias + kLeast[static_cast<int>(element) - static_cast<int>(ir::Element::E2M1)]);
}

/// The high half of each float, which is zero only if the float is.
template <unsigned Bits>
Vector<uint32_t> topOf(Floats values) {
  const auto bits = as<uint32_t>(values);
  return Bits == 32 ? bits | (bits & 0xffff) << 3 : bits;
}

/// From the high halves of floats.
Pairs exponentsOf(Pairs tops, int16_t least) {
  const Pairs sizes = tops & 0x7fff;
  const Pairs fields = larger(sizes >> 7, Pairs(least));
  return sizes == 0 ? Pairs(kOfZero) : sizes >= 0x7f80 ? Pairs(kOfNonFinite) : fields;
}

struct Rule {
  explicit Rule(ir::MatrixProduct product)
      : sumsHalves(product.sumsHalves), isSparse(product.isSparse) {
    const int generation = static_cast<int>(product.summation) - 1;
    const int usual = 23 + generation;
    const bool ofNibbles = product.a == ir::Element::E2M1;
    length = (64U << generation) / bitWidth(product.a) * (isSparse ? 2 : 1);
    if (product.widensToHalves) length /= 2;
    if (length > product.k) length = product.k;
    group = !ofNibbles ? 1 : isSparse ? 32 : 16;
    fractionBits = ofNibbles ? 35 : product.hasShortSums ? 13 : usual;
    leastExponent = kBias + (sumsHalves ? 4 : -108) - usual;
    keptBits = product.hasShortSums ? ~0U << 10 : ~0U;
  }

  bool sumsHalves;
  bool isSparse;
  unsigned length;  ///< Of a block.
  unsigned group;   ///< So many products are added exactly before they are cut.
  int fractionBits;
  int leastExponent;
  uint32_t keptBits;
};

Integers exponentsOfSums(Floats sums, const Rule& rule) {
  const Integers fields = as<int32_t>(as<uint32_t>(sums) << 1 >> 24);
  if (!rule.sumsHalves) return fields;
  return fields == 0 ? fields : larger(fields, Integers(kBias - 14));
}

Floats roundToHalves(Floats values) { return convert<float>(convert<_Float16>(values)); }

/// `cut` is the sum cut toward zero, and `isInexact` tells where that lost something.
Floats finish(Floats cut, Integers isInexact, const Rule& rule) {
  if (rule.sumsHalves) return roundToHalves(as<float>(as<int32_t>(cut) | (isInexact & 1)));
  return as<float>(as<uint32_t>(cut) & rule.keptBits);
}

/// The usual case, in binary32 and 32-bit integers. False, with the sums untouched, if the numbers
/// are too large or too small for that. Pairs of products lie `Step` apart.
template <unsigned Length, unsigned Step, unsigned Count, class Column>
[[gnu::always_inline]] inline bool addQuickly(Lines<float> rows, const Column* columns,
                                              const Rule& rule, Floats* sums) {
  constexpr int kLeast = kBias - 100;
  constexpr int kMost = kBias + 100;

  Pairs tops[Count];
#pragma unroll
  for (unsigned pair = 0; pair < Length / 2; ++pair) {
#pragma unroll
    for (unsigned at = 0; at < Count; ++at) {
      const Pairs both = rows.pair(pair * Step) + columns[at].pair(pair * Step);
      tops[at] = pair == 0 ? both : larger(tops[at], both);
    }
  }

  Integers ofProducts[Count];
  Floats scales[Count];
  Vector<uint32_t> totals[Count];
  Vector<uint32_t> spread = 0;
#pragma unroll
  for (unsigned at = 0; at < Count; ++at) {
    const Pairs shifted = __builtin_bit_cast(Pairs, as<uint32_t>(tops[at]) << 16);
    ofProducts[at] = (as<int32_t>(larger(tops[at], shifted)) >> 16) - kBias;
    const Integers top = larger(ofProducts[at], exponentsOfSums(sums[at], rule));
    spread = larger(spread, as<uint32_t>(top - kLeast));
    const Integers used =
        larger(top, Integers(rule.leastExponent > kLeast ? rule.leastExponent : kLeast));
    scales[at] = as<float>(as<uint32_t>(2 * kBias + rule.fractionBits - used) << 23);
  }
  if (__builtin_reduce_or(spread > kMost - kLeast) != 0) [[unlikely]] {
    for (unsigned at = 0; at < Count; ++at) {
      const Integers top = larger(ofProducts[at], exponentsOfSums(sums[at], rule));
      const Integers isZero = (ofProducts[at] < kOfZero / 2) & (sums[at] == 0);
      if (__builtin_reduce_or((top > kMost) | ((top < kLeast) & ~isZero)) != 0) return false;
    }
  }

  const auto cut = [&](Floats term, unsigned at) {
    return as<uint32_t>(convert<int32_t>(term * scales[at]));
  };
  for (unsigned at = 0; at < Count; ++at) totals[at] = cut(sums[at], at);
  // A term is below 2^27, so a total that wraps is seen to lie beyond 2^30.
  Vector<uint32_t> size = 0;
#pragma unroll
  for (unsigned term = 0; term < Length; ++term) {
    const unsigned k = term / 2 * Step + term % 2;
    const Floats left = rows.value(k);
#pragma unroll
    for (unsigned at = 0; at < Count; ++at) {
      totals[at] += cut(left * columns[at].value(k), at);
      if (Length >= 16 && (term + 1) % (Length == 16 ? 16 : 8) == 0)
        size |= totals[at] ^ totals[at] << 1;
    }
  }
  if (__builtin_reduce_or(as<int32_t>(size) < 0) != 0) return false;

#pragma unroll
  for (unsigned at = 0; at < Count; ++at) {
    const Floats whole = host::cutToFloats(as<int32_t>(totals[at]));
    const Floats unit = as<float>((2U * kBias << 23) - as<uint32_t>(scales[at]));
    sums[at] = finish(whole * unit, convert<int32_t>(whole) != as<int32_t>(totals[at]), rule);
  }
  return true;
}

/// What multiplies one part of each line.
struct Scale {
  Doubles factor = 1;
  Integers exponent = 0;  ///< Without a bias.
};

Doubles powersOfTwo(Integers exponents) {
  return as<double>(convert<int64_t>(exponents + 1023) << 52);
}

Scale scaleOf(Vector<uint32_t> bytes, bool isE4m3) {
  if (!isE4m3) {
    const Integers exponents = as<int32_t>(bytes & 0xff) - kBias;
    return {
        convert<int64_t>(exponents) == 128 ? Doubles(__builtin_nan("")) : powersOfTwo(exponents),
        exponents};
  }
  const Floats values = widenSmall(bytes & 0x7f, 7, 3);
  const Integers exponents = larger((as<int32_t>(values) >> 23) - kBias, Integers(-6));
  return {convert<double>(values), values == 0 ? Integers(kOfZero) : exponents};
}

/// Any case, in binary64. `scales` has one for each group of products, or for all; or it is null.
template <class Column>
[[gnu::noinline]] Floats addExactly(Lines<float> rows, Column column, unsigned step,
                                    const Rule& rule, Floats sums, const Scale* scales) {
  const auto exponentAt = [](Pairs pairs, unsigned k) {
    return as<int32_t>(as<uint32_t>(pairs) << (k % 2 == 0 ? 16 : 0)) >> 16;
  };
  const unsigned count = rule.length / rule.group;
  Doubles terms[64];
  Doubles plain = convert<double>(sums);
  Integers top = sums == 0 ? Integers(kOfZero) : larger(exponentsOfSums(sums, rule), Integers(1));
  for (unsigned index = 0; index < count; ++index) {
    Doubles term = 0;
    Integers exponent = kBias;
    for (unsigned product = index * rule.group; product < (index + 1) * rule.group; ++product) {
      const unsigned k = product / 2 * step + product % 2;
      const Floats left = rows.value(k);
      const Integers isAbsent = rule.isSparse ? as<uint32_t>(left) == kAbsent : Integers(0);
      term += convert<double>(left) * convert<double>(isAbsent ? Floats(0) : column.value(k));
      if (rule.group != 1) continue;
      exponent = exponentAt(rows.pair(k) + column.pair(k - k % 2), k) - kBias;
      exponent = isAbsent ? Integers(kOfZero) : exponent;
    }
    if (scales != nullptr) {
      const Scale& scale = scales[rule.group == 1 ? 0 : index];
      term *= scale.factor;
      exponent += scale.exponent;
    }
    plain += terms[index] = term;
    top = larger(top, exponent);
  }

  top = __builtin_elementwise_min(larger(top, Integers(rule.leastExponent)), Integers(800)) - kBias;
  const Doubles scale = powersOfTwo(rule.fractionBits - top);
  Doubles total = __builtin_elementwise_trunc(convert<double>(sums) * scale) + 0;
  for (unsigned index = 0; index < count; ++index)
    total += __builtin_elementwise_trunc(terms[index] * scale);
  total *= powersOfTwo(top - rule.fractionBits);

  const Floats nearest = convert<float>(total);
  const Doubles size = __builtin_elementwise_abs(total);
  const Doubles rounded = __builtin_elementwise_abs(convert<double>(nearest));
  const Floats cut =
      as<float>(as<int32_t>(nearest) + convert<int32_t>((rounded > size) & (size < 0x1p128)));
  const Floats finite = finish(cut, convert<int32_t>((rounded != size) & (size < 0x1p128)), rule);
  const Floats special = convert<int32_t>(plain <= __builtin_inf())
                             ? convert<float>(plain)
                             : as<float>(Integers(0x7fffffff));
  return convert<int32_t>(__builtin_elementwise_abs(plain) < __builtin_inf()) ? finite : special;
}

}  // namespace
}  // namespace lockstep::engine
