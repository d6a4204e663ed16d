// mma and wmma.mma. Each lane fetches the operands of its own results from the lanes that hold
// them.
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

/// A register's elements as binary32, binary64 or 32-bit integers. Single bits stay together.
void unpack(Builder& b, Value whole, const DataType& type, Values& elements) {
  if (type.bits >= 32 || type.bits == 1) {
    elements.push_back(type.name == "tf32" ? b.bitAnd(whole, kTf32Bits) : whole);
    return;
  }
  for (unsigned start = 0; start < 32; start += type.bits) {
    const Value bits = field(b, whole, start, type.bits, type.isSigned());
    elements.push_back(!type.isFloat()  ? bits
                       : type.bits == 8 ? decodeFloat8(b, bits, type)
                                        : widen(b, bits, type.number()));
  }
}

/// The elements in the first `used` of an operand's `given` registers.
Values readElements(Instruction& in, Builder& b, size_t index, const DataType& type, unsigned used,
                    unsigned given) {
  const DataType carrier = type.name == "f32" || type.bits == 64 ? type : kU32;
  Values elements;
  for (const Operand& source : in.elements(index, given).first(used))
    unpack(b, in.read(source, carrier), type, elements);
  return elements;
}

void writeElements(Instruction& in, Builder& b, const DataType& type, Values elements) {
  const DataType carrier = type.bits == 64 ? kU64 : kU32;
  for (Value& element : elements) element = narrow(b, element, type.number());
  elements = regroup(b, elements, type.bits, carrier.bits);
  const std::span<const Operand> destinations = in.elements(0, elements.size());
  for (size_t index = 0; index < elements.size(); ++index)
    in.write(destinations[index], carrier, elements[index]);
}

/// How one pair of elements is added to a sum.
struct Step {
  bool isFloat = false;
  ir::Rounding rounding = ir::Rounding::NearestEven;
  std::optional<Opcode> bitOperation;

  Value operator()(Builder& b, Value sum, Value x, Value y) const {
    if (isFloat) return b.pure(Opcode::FFma, {x, y, sum}, rounding);
    return b.add(sum, bitOperation ? b.pure(Opcode::PopCount, {b.binary(*bitOperation, x, y)})
                                   : b.mul(x, y));
  }
};

Step takeStep(Instruction& in, const DataType& type) {
  Step step{.isFloat = type.isFloat()};
  if (type.bits == 64) step.rounding = in.rounding().value_or(step.rounding);
  if (type.bits == 1) {
    step.bitOperation = in.require("and xor") == "and" ? Opcode::And : Opcode::Xor;
    in.require("popc");
  }
  return step;
}

/// For each of the rows of A, or columns of B, that a lane's results need: one of its elements.
using Slice = Values;

/// A multiplicand's slices in the order of k. Rows come in the order of the tiles; so do columns,
/// of which a lane needs two from each.
std::vector<Slice> readSlices(Instruction& in, Builder& b, size_t index, const Fragment& fragment) {
  const unsigned given = in.name() == "wmma" ? fragment.wmmaRegisters() : fragment.registers();
  const Values elements = readElements(in, b, index, fragment.type, fragment.registers(), given);
  const unsigned perRun = elements.size() / fragment.registers();
  const unsigned perTile = fragment.role == Role::A ? 1 : 2;
  const Value lane = b.special(ir::Special::Lane);
  const Value firstHolder = fragment.role == Role::A
                                ? b.bitAnd(lane, ~(kTileRuns - 1))
                                : b.mul(b.bitAnd(lane, kTileRuns - 1), 2 * kTileRuns);
  Values holders;
  for (unsigned step = 0; step < perTile * kTileRuns; ++step)
    holders.push_back(addOffset(b, firstHolder, step));

  std::vector<Slice> slices(fragment.tilesAlong() * kTileRuns * perRun);
  for (unsigned k = 0; k < slices.size(); ++k) {
    const unsigned run = k / perRun;
    for (unsigned line = 0; line < fragment.tilesAcross() * perTile; ++line) {
      const Value held =
          elements[fragment.runIndex(line / perTile, run / kTileRuns) * perRun + k % perRun];
      slices[k].push_back(b.permute(held, holders[line % perTile * kTileRuns + run % kTileRuns]));
    }
  }
  return slices;
}

/// Which half of A's elements mma.sp is given. A row is cut into chunks, and four bits of metadata
/// hold two indices that say which two quarters of a chunk are there.
class Sparsity {
 public:
  Sparsity(Instruction& in, Builder& b, const DataType& type, const MatrixShape& shape)
      : b_(b),
        chunkLength_(type.bits == 32  ? 2
                     : type.bits == 4 ? 8
                                      : 4) {
    // Two rows share a word of metadata if the elements are wide, and take one each otherwise.
    const bool wide = type.bits >= 16;
    const unsigned chunks = shape.k / chunkLength_;
    const unsigned words = chunks / 4;
    const uint64_t selector = in.constant(5);
    if (selector >= kTileRuns / words) in.fail("the sparsity selector is out of range");
    const Value metadata = in.read(4, kU32);
    const Value group = b.bitAnd(b.special(ir::Special::Lane), ~(kTileRuns - 1));
    for (unsigned chunk = 0; chunk < chunks; ++chunk) {
      for (unsigned row = 0; row < 2; ++row) {
        const unsigned word = wide ? chunk / 4 : chunk / 8 * 2 + row;
        const Value bits = b.permute(metadata, addOffset(b, group, selector * words + word));
        indices_.push_back(b.shrU(bits, wide ? 16 * row + 4 * (chunk % 4) : 4 * (chunk % 8)));
      }
    }
  }

  /// The element of B that goes with A's stored element `k`.
  Value partner(std::span<const Slice> columns, unsigned k, unsigned row, unsigned column) const {
    const unsigned stored = chunkLength_ / 2;
    const unsigned chunk = k / stored;
    const Value quarter = field(b_, indices_[2 * chunk + row], k % stored * 2 / stored * 2, 2);
    const unsigned first = chunk * chunkLength_ + (chunkLength_ == 8 ? k % 2 : 0);
    Value chosen = columns[first][column];
    for (unsigned other = 1; other < 4; ++other) {
      chosen = b_.select(b_.eq(quarter, other), columns[first + other * chunkLength_ / 4][column],
                         chosen);
    }
    return chosen;
  }

 private:
  Builder& b_;
  unsigned chunkLength_;
  Values indices_;  ///< By chunk, then row.
};

/// Adds the products to C in the order of k.
void multiply(Instruction& in, Builder& b, const ProductTypes& types, const MatrixShape& shape,
              const std::optional<Sparsity>& sparsity = std::nullopt) {
  const Step step = takeStep(in, types.a);
  const MatrixShape stored{shape.m, shape.n, sparsity ? shape.k / 2 : shape.k};
  const std::vector<Slice> rows = readSlices(in, b, 1, {Role::A, types.a, stored});
  const std::vector<Slice> columns = readSlices(in, b, 2, {Role::B, types.b, shape});
  const unsigned registers = Fragment{Role::Accumulator, types.c, shape}.registers();
  const Values addends = readElements(in, b, 3, types.c, registers, registers);
  // A product of small integers cannot overflow, so only its sum with C needs saturating.
  const bool saturates = !step.isFloat && in.take("satfinite");
  Values sums = saturates ? Values(addends.size(), b.b32(0)) : addends;
  for (unsigned k = 0; k < rows.size(); ++k) {
    for (unsigned index = 0; index < sums.size(); ++index) {
      const unsigned row = index / 2 % rows[k].size();
      const unsigned column = index / 2 / rows[k].size() * 2 + index % 2;
      const Value partner =
          sparsity ? sparsity->partner(columns, k, row, column) : columns[k][column];
      sums[index] = step(b, sums[index], rows[k][row], partner);
    }
  }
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
  Values left = readElements(in, b, 1, types.a, 2, 2);
  if (in.require("row col") == "col") left = transposeInQuads(b, left);
  Values right = readElements(in, b, 2, types.b, 2, 2);
  if (in.require("row col") == "row") right = transposeInQuads(b, right);
  const Values addends = readElements(in, b, 3, types.c, types.c.bits / 4, types.c.bits / 4);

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
    for (unsigned k = 0; k < 4; ++k) {
      sum =
          b.pure(Opcode::FFma, {b.permute(left[k], rowLane), b.permute(right[k], columnLane), sum});
    }
    sums.push_back(sum);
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
  multiply(in, b, types, shape, Sparsity(in, b, types.a, shape));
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
