// wgmma: the products of a group of four warps.
#include <bit>

#include "isa/ptx/bit_fields.h"
#include "isa/ptx/instruction_table.h"
#include "isa/ptx/instructions/matrix.h"

namespace lockstep::ptx {
namespace {

constexpr unsigned kWarpsInGroup = 4;

MatrixShape takeGroupShape(Instruction& in, unsigned k) {
  for (const std::string_view word : in.statement().modifiers) {
    if (!word.starts_with("m64n")) continue;
    const MatrixShape shape = takeShape(in, word);
    if (shape.k == k && shape.n % 8 == 0 && shape.n - 1 < 256) return shape;
  }
  in.fail("it needs a shape from .m64n8k{0} to .m64n256k{0}", k);
}

bool takeFlag(Instruction& in, size_t index, uint32_t no, uint32_t yes) {
  const uint32_t given = in.constant(index);
  if (given != no && given != yes)
    in.fail("operand {} must be {} or {}", index + 1, no, static_cast<int32_t>(yes));
  return given == yes;
}

ir::MatrixProduct takeProduct(Instruction& in, const DataType& sums) {
  constexpr std::string_view kMultiplicands = "f16 bf16 tf32 e4m3 e5m2 u8 s8 b1";
  const DataType a = in.type(kMultiplicands);
  const DataType b = in.type(kMultiplicands);
  if (a.bits != b.bits || a.isFloat() != b.isFloat() || a.isFloat() != sums.isFloat())
    in.fail("these types do not go together");
  const bool isSparse = a.bits != 1 && in.take("sp");
  const MatrixShape shape = takeGroupShape(in, (isSparse ? 512 : 256) / a.bits);
  if (a.bits == 1) in.accept("and popc");
  return {.m = 16,
          .n = static_cast<uint16_t>(shape.n),
          .summation = ir::Summation::Hopper,
          .k = static_cast<uint16_t>(shape.k),
          .isSparse = isSparse,
          .sumsHalves = sums.bits == 16,
          .hasShortSums = a.isFloat() && a.bits == 8,
          .saturates = !a.isFloat() && in.take("satfinite"),
          .a = elementOf(a),
          .b = elementOf(b),
          .hasAInShared = in.operand(1).kind != Operand::Kind::Vector};
}

void multiply(Instruction& in, Builder& b) {
  const DataType type = in.type("f16 f32 s32");
  ir::MatrixProduct product = takeProduct(in, type);
  in.facts().cost.flops = 2 * product.m * product.n * product.k;
  const size_t adds = product.isSparse ? 5 : 3;
  size_t next = adds + 1;
  if (type.isFloat()) {
    product.negates = takeFlag(in, next, 1, -1) != takeFlag(in, next + 1, 1, -1);
    next += 2;
  }
  if (bitWidth(product.a) == 16) {
    product.transposesA = product.hasAInShared && takeFlag(in, next++, 0, 1);
    product.transposesB = takeFlag(in, next, 0, 1);
  }

  std::vector<Value> shared;
  if (!product.hasAInShared) shared = readRegisters(in, 1, kU32, 4, 4);
  if (product.isSparse) shared.push_back(in.read(3, kU32));
  shared = gatherWarp(in, b, shared);

  std::vector<Value> operands = readAddends(in, b, 0, type, product.n * type.bits / 64);
  if (product.hasAInShared) {
    operands.insert(operands.end(), 2, in.read(1, kU64));
  } else {
    operands.insert(operands.end(), shared.begin(), shared.begin() + 4);
  }
  operands.insert(operands.end(),
                  {in.read(2, kU64), oneIf(b, in.read(adds, kPredicate)),
                   product.isSparse ? metadataByRow(in, b, product, shared.back(), 4) : b.b32(0)});
  writeSums(
      in, b, type,
      b.request(ir::Unit::GroupProduct, operands, product.n / 2, std::bit_cast<uint64_t>(product)));
}

void fence(Instruction& in, Builder& b) { gatherWarp(in, b); }

void commit(Instruction& in, Builder& b) {
  gatherWarp(in, b);
  b.commitCopies(ir::Pipe::GroupProducts);
}

/// The group's product is one operation, so a warp that has waited may speak for all four.
void wait(Instruction& in, Builder& b) {
  gatherWarp(in, b);
  const Value group = b.binary(Opcode::DivU, b.special(ir::Special::Wave), kWarpsInGroup);
  b.barrier(b.add(group, ir::kNamedBarriers), b.b32(kWarpsInGroup * kWarpSize), b.b1(false));
  b.awaitCopies(ir::Pipe::GroupProducts, static_cast<uint32_t>(in.constant(0)));
}

/// Registers are virtual.
void setmaxnreg(Instruction& in, Builder& b) {
  in.require("inc dec");
  in.type("u32");
  if (const uint64_t count = in.constant(0); count < 24 || count > 256 || count % 8 != 0)
    in.fail("the count must be a multiple of 8 from 24 to 256");
  gatherWarp(in, b);
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"wgmma.mma_async", multiply, Guarding::Branch, with(kMatrixProduct, &ir::Facts::syncsLanes)},
    {"wgmma.fence", fence, Guarding::Branch, kWait},
    {"wgmma.commit_group", commit, Guarding::Branch, kWait},
    {"wgmma.wait_group", wait, Guarding::Branch, kWait},
    {"setmaxnreg", setmaxnreg, Guarding::Branch, kWait},
});

}  // namespace

InstructionFamily groupProductInstructions() { return kRows; }

}  // namespace lockstep::ptx
