// WMMA: D = A * B + C on 16 x 16 matrices, in all lanes whatever EXEC holds. Each group of 16 lanes
// computes from its own copy of A and B, so a program that does not repeat them is wrong here too.
#include "isa/amdgpu/lift/floats.h"
#include "isa/amdgpu/lift/packed.h"

namespace lockstep::amdgpu {
namespace {

constexpr unsigned kSize = 16;

struct Row {
  const char* name;
  ir::Element factors;  ///< Integers are unsigned, unless NEG says otherwise.
  Number sums;
};

constexpr Row kRows[] = {
    {"v_wmma_f32_16x16x16_f16", ir::Element::F16, Number::F32},
    {"v_wmma_f32_16x16x16_bf16", ir::Element::BF16, Number::F32},
    {"v_wmma_f16_16x16x16_f16", ir::Element::F16, Number::F16},
    {"v_wmma_bf16_16x16x16_bf16", ir::Element::BF16, Number::BF16},
    {"v_wmma_i32_16x16x16_iu8", ir::Element::U8, Number::S32},
    {"v_wmma_i32_16x16x16_iu4", ir::Element::U4, Number::S32},
};

class Multiplication {
 public:
  Multiplication(Wave& w, const Instruction& in, const Row& row)
      : w_(w), in_(in), row_(row), low_(decodePacked(w, in)), high_(forHighHalf(in, low_)) {}

  void lift() {
    const ir::MatrixProduct product{.m = kSize,
                                    .n = kSize,
                                    .fragments = ir::Fragments::Columns,
                                    .k = kSize,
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

  ir::Element elementOf(unsigned source) const {
    if (!isInteger() || !low_.sources[source].negate) return row_.factors;
    return row_.factors == ir::Element::U8 ? ir::Element::S8 : ir::Element::S4;
  }

  Value factors(unsigned source, unsigned index) {
    const Value word = w_.read(low_.sources[source].code + index);
    const uint32_t signs = (low_.sources[source].negate ? 0x8000 : 0) |
                           (high_.sources[source].negate ? 0x80000000 : 0);
    return isInteger() || signs == 0 ? word : w_.bitXor(word, signs);
  }

  Value addend(unsigned index) {
    VectorSource source = low_.sources[2];
    source.absolute = high_.sources[2].negate;
    const bool isConstant = source.code < kFirstVgpr;
    Value value = isConstant ? w_.source(in_, source.code, row_.sums == Number::F16 ? kF16 : kU32)
                             : w_.read(source.code + index);
    if (isInteger()) return value;
    if (isConstant) source.high = row_.sums == Number::BF16;
    if (isNarrow()) return widenedHalf(w_, value, row_.sums, source);
    if (source.absolute) value = magnitude(w_, value);
    return source.negate ? w_.pure(Opcode::FNeg, {value}) : value;
  }

  void write(unsigned index, Value sum) {
    const unsigned code = low_.destination + index;
    if (isNarrow()) {
      const Value half = w_.convert(sum, Number::F32, row_.sums);
      const Value old = w_.read(code);
      sum =
          low_.sources[2].high ? packHalves(w_, old, half) : packHalves(w_, half, w_.shrU(old, 16));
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
