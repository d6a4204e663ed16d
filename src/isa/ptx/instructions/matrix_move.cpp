// Loading, storing and transposing the fragments of matrices.
#include <algorithm>
#include <array>

#include "isa/ptx/instruction_table.h"
#include "isa/ptx/instructions/addressing.h"
#include "isa/ptx/instructions/matrix.h"

namespace lockstep::ptx {
namespace {

using Role = Fragment::Role;

constexpr unsigned kRowAlignment = 16;

/// Transposes a tile of 8 by 8 halves.
Value transposed(Builder& b, Value tile) {
  const Value lane = b.special(ir::Special::Lane);
  // Its row in the result is a column of the source, and its two columns are rows there.
  const Value firstSource = b.add(b.shl(b.bitAnd(lane, 3), 3), b.shrU(lane, 3));
  const Value start = b.shl(b.bitAnd(lane, 4), 2);
  const Value low = b.shrU(b.permute(tile, firstSource), start);
  const Value high = b.shrU(b.permute(tile, b.add(firstSource, kTileRuns)), start);
  return withField(b, low, 16, 16, high);
}

/// The hardware moves a row of a matrix `bytes` at a time. Here its words are moved singly, so an
/// access of that width is made only in order to fault, in the `lanes` whose row is misaligned.
template <class Row>
void requireAlignedRow(Instruction& in, Builder& b, unsigned bytes, Value lanes, Row row) {
  in.lifter().when(b.bitAnd(lanes, b.ne(b.bitAnd(row().address, bytes - 1), 0)), [&] {
    const Pointer start = row();
    b.load(sized({}, start.space, 4, bytes / 4), start.address);
  });
}

void takeHalfTile(Instruction& in, Builder& b) {
  in.require("m8n8");
  in.type("b16");
  gatherWarp(in, b);
}

void movmatrix(Instruction& in, Builder& b) {
  takeHalfTile(in, b);
  in.require("trans");
  in.write(0, kU32, transposed(b, in.read(1, kU32)));
}

/// ldmatrix and stmatrix. Lanes 8i to 8i + 7 give the addresses of the rows of tile i.
void moveTiles(Instruction& in, Builder& b) {
  const bool loads = in.name() == "ldmatrix";
  const unsigned count = in.require("x1 x2 x4")[1] - '0';
  const bool transposes = in.take("trans");
  const ir::Space space = in.take("shared shared::cta") ? ir::Space::Shared : ir::Space::Generic;
  const auto ownRow = [&] { return in.pointer(loads ? 1 : 0, space); };
  requireAlignedRow(in, b, kRowAlignment, b.ltU(b.special(ir::Special::Lane), count * kTileLines),
                    ownRow);
  takeHalfTile(in, b);
  const Pointer rows = ownRow();
  const Value lane = b.special(ir::Special::Lane);
  const Value row = b.shrU(lane, 2);
  const Value inRow = resize(b, b.shl(b.bitAnd(lane, 3), 2), rows.address.type);
  const ir::Access access = sized({}, rows.space, 4);
  const std::span<const Operand> registers = in.elements(loads ? 0 : 1, count);
  for (unsigned tile = 0; tile < count; ++tile) {
    const Value address =
        b.add(b.permute(rows.address, addOffset(b, row, tile * kTileLines)), inRow);
    Value data = loads ? b.load(access, address).front() : in.read(registers[tile], kU32);
    if (transposes) data = transposed(b, data);
    if (loads) {
      in.write(registers[tile], kU32, data);
    } else {
      b.store(access, address, {&data, 1});
    }
  }
}

/// A wmma fragment's place in memory, as the accesses that move it in the order of its registers.
struct FragmentAccesses {
  ir::Access access;
  std::vector<Value> addresses;

  unsigned elementBits() const { return 8 * access.elementBytes; }
};

FragmentAccesses locate(Instruction& in, Builder& b, const Fragment& fragment,
                        size_t addressOperand) {
  const bool byLines = (in.require("row col") == "row") == (fragment.role != Role::B);
  const unsigned bits = fragment.type.bits;
  if (!byLines && bits < 8) in.fail("so small a type needs A in .row layout and B in .col layout");
  const ir::Space space = takeSpace(in);
  const unsigned length = byLines ? fragment.lineLength() : fragment.lines();
  const auto readStride = [&] { return in.operandCount() > 2 ? in.read(2, kU32) : b.b32(length); };
  const auto bytesOf = [&](Value elements, ir::Type type) {
    elements = resize(b, elements, type);
    return bits < 8 ? b.shrU(elements, bits == 4 ? 1 : 3) : b.mul(elements, bits / 8);
  };
  // Even lanes try the first row, and odd ones the second.
  requireAlignedRow(in, b, std::min(kRowAlignment, length * bits / 8), b.b1(true), [&] {
    const Pointer first = in.pointer(addressOperand, space);
    const Value skipped = b.mul(b.bitAnd(b.special(ir::Special::Lane), 1), readStride());
    return Pointer{first.space, b.add(first.address, bytesOf(skipped, first.address.type))};
  });
  gatherWarp(in, b);
  const Pointer base = in.pointer(addressOperand, space);
  const Value stride = readStride();
  const Value lane = b.special(ir::Special::Lane);
  const Value line = b.shrU(lane, 2);
  const Value place = b.mul(b.bitAnd(lane, 3), fragment.runLength());

  // A run that lies in one piece takes one access, and any other takes one for each element.
  const unsigned perRun = byLines ? 1 : fragment.runLength();
  const unsigned unit = byLines ? fragment.registerType().bits : bits;
  FragmentAccesses result{
      sized({}, base.space, unit / 8, fragment.runLength() * bits / unit / perRun), {}};
  result.addresses.resize(fragment.tilesAcross() * fragment.tilesAlong() * perRun);
  for (unsigned across = 0; across < fragment.tilesAcross(); ++across) {
    for (unsigned step = 0; step < fragment.tilesAlong() * perRun; ++step) {
      const unsigned along = step / perRun;
      Value major = addOffset(b, line, across * kTileLines);
      Value minor = addOffset(b, place, along * kTileRuns * fragment.runLength() + step % perRun);
      if (!byLines) std::swap(major, minor);
      const Value offset = bytesOf(b.add(b.mul(major, stride), minor), base.address.type);
      result.addresses[fragment.runIndex(across, along) * perRun + step % perRun] =
          b.add(base.address, offset);
    }
  }
  return result;
}

Fragment takeAccumulator(Instruction& in) {
  const DataType type = in.type("f16 f32 f64 s32");
  return {Role::Accumulator, type,
          takeShape(in, "m16n16k16 m8n32k16 m32n8k16 m16n16k8 m8n8k4 m8n8k32 m8n8k128")};
}

Fragment takeLoaded(Instruction& in) {
  const std::string_view role = in.require("a b c");
  if (role == "c") return takeAccumulator(in);
  const DataType type = in.type("f16 bf16 tf32 f64 u8 s8 u4 s4 b1");
  return {role == "a" ? Role::A : Role::B, type, takeShape(in, wmmaShapesFor(type))};
}

void wmmaLoad(Instruction& in, Builder& b) {
  const Fragment fragment = takeLoaded(in);
  const FragmentAccesses accesses = locate(in, b, fragment, 1);
  std::vector<Value> data;
  for (const Value address : accesses.addresses)
    std::ranges::copy(b.load(accesses.access, address), std::back_inserter(data));
  data = regroup(b, data, accesses.elementBits(), fragment.registerType().bits);
  const std::span<const Operand> registers = in.elements(0, fragment.wmmaRegisters());
  for (size_t index = 0; index < registers.size(); ++index) {
    in.write(registers[index], fragment.registerType(), data[index % data.size()]);
  }
}

void wmmaStore(Instruction& in, Builder& b) {
  in.require("d");
  const Fragment fragment = takeAccumulator(in);
  const FragmentAccesses accesses = locate(in, b, fragment, 0);
  std::vector<Value> data;
  for (const Operand& source : in.elements(1, fragment.registers()))
    data.push_back(in.read(source, fragment.registerType()));
  data = regroup(b, data, fragment.registerType().bits, accesses.elementBits());
  const size_t count = accesses.access.count;
  for (size_t index = 0; index < accesses.addresses.size(); ++index) {
    b.store(accesses.access, accesses.addresses[index],
            std::span(data).subspan(index * count, count));
  }
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"ldmatrix stmatrix", moveTiles, Guarding::Branch, kMatrixMove},
    {"movmatrix", movmatrix, Guarding::Branch, kCrossLane},
    {"wmma.load", wmmaLoad, Guarding::Branch, kMatrixMove},
    {"wmma.store", wmmaStore, Guarding::Branch, kMatrixMove},
});

}  // namespace

InstructionFamily matrixMoveInstructions() { return kRows; }

}  // namespace lockstep::ptx
