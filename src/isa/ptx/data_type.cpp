#include "isa/ptx/data_type.h"

#include <algorithm>
#include <array>

namespace lockstep::ptx {
namespace {

using enum DataType::Kind;

constexpr auto kTypes = std::to_array<DataType>({
    kPredicate,
    kU32,
    kU64,
    kF32,
    {"b1", Bits, 1},
    {"b8", Bits, 8},
    {"b16", Bits, 16},
    {"b32", Bits, 32},
    {"b64", Bits, 64},
    {"b128", Bits, 128},
    {"u2", Unsigned, 2},
    {"u4", Unsigned, 4},
    {"u8", Unsigned, 8},
    {"u16", Unsigned, 16},
    {"s2", Signed, 2},
    {"s4", Signed, 4},
    {"s8", Signed, 8},
    {"s16", Signed, 16},
    {"s32", Signed, 32},
    {"s64", Signed, 64},
    {"u16x2", Unsigned, 32, 2},
    {"s16x2", Signed, 32, 2},
    {"f16", Float, 16},
    {"f16x2", Float, 32, 2},
    {"bf16", Float, 16},
    {"bf16x2", Float, 32, 2},
    {"tf32", Float, 32},
    {"f32x2", Float, 64, 2},
    {"f64", Float, 64},
    {"e4m3", Float, 8},
    {"e4m3x2", Float, 16, 2},
    {"e5m2", Float, 8},
    {"e5m2x2", Float, 16, 2},
    {"e3m2", Float, 8},
    {"e3m2x2", Float, 16, 2},
    {"e2m3", Float, 8},
    {"e2m3x2", Float, 16, 2},
    {"e2m1", Float, 8},
    {"e2m1x2", Float, 8, 2},
    {"ue8m0x2", Float, 16, 2},
});

}  // namespace

ir::Number DataType::number() const {
  using enum ir::Number;
  if (isSigned()) return bits == 64 ? S64 : S32;
  if (!isFloat()) return bits == 64 ? U64 : U32;
  if (elementBits() == 16) return name.starts_with("bf") ? BF16 : F16;
  return elementBits() == 64 ? F64 : F32;
}

std::optional<DataType> findType(std::string_view name) {
  const auto found = std::ranges::find(kTypes, name, &DataType::name);
  return found == kTypes.end() ? std::nullopt : std::optional(*found);
}

DataType integerType(unsigned bits, bool isSigned) {
  return *std::ranges::find_if(kTypes, [&](const DataType& type) {
    return type.kind == (isSigned ? Signed : Unsigned) && type.bits == bits && type.packed == 1;
  });
}

}  // namespace lockstep::ptx
