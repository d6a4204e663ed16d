// WMMA: D = A * B + C on 16 x 16 matrices, in all lanes whatever EXEC holds. Each group of 16 lanes
// of RDNA3 computes from its own copy of A and B, so a program that does not repeat them is wrong
// here too. RDNA4 deals them out to the lanes, from which they are first gathered into that form.
#include "isa/amdgpu/lift/floats.h"
#include "isa/amdgpu/lift/packed.h"

namespace lockstep::amdgpu {
namespace {

constexpr unsigned kSize = 16;

struct Row {
  const char* name;
  ir::Element factors;  ///< Integers are unsigned, unless NEG says otherwise.
  Number sums;
  uint16_t k = kSize;
  std::optional<ir::Element> second = {};  ///< B's, if it is not A's.
};

constexpr Row kRows[] = {
    {"v_wmma_f32_16x16x16_f16", ir::Element::F16, Number::F32},
    {"v_wmma_f32_16x16x16_bf16", ir::Element::BF16, Number::F32},
    {"v_wmma_f16_16x16x16_f16", ir::Element::F16, Number::F16},
    {"v_wmma_bf16_16x16x16_bf16", ir::Element::BF16, Number::BF16},
    {"v_wmma_i32_16x16x16_iu8", ir::Element::U8, Number::S32},
    {"v_wmma_i32_16x16x16_iu4", ir::Element::U4, Number::S32},
    {"v_wmma_i32_16x16x32_iu4", ir::Element::U4, Number::S32, 32},
    {"v_wmma_f32_16x16x16_fp8_fp8", ir::Element::E4M3, Number::F32},
    {"v_wmma_f32_16x16x16_bf8_bf8", ir::Element::E5M2, Number::F32},
    {"v_wmma_f32_16x16x16_fp8_bf8", ir::Element::E4M3, Number::F32, kSize, ir::Element::E5M2},
    {"v_wmma_f32_16x16x16_bf8_fp8", ir::Element::E5M2, Number::F32, kSize, ir::Element::E4M3},
};

class Multiplication {
 public:
  Multiplication(Wave& w, const Instruction& in, const Row& row)
      : w_(w), in_(in), row_(row), low_(decodePacked(w, in)), high_(forHighHalf(in, low_)) {}

  void lift() {
    const ir::MatrixProduct product{.m = kSize,
                                    .n = kSize,
                                    .fragments = ir::Fragments::Columns,
                                    .k = row_.k,
                                    .a = elementOf(0),
                                    .b = elementOf(1)};
    const ir::MatrixRegisters registers = registersOf(product, w_.lanes());
    std::vector<Value> operands;
    for (const unsigned source : {0, 1}) {
      for (unsigned index = 0; index < registers.a; ++index)
        operands.push_back(factors(source, index));
    }
    const bool saturates = isInteger() && low_.clamp;
    for (unsigned index = 0; index < registers.sums; ++index)
      operands.push_back(saturates ? w_.b32(0) : addend(index));
    std::vector<Value> sums = w_.multiply(product, operands);
    for (unsigned index = 0; saturates && index < sums.size(); ++index)
      sums[index] = addSaturating(w_, sums[index], addend(index), true);
    for (unsigned index = 0; index < sums.size(); ++index) write(index, sums[index]);
  }

 private:
  bool isInteger() const { return row_.sums == Number::S32; }
  bool isNarrow() const { return row_.sums == Number::F16 || row_.sums == Number::BF16; }

  bool isDealtOut() const { return in_.generation == Generation::Gfx12; }
  bool isPacked() const { return isDealtOut() && isNarrow(); }

  ir::Element elementOf(unsigned source) const {
    if (source == 1 && row_.second) return *row_.second;
    if (!isInteger() || !low_.sources[source].negate) return row_.factors;
    return row_.factors == ir::Element::U8 ? ir::Element::S8 : ir::Element::S4;
  }

  /// The group of 16 lanes, and the register there, in which RDNA4 has a word of each line.
  std::pair<unsigned, unsigned> homeOf(unsigned word) const {
    const unsigned words = row_.k * bitWidth(row_.factors) / 32;
    if (words == 2) return {word, 0};
    if (w_.lanes() == 64)
      return words == 4 ? std::pair(word % 2 * 2 + word / 2, 0U) : std::pair(word / 2, word % 2);
    return {word / 2 % 2, word / 4 * 2 + word % 2};
  }

  /// The rows of A change places, so that the sums come out where RDNA4 has them.
  Value gathered(unsigned source, unsigned word) {
    const auto [group, index] = homeOf(word);
    Value line = field(w_, w_.lane(), 0, 4);
    if (source == 0) {
      const Value upper = w_.shl(w_.bitAnd(line, 1), 3);
      const Value middle = w_.lanes() == 32 ? w_.b32(0) : w_.shl(w_.bitAnd(line, 2), 1);
      line = w_.bitOr(w_.bitOr(upper, middle), w_.shrU(line, w_.lanes() / 32));
    }
    return w_.permute(w_.read(low_.sources[source].code + index), w_.bitOr(line, group * kSize));
  }

  Value factors(unsigned source, unsigned index) {
    const Value word =
        isDealtOut() ? gathered(source, index) : w_.read(low_.sources[source].code + index);
    const uint32_t signs = (low_.sources[source].negate ? 0x8000 : 0) |
                           (high_.sources[source].negate ? 0x80000000 : 0);
    return bitWidth(row_.factors) != 16 || signs == 0 ? word : w_.bitXor(word, signs);
  }

  Value addend(unsigned index) {
    VectorSource source = low_.sources[2];
    source.absolute = high_.sources[2].negate;
    const bool isConstant = source.code < kFirstVgpr;
    Value value = isConstant ? w_.source(in_, source.code, row_.sums == Number::F16 ? kF16 : kU32)
                             : w_.read(source.code + (isPacked() ? index / 2 : index));
    if (isInteger()) return value;
    if (isPacked()) source.high = index % 2 != 0;
    if (isConstant) source.high = row_.sums == Number::BF16;
    if (isNarrow()) return widenedHalf(w_, value, row_.sums, source);
    if (source.absolute) value = magnitude(w_, value);
    return source.negate ? w_.pure(Opcode::FNeg, {value}) : value;
  }

  void write(unsigned index, Value sum) {
    const unsigned code = low_.destination + (isPacked() ? index / 2 : index);
    const bool isHigh = isPacked() ? index % 2 != 0 : low_.sources[2].high;
    if (isNarrow()) {
      const Value half = w_.convert(sum, Number::F32, row_.sums);
      const Value old = w_.read(code);
      sum = isHigh ? packHalves(w_, old, half) : packHalves(w_, half, w_.shrU(old, 16));
    }
    w_.writeAllLanes(code, sum);
  }

  Wave& w_;
  const Instruction& in_;
  const Row& row_;
  VectorFields low_;
  VectorFields high_;
};

}  // namespace

void addMatrix(Table& table) {
  for (const Row& row : kRows) {
    table[row.name] = [&row](Wave& w, const Instruction& in) { Multiplication(w, in, row).lift(); };
  }
}

}  // namespace lockstep::amdgpu
