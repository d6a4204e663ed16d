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

void movmatrix(Instruction& in, Builder& b) {
  in.require("m8n8");
  in.type("b16");
  in.require("trans");
  in.write(0, kU32, transposed(b, gatherWarp(in, b, std::array{in.read(1, kU32)}).front()));
}

/// ldmatrix and stmatrix. Each lane gives the address of a row, and eight rows go with a register.
class TileMove {
 public:
  TileMove(Instruction& in, Builder& b)
      : in_(in),
        b_(b),
        loads_(in.name() == "ldmatrix"),
        shape_(in.require(loads_ ? "m8n8 m8n16 m16n16" : "m8n8 m16n8")),
        count_((in.require(shape_ == "m16n16" ? "x1 x2" : "x1 x2 x4")[1] - '0') *
               (shape_ == "m16n16" ? 2 : 1)),
        registers_(in.elements(loads_ ? 0 : 1, count_)) {}

  void lift() {
    const ir::Space space = in_.take("shared shared::cta") ? ir::Space::Shared : ir::Space::Generic;
    const auto ownRow = [&] { return in_.pointer(loads_ ? 1 : 0, space); };
    requireAlignedRow(in_, b_, kRowAlignment,
                      b_.ltU(b_.special(ir::Special::Lane), count_ * kTileLines), ownRow);
    rows_ = ownRow();
    std::vector<Value> data{rows_.address};
    for (const Operand& source : registers_.first(loads_ ? 0 : count_))
      data.push_back(in_.read(source, kU32));
    data = gatherWarp(in_, b_, data);
    rows_.address = data.front();
    lane_ = b_.special(ir::Special::Lane);
    shape_ == "m8n8" ? moveHalves(std::span(data).subspan(1))
                     : moveBytes(std::span(data).subspan(1));
  }

 private:
  Value addressOf(Value row, unsigned firstRow, Value offset) const {
    return b_.add(b_.permute(rows_.address, addOffset(b_, row, firstRow)),
                  resize(b_, offset, rows_.address.type));
  }

  void moveHalves(std::span<const Value> stored) {
    in_.type("b16");
    const bool transposes = in_.take("trans");
    const Value row = b_.shrU(lane_, 2);
    const Value offset = b_.shl(b_.bitAnd(lane_, 3), 2);
    const ir::Access access = sized({}, rows_.space, 4);
    for (unsigned tile = 0; tile < count_; ++tile) {
      const Value address = addressOf(row, tile * kTileLines, offset);
      Value data = loads_ ? b_.load(access, address).front() : stored[tile];
      if (transposes) data = transposed(b_, data);
      loads_ ? in_.write(registers_[tile], kU32, data) : b_.store(access, address, {&data, 1});
    }
  }

  void moveBytes(std::span<const Value> stored) {
    const unsigned bits = loads_ && in_.take("b8x16") ? in_.require("b4x16_p64 b6x16_p32")[1] - '0'
                                                      : in_.type("b8").bits;
    if (shape_ != "m8n16") in_.require("trans");
    const Value group = b_.shrU(lane_, 2);
    const Value inGroup = b_.shl(b_.bitAnd(lane_, 3), loads_ ? 2 : 1);
    for (unsigned index = 0; index < count_; ++index) {
      std::vector<Value> bytes;
      for (unsigned byte = 0; byte < 4; ++byte) {
        if (!loads_) {
          const Value element = b_.shrU(stored[index], 8 * byte);
          b_.store(sized({}, rows_.space, 1),
                   addressOf(inGroup, 8 * index + byte % 2, addOffset(b_, group, byte / 2 * 8)),
                   {&element, 1});
        } else if (shape_ == "m8n16") {
          bytes.push_back(loadElement(group, 8 * index, addOffset(b_, inGroup, byte), bits));
        } else {
          bytes.push_back(loadElement(inGroup, index / 2 * 16 + byte,
                                      addOffset(b_, group, index % 2 * 8), bits));
        }
      }
      if (loads_) in_.write(registers_[index], kU32, regroup(b_, bytes, 8, 32).front());
    }
  }

  Value loadElement(Value row, unsigned firstRow, Value column, unsigned bits) const {
    const Value start = b_.mul(column, bits);
    const auto byteAt = [&](Value bit) {
      return b_.load(sized({}, rows_.space, 1), addressOf(row, firstRow, b_.shrU(bit, 3))).front();
    };
    if (bits == 8) return byteAt(start);
    Value both = byteAt(start);
    if (bits == 6) both = b_.bitOr(both, b_.shl(byteAt(b_.add(start, 5)), 8));
    return field(b_, b_.shrU(both, b_.bitAnd(start, 7)), 0, bits);
  }

  Instruction& in_;
  Builder& b_;
  bool loads_;
  std::string_view shape_;
  unsigned count_;
  std::span<const Operand> registers_;
  Pointer rows_{};
  Value lane_;
};

void moveTiles(Instruction& in, Builder& b) { TileMove(in, b).lift(); }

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
