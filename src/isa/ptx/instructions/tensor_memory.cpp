// tcgen05: Blackwell's tensor memory, and the products that are summed there.
#include <algorithm>

#include "isa/ptx/bit_fields.h"
#include "isa/ptx/instruction_table.h"
#include "isa/ptx/instructions/addressing.h"
#include "isa/ptx/instructions/float_formats.h"
#include "isa/ptx/instructions/matrix.h"
#include "support/text.h"

namespace lockstep::ptx {
namespace {

using ir::ColumnProduct;
using ir::Unit;

uint8_t takeGroup(Instruction& in) { return in.require("cta_group::1 cta_group::2").back() - '0'; }

/// Takes one of the choices, and gives its position among them.
unsigned takeNumbered(Instruction& in, std::string_view choices) {
  const std::vector<std::string_view> all = split(choices, ' ');
  return std::ranges::find(all, in.require(choices)) - all.begin();
}

bool isAddress(const Operand& operand) { return operand.kind == Operand::Kind::Address; }

Value readColumnAddress(Instruction& in, size_t index) {
  const Operand& brackets = in.operand(index);
  if (!isAddress(brackets) || brackets.elements.size() != 1)
    in.fail("operand {} must be an address in square brackets", index + 1);
  return in.read(brackets.elements.front(), kU32);
}

Value isFirstLane(Builder& b) { return b.eq(b.special(ir::Special::Lane), 0); }

void allocate(Instruction& in, Builder& b) {
  const unsigned blocks = takeGroup(in);
  const ir::Space space = takeSpace(in);
  in.type("b32");
  gatherWarp(in, b);
  const ir::Variable address = in.lifter().scratchVariable(ir::Type::B32);
  in.lifter().when(isFirstLane(b), [&] {
    in.lifter().until([&] {
      b.set(address,
            b.request(Unit::AllocateColumns, {in.read(1, kU32), b.b32(blocks)}, 1).front());
      return b.ne(b.get(address), ir::kNoColumns);
    });
    const Value found = b.get(address);
    b.store(sized({}, ir::Space::Shared, 4), in.sharedOffset(0, space), {&found, 1});
  });
  in.meet(b.b32(~0U), {});
}

void deallocate(Instruction& in, Builder& b) {
  takeGroup(in);
  in.type("b32");
  gatherWarp(in, b);
  in.lifter().when(isFirstLane(b),
                   [&] { b.request(Unit::FreeColumns, {in.read(0, kU32), in.read(1, kU32)}); });
}

/// No other block shares a processor's tensor memory.
void relinquish(Instruction& in, Builder& b) {
  takeGroup(in);
  gatherWarp(in, b);
}

ir::ColumnMove takeMove(Instruction& in, size_t offsetOperand) {
  using Shape = ir::ColumnMove::Shape;
  ir::ColumnMove move{
      .shape = static_cast<Shape>(takeNumbered(in, "32x32b 16x32bx2 16x64b 16x128b 16x256b"))};
  const unsigned perRepeat = move.shape == Shape::L16By256   ? 4
                             : move.shape == Shape::L16By128 ? 2
                                                             : 1;
  move.registers = perRepeat << takeNumbered(in, "x1 x2 x4 x8 x16 x32 x64 x128");
  if (move.registers > 128) in.fail("this is more than 128 registers");
  move.packs = in.take(in.has("ld") ? "pack::16b" : "unpack::16b");
  if (move.shape == Shape::L16By32Twice) move.secondOffset = in.constant(offsetOperand);
  return move;
}

Value reduceRegisters(Instruction& in, Builder& b, const DataType& type,
                      std::span<const Value> values) {
  const bool least = in.require("min max") == "min";
  const Opcode fold = type.isFloat()    ? (least ? Opcode::FMin : Opcode::FMax)
                      : type.isSigned() ? (least ? Opcode::MinS : Opcode::MaxS)
                                        : (least ? Opcode::MinU : Opcode::MaxU);
  const bool ofMagnitudes = type.isFloat() && in.take("abs");
  const bool keepsNan = type.isFloat() && in.take("NaN");
  const auto term = [&](Value value) {
    return ofMagnitudes ? b.pure(Opcode::FAbs, {value}) : value;
  };
  Value result = term(values.front());
  for (const Value value : values.subspan(1)) {
    const Value folded = b.binary(fold, result, term(value));
    result = keepsNan ? b.select(b.binary(Opcode::FUnordered, result, value),
                                 ir::CanonicalNans().f32, folded)
                      : folded;
  }
  return result;
}

void load(Instruction& in, Builder& b) {
  const bool reduces = in.take("red");
  const DataType type = in.type(reduces ? "f32 u32 s32" : "b32");
  const size_t address = reduces ? 2 : 1;
  const ir::ColumnMove move = takeMove(in, address + 1);
  gatherWarp(in, b);
  const std::vector<Value> values = b.request(Unit::LoadColumns, {readColumnAddress(in, address)},
                                              move.registers, std::bit_cast<uint64_t>(move));
  const std::span<const Operand> registers = in.elements(0, move.registers);
  for (size_t index = 0; index < values.size(); ++index)
    in.write(registers[index], type, values[index]);
  if (reduces) in.write(1, type, reduceRegisters(in, b, type, values));
}

void store(Instruction& in, Builder& b) {
  const DataType type = in.type("b32");
  const ir::ColumnMove move = takeMove(in, 1);
  gatherWarp(in, b);
  std::vector<Value> operands{readColumnAddress(in, 0)};
  for (const Operand& source : in.elements(in.has("16x32bx2") ? 2 : 1, move.registers))
    operands.push_back(in.read(source, type));
  b.request(Unit::StoreColumns, operands, 0, std::bit_cast<uint64_t>(move));
}

void wait(Instruction& in, Builder& b) {
  gatherWarp(in, b);
  b.awaitCopies(in.has("wait::ld") ? ir::Pipe::ColumnLoads : ir::Pipe::ColumnStores,
                ir::kAllCopies);
}

/// These only keep the assembler from moving instructions.
void fence(Instruction& /*in*/, Builder& /*b*/) {}

void copy(Instruction& in, Builder& b) {
  using Shape = ir::ColumnCopy::Shape;
  const std::string_view shape = in.require("128x256b 128x128b 64x128b 32x128b 4x256b");
  ir::ColumnCopy copy{.chunks = static_cast<uint8_t>(shape.ends_with("256b") ? 2 : 1),
                      .blocks = takeGroup(in)};
  if (shape == "4x256b") copy.shape = Shape::Rows4;
  if (shape == "32x128b" && in.require("warpx4") == "warpx4") copy.shape = Shape::Rows32;
  if (shape == "64x128b")
    copy.shape = takeNumbered(in, "warpx2::02_13 warpx2::01_23") == 0 ? Shape::Rows64Apart
                                                                      : Shape::Rows64Together;
  if (in.take("b8x16")) copy.elementBits = in.require("b4x16_p64 b6x16_p32")[1] - '0';
  b.request(Unit::CopyToColumns, {readColumnAddress(in, 0), in.read(1, kU64)}, 0,
            std::bit_cast<uint64_t>(copy));
}

void shift(Instruction& in, Builder& /*b*/) {
  in.fail("the virtual GPU does not support shifting rows of tensor memory");
}

ColumnProduct takeProduct(Instruction& in) {
  using Kind = ColumnProduct::Kind;
  const unsigned kind = takeNumbered(
      in, "kind::f16 kind::tf32 kind::f8f6f4 kind::i8 kind::mxf8f6f4 kind::mxf4 kind::mxf4nvf4");
  ColumnProduct product{.kind = std::min(static_cast<Kind>(kind), Kind::ScaledNibbles),
                        .blocks = takeGroup(in),
                        .hasAInColumns = isAddress(in.operand(1)),
                        .isSparse = in.take("sp"),
                        .isWeightStationary = in.take("ws")};
  if (product.kind >= Kind::ScaledBytes)
    product.scales = takeScaleCount(in, product.kind == Kind::ScaledNibbles);
  // Keeping a matrix in a buffer is only ever a permission.
  for (const std::string_view modifier : in.statement().modifiers) {
    if (modifier.starts_with("collector::")) in.take(modifier);
  }
  return product;
}

void multiply(Instruction& in, Builder& b) {
  if (in.has("ashift")) shift(in, b);
  ColumnProduct product = takeProduct(in);
  std::vector<Value> operands(ColumnProduct::kOperands, b.b32(0));
  const auto setWide = [&](unsigned place, size_t index) {
    const Value descriptor = in.read(index, kU64);
    operands[place] = b.truncate(descriptor);
    operands[place + 1] = b.highHalf(descriptor);
  };
  operands[ColumnProduct::kSums] = readColumnAddress(in, 0);
  product.hasAInColumns ? void(operands[ColumnProduct::kA] = readColumnAddress(in, 1))
                        : setWide(ColumnProduct::kA, 1);
  setWide(ColumnProduct::kB, 2);
  size_t next = 3;
  if (product.isSparse) operands[ColumnProduct::kMetadata] = readColumnAddress(in, next++);
  operands[ColumnProduct::kInstruction] = in.read(next++, kU32);
  if (product.scales != 0) {
    operands[ColumnProduct::kScalesOfA] = readColumnAddress(in, next++);
    operands[ColumnProduct::kScalesOfB] = readColumnAddress(in, next++);
  } else if (in.operand(next).kind == Operand::Kind::Vector) {
    for (unsigned place = ColumnProduct::kSkippedLanes;
         const Operand& word : in.elements(next++, 4 * product.blocks))
      operands[place++] = in.read(word, kU32);
  }
  operands[ColumnProduct::kAdds] = oneIf(b, in.read(next++, kPredicate));
  if (next < in.operandCount() && product.isWeightStationary) {
    setWide(ColumnProduct::kZeroColumns, next);
  } else if (next < in.operandCount()) {
    if (in.constant(next) > 15) in.fail("the scale of D must be from 0 to 15");
    product.addendShift = in.constant(next);
  }
  b.request(Unit::ColumnProduct, operands, 0, std::bit_cast<uint64_t>(product));
}

void commit(Instruction& in, Builder& b) {
  takeGroup(in);
  in.require("mbarrier::arrive::one");
  in.type("b64");
  b.request(Unit::CommitProducts,
            {in.sharedOffset(0, takeSpace(in)),
             in.take("multicast::cluster") ? in.read(1, integerType(16)) : b.b32(0)});
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"tcgen05.alloc", allocate, Guarding::Branch, with(kWait, &ir::Facts::syncsLanes)},
    {"tcgen05.dealloc", deallocate, Guarding::Branch, kWait},
    {"tcgen05.relinquish_alloc_permit", relinquish, Guarding::Branch, kWait},
    {"tcgen05.ld", load, Guarding::Branch, kMemory},
    {"tcgen05.st", store, Guarding::Branch, kMemory},
    {"tcgen05.wait::ld tcgen05.wait::st", wait, Guarding::Branch, kWait},
    {"tcgen05.fence::before_thread_sync tcgen05.fence::after_thread_sync", fence, Guarding::Select,
     kWait},
    {"tcgen05.cp", copy, Guarding::Branch, kMemory},
    {"tcgen05.shift", shift},
    {"tcgen05.mma", multiply, Guarding::Branch, kMatrixProduct},
    {"tcgen05.commit", commit, Guarding::Branch, kWait},
});

}  // namespace

InstructionFamily tensorMemoryInstructions() { return kRows; }

}  // namespace lockstep::ptx
