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

constexpr std::string_view kMultiplicands = "f16 bf16 tf32 f64 e4m3 e5m2 u8 s8 u4 s4 b1";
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
  const DataType a = omitted ? *findType("f16") : in.type(kMultiplicands);
  const DataType b = omitted ? a : in.type(kMultiplicands);
  const DataType c = in.type(kAccumulators);
  const std::string_view sums = !a.isFloat() ? "s32" : a.bits == 64 ? "f64" : "f16 f32";
  if (a.bits != b.bits || a.isFloat() != b.isFloat() || !isAmong(c.name, sums) ||
      !isAmong(d.name, sums)) {
    in.fail("these types do not go together");
  }
  return {d, a, b, c};
}

ir::Element elementOf(const DataType& type) {
  // In the order of ir::Element.
  constexpr std::array<std::string_view, 11> kNames{"b1",   "s4",  "u4",   "s8",   "u8", "e4m3",
                                                    "e5m2", "f16", "bf16", "tf32", "f64"};
  return static_cast<ir::Element>(std::ranges::find(kNames, type.name) - kNames.begin());
}

/// The first `used` of an operand's `given` registers.
Values readRegisters(Instruction& in, size_t index, const DataType& type, unsigned used,
                     unsigned given) {
  const DataType carrier = type.name == "f32" || type.bits == 64 ? type : kU32;
  Values registers;
  for (const Operand& source : in.elements(index, given).first(used))
    registers.push_back(in.read(source, carrier));
  return registers;
}

Values readFragment(Instruction& in, size_t index, const Fragment& fragment) {
  const unsigned given = in.name() == "wmma" ? fragment.wmmaRegisters() : fragment.registers();
  return readRegisters(in, index, fragment.type, fragment.registers(), given);
}

/// One for each element, with halves as binary32.
Values readAddends(Instruction& in, Builder& b, const DataType& type, unsigned registers) {
  Values addends = readRegisters(in, 3, type, registers, registers);
  if (type.bits != 16) return addends;
  addends = regroup(b, addends, 32, 16);
  for (Value& addend : addends) addend = widen(b, addend, type.number());
  return addends;
}

void writeElements(Instruction& in, Builder& b, const DataType& type, Values elements) {
  const DataType carrier = type.bits == 64 ? kU64 : kU32;
  for (Value& element : elements) element = narrow(b, element, type.number());
  elements = regroup(b, elements, type.bits, carrier.bits);
  const std::span<const Operand> destinations = in.elements(0, elements.size());
  for (size_t index = 0; index < elements.size(); ++index)
    in.write(destinations[index], carrier, elements[index]);
}

void multiply(Instruction& in, Builder& b, const ProductTypes& types, const MatrixShape& shape,
              bool isSparse = false) {
  ir::MatrixProduct product{.m = static_cast<uint8_t>(shape.m),
                            .n = static_cast<uint8_t>(shape.n),
                            .k = static_cast<uint16_t>(shape.k),
                            .a = elementOf(types.a),
                            .b = elementOf(types.b),
                            .isSparse = isSparse};
  if (types.a.bits == 64) product.rounding = in.rounding().value_or(ir::Rounding::NearestEven);
  if (types.a.bits == 1) {
    product.xors = in.require("and xor") == "xor";
    in.require("popc");
  }
  in.facts().cost.flops = 2 * shape.m * shape.n * shape.k;

  Values operands = readFragment(in, 1, {Role::A, types.a, {shape.m, shape.n, product.storedK()}});
  for (const Value word : readFragment(in, 2, {Role::B, types.b, shape})) operands.push_back(word);
  const Values addends =
      readAddends(in, b, types.c, Fragment{Role::Accumulator, types.c, shape}.registers());
  // A product of small integers cannot overflow, so only its sum with C needs saturating.
  const bool saturates = !types.a.isFloat() && in.take("satfinite");
  for (const Value addend : addends) operands.push_back(saturates ? b.b32(0) : addend);
  if (isSparse) {
    const unsigned chunkLength = types.a.bits == 32 ? 2 : types.a.bits == 4 ? 8 : 4;
    if (in.constant(5) >= kTileRuns / (shape.k / chunkLength / 4))
      in.fail("the sparsity selector is out of range");
    product.selector = in.constant(5);
    operands.push_back(in.read(4, kU32));
  }
  Values sums = b.multiply(product, operands);
  for (size_t index = 0; saturates && index < sums.size(); ++index) {
    sums[index] = saturating(b, Opcode::Add, sums[index], addends[index]);
  }
  writeElements(in, b, types.d, sums);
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
  // Once these are in place, a lane holds one whole row of A and one whole column of B.
  Values left = regroup(b, readRegisters(in, 1, types.a, 2, 2), 32, 16);
  if (in.require("row col") == "col") left = transposeInQuads(b, left);
  Values right = regroup(b, readRegisters(in, 2, types.b, 2, 2), 32, 16);
  if (in.require("row col") == "row") right = transposeInQuads(b, right);
  left = regroup(b, left, 16, 32);
  right = regroup(b, right, 16, 32);
  const Values addends = readAddends(in, b, types.c, types.c.bits / 4);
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
    sums.push_back(b.multiply({.k = 4, .fragments = ir::Fragments::OwnLane}, operands).front());
  }
  writeElements(in, b, types.d, sums);
}

std::string_view mmaShapesFor(const DataType& type) {
  switch (type.bits) {
    case 1:
      return "m8n8k128 m16n8k128 m16n8k256";
    case 4:
      return "m8n8k32 m16n8k32 m16n8k64";
    case 8:
      return "m8n8k16 m16n8k16 m16n8k32";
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
  gatherWarp(in, b);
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
  gatherWarp(in, b);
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
  gatherWarp(in, b);
  multiply(in, b, types, takeShape(in, wmmaShapesFor(types.a)));
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"mma", mma, Guarding::Branch, kMatrixProduct},
    {"wmma.mma", wmmaMma, Guarding::Branch, kMatrixProduct},
});

}  // namespace

InstructionFamily matrixMultiplyInstructions() { return kRows; }

}  // namespace lockstep::ptx
