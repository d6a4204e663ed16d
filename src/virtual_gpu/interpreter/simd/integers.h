#pragma once

#include "virtual_gpu/interpreter/simd/elementwise.h"

namespace lockstep::interpreter {
namespace {

constexpr auto kMulHigh = []<class V>(V a, V b) {
  using T = ElementOf<V>;
  if constexpr (sizeof(T) == 4) {
    using Wide = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
    return convert<T>(convert<Wide>(a) * convert<Wide>(b) >> 32);
  } else {
    using Wide = std::conditional_t<std::is_signed_v<T>, __int128, unsigned __int128>;
    for (int lane = 0; lane < kLanesOf<V>; ++lane) a[lane] = Wide{a[lane]} * b[lane] >> 64;
    return a;
  }
};

/// Gives unsigned elements, in which the remainder can be worked out without overflow.
constexpr auto kDivide = []<class V>(V a, V b) {
  using T = ElementOf<V>;
  using Unsigned = std::make_unsigned_t<T>;
  const auto negates = std::is_signed_v<T> ? b == V(T(-1)) : V(0) == V(1);
  const V divisor = ((b == 0) | negates) ? V(1) : b;
  V quotient;
  if constexpr (sizeof(T) == 4) {
    quotient = convert<T>(convert<double>(a) / convert<double>(divisor));  // This is exact.
  } else {
    quotient = a / divisor;
  }
  const auto bits = reinterpret<Unsigned>(quotient);
  return b == 0 ? ~decltype(bits)(0) : negates ? -bits : bits;
};

constexpr auto kRemainder = []<class V>(V a, V b) {
  using Unsigned = std::make_unsigned_t<ElementOf<V>>;
  return reinterpret<Unsigned>(a) - kDivide(a, b) * reinterpret<Unsigned>(b);
};

template <class V, class Amounts>
V shiftAmounts(Amounts amounts) {
  return convert<ElementOf<V>>(amounts & uint32_t{8 * sizeof(ElementOf<V>) - 1});
}

/// Every b1 operation is one on 32 bits, whatever the shape.
Handler chooseLogic(ir::Opcode opcode) {
  using enum ir::Opcode;
  switch (opcode) {
    case And:
      return elementwise<[](auto a, auto b) { return Mask{a & b}; }, 1, Mask, Mask>;
    case Or:
      return elementwise<[](auto a, auto b) { return Mask{a | b}; }, 1, Mask, Mask>;
    case Xor:
    case Ne:
      return elementwise<[](auto a, auto b) { return Mask{a ^ b}; }, 1, Mask, Mask>;
    case Eq:
      return elementwise<[](auto a, auto b) { return Mask{~(a ^ b)}; }, 1, Mask, Mask>;
    case Not:
      return elementwise<[](auto a) { return Mask{~a}; }, 1, Mask>;
    default:
      return elementwise<[](auto a, auto b, auto c) { return Mask{(a & b) | (~a & c)}; }, 1, Mask,
                         Mask, Mask>;
  }
}

template <class U>
Handler chooseInteger(ir::Opcode opcode, ir::Shape shape) {
  using enum ir::Opcode;
  using S = std::make_signed_t<U>;
  constexpr auto kMin = [](auto a, auto b) { return __builtin_elementwise_min(a, b); };
  constexpr auto kMax = [](auto a, auto b) { return __builtin_elementwise_max(a, b); };
  constexpr auto kLess = [](auto a, auto b) { return maskOf(a < b); };
  constexpr auto kAtMost = [](auto a, auto b) { return maskOf(a <= b); };
  constexpr auto kLeft = []<class V>(V a, auto by) { return a << shiftAmounts<V>(by); };
  constexpr auto kRight = []<class V>(V a, auto by) { return a >> shiftAmounts<V>(by); };
  constexpr auto kLeading = []<class V>(V a) {
    return __builtin_elementwise_clzg(a, V(8 * sizeof(U)));
  };
  constexpr auto kTrailing = []<class V>(V a) {
    return __builtin_elementwise_ctzg(a, V(8 * sizeof(U)));
  };
  switch (opcode) {
      // clang-format off
    case Add: return ofShape<[](auto a, auto b) { return a + b; }, U, U>(shape);
    case Sub: return ofShape<[](auto a, auto b) { return a - b; }, U, U>(shape);
    case Mul: return ofShape<[](auto a, auto b) { return a * b; }, U, U>(shape);
    case MulHighS: return ofShape<kMulHigh, S, S>(shape);
    case MulHighU: return ofShape<kMulHigh, U, U>(shape);
    case DivS: return ofShape<kDivide, S, S>(shape);
    case DivU: return ofShape<kDivide, U, U>(shape);
    case RemS: return ofShape<kRemainder, S, S>(shape);
    case RemU: return ofShape<kRemainder, U, U>(shape);
    case MinS: return ofShape<kMin, S, S>(shape);
    case MinU: return ofShape<kMin, U, U>(shape);
    case MaxS: return ofShape<kMax, S, S>(shape);
    case MaxU: return ofShape<kMax, U, U>(shape);
    case And: return ofShape<[](auto a, auto b) { return a & b; }, U, U>(shape);
    case Or: return ofShape<[](auto a, auto b) { return a | b; }, U, U>(shape);
    case Xor: return ofShape<[](auto a, auto b) { return a ^ b; }, U, U>(shape);
    case Not: return ofShape<[](auto a) { return ~a; }, U>(shape);
    case Shl: return ofShape<kLeft, U, uint32_t>(shape);
    case ShrS: return ofShape<kRight, S, uint32_t>(shape);
    case ShrU: return ofShape<kRight, U, uint32_t>(shape);
    case PopCount: return ofShape<[](auto a) { return __builtin_elementwise_popcount(a); }, U>(shape);
    case LeadingZeros: return ofShape<kLeading, U>(shape);
    case TrailingZeros: return ofShape<kTrailing, U>(shape);
    case BitReverse: return ofShape<[](auto a) { return __builtin_elementwise_bitreverse(a); }, U>(shape);
    case SignExtend: return ofShape<[](auto a) { return convert<int64_t>(a); }, S>(shape);
    case ZeroExtend: return ofShape<[](auto a) { return convert<uint64_t>(a); }, U>(shape);
    case Truncate: return ofShape<[](auto a) { return convert<uint32_t>(a); }, U>(shape);
    case Join: return ofShape<[](auto low, auto high) { return join(low, high); }, uint32_t, uint32_t>(shape);
    case High: return ofShape<[](auto a) { return convert<uint32_t>(a >> 32); }, uint64_t>(shape);
    case Eq: return ofShape<[](auto a, auto b) { return maskOf(a == b); }, U, U>(shape);
    case Ne: return ofShape<[](auto a, auto b) { return maskOf(a != b); }, U, U>(shape);
    case LtS: return ofShape<kLess, S, S>(shape);
    case LeS: return ofShape<kAtMost, S, S>(shape);
    case LtU: return ofShape<kLess, U, U>(shape);
    case LeU: return ofShape<kAtMost, U, U>(shape);
    case Select: return ofShape<[](auto a, auto b, auto c) { return blend(a, b, c); }, Mask, U, U>(shape);
    default: return nullptr;
      // clang-format on
  }
}

}  // namespace
}  // namespace lockstep::interpreter
