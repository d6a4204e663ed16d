// WMMA: D = A * B + C on 16 x 16 matrices, in all lanes whatever EXEC holds. Lane l holds row
// l % 16 of A and column l % 16 of B. Register r of C and D holds that column's element of row
// r * (lanes / 16) + l / 16. Each group of 16 lanes must hold all of A and B, and computes its rows
// from its own copy; so a program that does not repeat them gets wrong results here too.
#include "isa/amdgpu/lift/floats.h"
#include "isa/amdgpu/lift/packed.h"

namespace lockstep::amdgpu {
namespace {

constexpr unsigned kSize = 16;

struct Row {
  const char* name;
  Number factors;  ///< S32 for integers, whose signedness is in NEG.
  unsigned factorBits;
  Number sums;
};

constexpr Row kRows[] = {
    {"v_wmma_f32_16x16x16_f16", Number::F16, 16, Number::F32},
    {"v_wmma_f32_16x16x16_bf16", Number::BF16, 16, Number::F32},
    {"v_wmma_f16_16x16x16_f16", Number::F16, 16, Number::F16},
    {"v_wmma_bf16_16x16x16_bf16", Number::BF16, 16, Number::BF16},
    {"v_wmma_i32_16x16x16_iu8", Number::S32, 8, Number::S32},
    {"v_wmma_i32_16x16x16_iu4", Number::S32, 4, Number::S32},
};

class Multiplication {
 public:
  Multiplication(Wave& w, const Instruction& in, const Row& row)
      : w_(w), in_(in), row_(row), low_(decodePacked(w, in)), high_(forHighHalf(in, low_)) {}

  void lift() {
    const Factors a = factors(0);
    const Factors b = factors(1);
    const unsigned rowsPerRegister = w_.lanes() / kSize;
    const Value firstRow = w_.add(w_.bitAnd(w_.lane(), ~(kSize - 1)), w_.shrU(w_.lane(), 4));
    std::vector<Value> sums;
    for (unsigned index = 0; index < kSize / rowsPerRegister; ++index) {
      const Value rowLane = w_.add(firstRow, index * rowsPerRegister);
      sums.push_back(accumulate(a, b, rowLane, addend(index)));
    }
    for (unsigned index = 0; index < sums.size(); ++index) write(index, sums[index]);
  }

 private:
  using Factors = std::array<Value, kSize>;

  bool isInteger() const { return row_.sums == Number::S32; }
  bool isNarrow() const { return row_.sums == Number::F16 || row_.sums == Number::BF16; }

  Factors factors(unsigned source) {
    Factors elements;
    for (unsigned k = 0; k < kSize; ++k) {
      const unsigned bit = k * row_.factorBits;
      const Value word = w_.read(low_.sources[source].code + bit / 32);
      const bool high = k % 2 != 0;
      const bool negate = (high && !isInteger() ? high_ : low_).sources[source].negate;
      elements[k] = isInteger() ? field(w_, word, bit % 32, row_.factorBits, negate)
                                : widenedHalf(w_, word, row_.factors, {0, high, negate});
    }
    return elements;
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

  Value accumulate(const Factors& a, const Factors& b, Value rowLane, Value addend) {
    Value sum = isInteger() ? w_.b32(0) : addend;
    for (unsigned k = 0; k < kSize; ++k) {
      const Value element = w_.permute(a[k], rowLane);
      sum = isInteger() ? w_.add(sum, w_.mul(element, b[k]))
                        : w_.pure(Opcode::FFma, {element, b[k], sum});
    }
    if (!isInteger()) return sum;
    return low_.clamp ? addSaturating(w_, sum, addend, true) : w_.add(sum, addend);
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
