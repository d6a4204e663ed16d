// mma and wmma.mma.
#include <algorithm>
#include <array>

#include "isa/ptx/instruction_table.h"
#include "isa/ptx/instructions/float_formats.h"
#include "isa/ptx/instructions/matrix.h"

namespace lockstep::ptx {
namespace {

using Role = Fragment::Role;
using Values = std::vector<Value>;

constexpr std::string_view kMultiplicands =
    "f16 bf16 tf32 f64 e4m3 e5m2 e3m2 e2m3 e2m1 u8 s8 u4 s4 b1";
constexpr std::string_view kAccumulators = "f16 f32 f64 s32";

struct ProductTypes {
  DataType d;
  DataType a;
  DataType b;
  DataType c;
};

ProductTypes takeTypes(Instruction& in, bool mayOmitHalves) {
  const DataType d = in.type(kAccumulators);
  const auto spelt = std::ranges::count_if(
      in.statement().modifiers, [](std::string_view word) { return findType(word).has_value(); });
  const bool omitted = mayOmitHalves && spelt == 2;
  const auto takeMultiplicand = [&] {
    DataType type = omitted ? *findType("f16") : in.type(kMultiplicands);
    if (type.name == "e2m1" && (in.has("kind::mxf4") || in.has("kind::mxf4nvf4"))) type.bits = 4;
    return type;
  };
  const DataType a = takeMultiplicand();
  const DataType b = takeMultiplicand();
  const DataType c = in.type(kAccumulators);
  const std::string_view sums = !a.isFloat() ? "s32" : a.bits == 64 ? "f64" : "f16 f32";
  if (a.bits != b.bits || a.isFloat() != b.isFloat() || !isAmong(c.name, sums) ||
      !isAmong(d.name, sums)) {
    in.fail("these types do not go together");
  }
  return {d, a, b, c};
}

Values readFragment(Instruction& in, Builder& b, size_t index, const Fragment& fragment) {
  const unsigned given = in.name() == "wmma" ? fragment.wmmaRegisters() : fragment.registers();
  Values registers = readRegisters(in, index, fragment.type, fragment.registers(), given);
  if (fragment.type.name == "e2m1" && fragment.type.bits == 8) {
    for (Value& word : registers) word = b.bitAnd(word, 0x3c3c3c3c);
  }
  return registers;
}

/// With the sums of the GPU that is to run it.
ir::MatrixProduct productOf(const Instruction& in, const ProductTypes& types) {
  using enum ir::Summation;
  const unsigned capability = in.lifter().context().capability;
  const bool ofBytes = types.a.isFloat() && types.a.bits == 8;
  return {.summation = capability < 75   ? Volta
                       : capability < 90 ? Ampere
                                         : Hopper,
          .sumsHalves = types.d.bits == 16 && types.c.bits == 16,
          .hasShortSums = ofBytes && capability < 90,
          .widensToHalves = ofBytes && capability >= 90 && capability < 120,
          .a = elementOf(types.a),
          .b = elementOf(types.b)};
}

/// Gives each line's word to the lane of its number. `index` is that of the selectors.
Value scalesByLine(Instruction& in, Builder& b, Value data, size_t index, bool ofRows) {
  const std::span<const Operand> selectors = in.elements(index, 2);
  const Value lane = b.special(ir::Special::Lane);
  Value holder = in.read(selectors[1], integerType(16));
  if (ofRows) holder = b.add(b.shl(holder, 1), field(b, lane, 3, 1));
  const Value word = b.permute(data, b.add(b.shl(b.bitAnd(lane, 7), 2), holder));
  return b.shrU(word, b.shl(in.read(selectors[0], integerType(16)), 3));
}

void multiply(Instruction& in, Builder& b, const ProductTypes& types, const MatrixShape& shape,
              bool isSparse = false) {
  ir::MatrixProduct product = productOf(in, types);
  product.m = shape.m;
  product.n = shape.n;
  product.k = shape.k;
  product.isSparse = isSparse;
  product.saturates = !types.a.isFloat() && in.take("satfinite");
  if (types.a.bits == 64) product.rounding = in.rounding().value_or(ir::Rounding::NearestEven);
  if (types.a.bits == 1) {
    product.xors = in.require("and xor") == "xor";
    in.require("popc");
  }
  if (in.take("kind::mxf8f6f4 kind::mxf4 kind::mxf4nvf4")) {
    product.scales = takeScaleCount(in, types.a.bits == 4);
    product.hasE4m3Scales = in.require("ue8m0 ue4m3") == "ue4m3";
  }
  in.accept("kind::f8f6f4");
  in.facts().cost.flops = 2 * shape.m * shape.n * shape.k;

  Values operands =
      readFragment(in, b, 1, {Role::A, types.a, {shape.m, shape.n, product.storedK()}});
  for (const Value word : readFragment(in, b, 2, {Role::B, types.b, shape}))
    operands.push_back(word);
  const size_t firstSum = operands.size();
  const size_t scales = isSparse ? 6 : 4;
  if (isSparse) operands.push_back(in.read(4, kU32));
  if (product.scales != 0)
    operands.insert(operands.end(), {in.read(scales, kU32), in.read(scales + 2, kU32)});
  operands = gatherWarp(in, b, operands);

  if (isSparse) operands[firstSum] = metadataByRow(in, b, product, operands[firstSum], 5);
  if (product.scales != 0) {
    operands.end()[-2] = scalesByLine(in, b, operands.end()[-2], scales + 1, /*ofRows=*/true);
    operands.back() = scalesByLine(in, b, operands.back(), scales + 3, /*ofRows=*/false);
  }
  const Values addends =
      readAddends(in, b, 3, types.c, Fragment{Role::Accumulator, types.c, shape}.registers());
  operands.insert(operands.begin() + firstSum, addends.begin(), addends.end());
  writeSums(in, b, types.d, b.multiply(product, operands));
}

/// Swaps each lane's place in its group of four with the index of its four elements.
Values transposeInQuads(Builder& b, const Values& elements) {
  const Value lane = b.special(ir::Special::Lane);
  const Value place = b.bitAnd(lane, 3);
  Values result;
  for (unsigned index = 0; index < 4; ++index) {
    const Value source = b.add(b.sub(lane, place), index);
    Value picked = b.permute(elements[0], source);
    for (unsigned other = 1; other < 4; ++other) {
      const Value here = b.eq(place, other);
      picked = b.select(here, b.permute(elements[other], source), picked);
    }
    result.push_back(picked);
  }
  return result;
}

/// Volta's .m8n8k4 on halves: four products, each in two groups of four lanes that are 16 apart.
void multiplyInQuadPairs(Instruction& in, Builder& b, const ProductTypes& types) {
  if (types.d.bits < types.c.bits) in.fail("these types do not go together");
  Values shared = readRegisters(in, 1, types.a, 2, 2);
  for (const Values& more :
       {readRegisters(in, 2, types.b, 2, 2), readAddends(in, b, 3, types.c, types.c.bits / 4)})
    shared.insert(shared.end(), more.begin(), more.end());
  shared = gatherWarp(in, b, shared);
  ir::MatrixProduct product = productOf(in, types);
  product.k = 4;
  product.fragments = ir::Fragments::OwnLane;

  // Once these are in place, a lane holds one whole row of A and one whole column of B.
  Values left = regroup(b, std::span(shared).first(2), 32, 16);
  if (in.require("row col") == "col") left = transposeInQuads(b, left);
  Values right = regroup(b, std::span(shared).subspan(2, 2), 32, 16);
  if (in.require("row col") == "row") right = transposeInQuads(b, right);
  left = regroup(b, left, 16, 32);
  right = regroup(b, right, 16, 32);
  const auto addends = std::span(shared).subspan(4);
  in.facts().cost.flops = 4 * 2 * 8 * 8 * 4;

  const Value lane = b.special(ir::Special::Lane);
  const bool halves = types.d.bits == 16;
  Values sums;
  for (unsigned index = 0; index < addends.size(); ++index) {
    const Value rowLane = halves ? lane : b.bitOr(b.bitAnd(lane, ~2U), index & 2);
    const Value columnLane =
        b.bitOr(b.bitAnd(lane, halves ? 12 : 14), (index & 4) << 2 | (index & (halves ? 3 : 1)));
    Value sum = addends[index];
    if (types.c.bits != types.d.bits) {
      const Value first = b.permute(addends[index & 5], rowLane);
      const Value third = b.permute(addends[index | 2], rowLane);
      sum = b.select(b.eq(b.bitAnd(lane, 2), 0), first, third);
    }
    const std::array operands{b.permute(left[0], rowLane), b.permute(left[1], rowLane),
                              b.permute(right[0], columnLane), b.permute(right[1], columnLane),
                              sum};
    sums.push_back(b.multiply(product, operands).front());
  }
  writeSums(in, b, types.d, sums);
}

std::string_view mmaShapesFor(const DataType& type) {
  switch (type.bits) {
    case 1:
      return "m8n8k128 m16n8k128 m16n8k256";
    case 4:
      return type.isFloat() ? "m16n8k64" : "m8n8k32 m16n8k32 m16n8k64";
    case 8:
      return type.isFloat() ? "m16n8k16 m16n8k32" : "m8n8k16 m16n8k16 m16n8k32";
    case 16:
      return "m8n8k4 m16n8k8 m16n8k16";
    case 32:
      return "m16n8k4 m16n8k8";
    default:
      return "m8n8k4 m16n8k4 m16n8k8 m16n8k16";
  }
}

void takeRowColumn(Instruction& in) {
  if (in.require("row col") != "row" || !in.take("col")) in.fail("this shape needs .row.col");
}

void mmaDense(Instruction& in, Builder& b) {
  const ProductTypes types = takeTypes(in, false);
  const MatrixShape shape = takeShape(in, mmaShapesFor(types.a));
  if (types.a.bits == 16 && shape.k == 4) return multiplyInQuadPairs(in, b, types);
  takeRowColumn(in);
  multiply(in, b, types, shape);
}

void mmaSparse(Instruction& in, Builder& b) {
  const ProductTypes types = takeTypes(in, false);
  const unsigned bits = types.a.bits;
  if (bits == 1 || bits == 64) in.fail("there are no sparse matrices of .{}", types.a.name);
  const MatrixShape shape = takeShape(in, fmt::format("m16n8k{} m16n8k{}", 256 / bits, 512 / bits));
  takeRowColumn(in);
  multiply(in, b, types, shape, /*isSparse=*/true);
}

void mma(Instruction& in, Builder& b) {
  (in.take("sp sp::ordered_metadata") ? mmaSparse : mmaDense)(in, b);
}

void wmmaMma(Instruction& in, Builder& b) {
  const ProductTypes types = takeTypes(in, true);
  // The loads have put both layouts in the same order.
  in.require("row col");
  in.require("row col");
  multiply(in, b, types, takeShape(in, wmmaShapesFor(types.a)));
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"mma", mma, Guarding::Branch, kMatrixProduct},
    {"wmma.mma", wmmaMma, Guarding::Branch, kMatrixProduct},
});

}  // namespace

InstructionFamily matrixMultiplyInstructions() { return kRows; }

}  // namespace lockstep::ptx
