// v_cmp and v_cmpx.
#include <fmt/core.h>

#include "isa/amdgpu/lift/floats.h"
#include "isa/amdgpu/lift/vector_operation.h"

namespace lockstep::amdgpu {
namespace {

using enum Opcode;

template <bool Result>
Value always(Wave& w, const Operands&) {
  return w.b1(Result);
}

template <VectorCompute Compare>
Value negated(Wave& w, const Operands& v) {
  return w.bitNot(Compare(w, v));
}

Value lessOrGreater(Wave& w, const Operands& v) {
  const Value less = w.binary(FLt, v.a, v.b);
  return w.bitOr(less, w.binary(FLt, v.b, v.a));
}

/// Classes in the order of their magnitudes, so that neighbours share one comparison.
Value inSignlessClasses(Wave& w, FloatLayout layout, Value size, uint64_t classes) {
  const std::pair<unsigned, uint64_t> kStarts[] = {
      {6, 0},
      {7, 1},
      {8, layout.leastNormal()},
      {9, layout.infinity()},
      {0, layout.infinity() + 1},
      {1, layout.infinity() + layout.leastNormal() / 2}};
  bool isInside = (classes >> 6 & 1) != 0;
  Value result = w.b1(isInside);
  for (const auto& [bit, least] : kStarts) {
    if (((classes >> bit & 1) != 0) == isInside) continue;
    isInside = !isInside;
    result = w.bitXor(result, w.leU(w.constant(size.type, least), size));
  }
  return result;
}

Value inKnownClasses(Wave& w, FloatLayout layout, Value bits, uint64_t classes) {
  uint64_t mirrored = classes & 3;
  for (unsigned bit = 2; bit < 6; ++bit) mirrored |= (classes >> bit & 1) << (11 - bit);
  const Value size = w.bitAnd(bits, layout.sign() - 1);
  const Value ifPositive = inSignlessClasses(w, layout, size, classes);
  if (mirrored == (classes & 0x3c3)) return ifPositive;
  const Value ifNegative = inSignlessClasses(w, layout, size, mirrored);
  return w.select(w.eq(size, bits), ifPositive, ifNegative);
}

/// The second source has a bit per class: signalling NaN, quiet NaN, then infinity, normal,
/// denormal and zero when negative, and the same four in reverse when positive.
Value inClass(Wave& w, const Operands& v) {
  const FloatLayout layout = layoutOf(v.row.sources[0].bits);
  if (const auto classes = w.constantBits(v.b)) return inKnownClasses(w, layout, v.a, *classes);
  const Value size = w.bitAnd(v.a, layout.sign() - 1);
  Value positive = w.b32(6);
  unsigned index = 7;
  for (const uint64_t least : {uint64_t{1}, layout.leastNormal(), layout.infinity()}) {
    positive = w.select(w.ltU(size, least), positive, index++);
  }
  const Value negative = w.sub(w.b32(11), positive);
  const Value number = w.select(w.eq(size, v.a), positive, negative);
  const Value nan = toWord(w, w.ne(w.bitAnd(size, layout.leastNormal() / 2), 0));
  const Value chosen = w.select(w.leU(size, layout.infinity()), number, nan);
  return w.ne(w.bitAnd(w.shrU(v.b, chosen), 1), 0);
}

constexpr std::pair<std::string_view, VectorCompute> kFloatComparisons[] = {
    {"f", always<false>},      {"t", always<true>},
    {"lt", binary<FLt>},       {"nlt", negated<binary<FLt>>},
    {"eq", binary<FEq>},       {"neq", negated<binary<FEq>>},
    {"le", binary<FLe>},       {"nle", negated<binary<FLe>>},
    {"gt", reversed<FLt>},     {"ngt", negated<reversed<FLt>>},
    {"lg", lessOrGreater},     {"nlg", negated<lessOrGreater>},
    {"ge", reversed<FLe>},     {"nge", negated<reversed<FLe>>},
    {"u", binary<FUnordered>}, {"o", negated<binary<FUnordered>>},
};

struct IntegerComparison {
  std::string_view name;
  VectorCompute ifSigned;
  VectorCompute ifUnsigned;
};

constexpr IntegerComparison kIntegerComparisons[] = {
    {"f", always<false>, always<false>},  {"t", always<true>, always<true>},
    {"eq", binary<Eq>, binary<Eq>},       {"ne", binary<Ne>, binary<Ne>},
    {"lt", binary<LtS>, binary<LtU>},     {"le", binary<LeS>, binary<LeU>},
    {"gt", reversed<LtS>, reversed<LtU>}, {"ge", reversed<LeS>, reversed<LeU>},
};

void addPair(Table& table, std::string_view name, char letter, OperandType a, OperandType b,
             VectorCompute compute) {
  for (const Form form : {Form::Plain, Form::WriteExec}) {
    const VectorRow row{name, kMask, {a, b}, compute, form};
    table[fmt::format("v_cmp{}_{}_{}{}", form == Form::Plain ? "" : "x", name, letter, a.bits)] =
        withRow(liftVector, row);
  }
}

}  // namespace

std::span<const std::pair<std::string_view, VectorCompute>> floatComparisons() {
  return kFloatComparisons;
}

void addComparisons(Table& table) {
  for (const OperandType type : {kF16, kF32, kF64}) {
    for (const auto& [name, compute] : kFloatComparisons) {
      addPair(table, name, 'f', type, type, compute);
    }
  }
  addPair(table, "class", 'f', kF16Bits, kU16, inClass);
  addPair(table, "class", 'f', kF32Bits, kU32, inClass);
  addPair(table, "class", 'f', kF64Bits, kU32, inClass);
  for (const auto& [name, ifSigned, ifUnsigned] : kIntegerComparisons) {
    for (const OperandType type : {kI16, kI32, kI64})
      addPair(table, name, 'i', type, type, ifSigned);
    for (const OperandType type : {kU16, kU32, kU64})
      addPair(table, name, 'u', type, type, ifUnsigned);
  }
}

}  // namespace lockstep::amdgpu
