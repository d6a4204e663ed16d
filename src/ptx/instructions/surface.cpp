// Unformatted access to surface objects. The first coordinate counts bytes.
#include "ptx/instruction_table.h"
#include "ptx/instructions/addressing.h"
#include "ptx/instructions/image.h"

namespace lockstep::ptx {
namespace {

/// Runs `access` with the address of `bytes` bytes, in the lanes that the clamp modifier lets by.
template <class Access>
void atCoordinates(Instruction& in, Builder& b, size_t operand, unsigned bytes, Access access) {
  in.require("b");
  in.accept("ca cg cs cv wb wt");
  const Geometry geometry = takeGeometry(in, "1d 2d 3d a1d a2d");
  const std::string_view outside = in.choose("trap clamp zero");
  Image image(in, operand);
  image.selectLevel(b.b32(0));
  const std::span<const Operand> coordinates = image.coordinates(geometry);

  const Value rowBytes = b.mul(image.size(0), image.word(LOCKSTEP_WORD(texelBytes)));
  const Value layers = b.binary(Opcode::MaxU, image.word(LOCKSTEP_WORD(layers)), 1);
  const std::array last{b.sub(rowBytes, bytes), b.sub(image.size(1), 1),
                        b.sub(geometry.isLayered ? layers : image.size(2), 1)};
  std::array place{b.b32(0), b.b32(0), b.b32(0)};
  Value isInside = b.b1(true);
  for (size_t index = 0; index < coordinates.size(); ++index) {
    const size_t axis = geometry.isLayered ? (index + 2) % 3 : index;
    const Value wanted = in.read(coordinates[index], kU32);
    place[axis] = b.binary(Opcode::MaxS, b.binary(Opcode::MinS, wanted, last[axis]), 0);
    isInside = b.bitAnd(isInside, b.bitAnd(b.leS(b.b32(0), wanted), b.leS(wanted, last[axis])));
  }
  const Kept address(in, image.addressOf(place[0], place[1], place[2]));
  if (outside == "zero") return in.lifter().when(isInside, [&] { access(*address); });
  if (outside != "clamp")
    in.lifter().when(b.bitNot(isInside), [&] { b.trap(ir::TrapReason::Requested); });
  access(*address);
}

void suld(Instruction& in, Builder& b) {
  const DataType type = in.type("b8 b16 b32 b64");
  const unsigned count = in.vectorLength();
  std::vector<Kept> data;
  data.reserve(count);
  for (unsigned index = 0; index < count; ++index)
    data.emplace_back(in, b.constant(type.carrier(), 0));
  atCoordinates(in, b, 1, type.bytes() * count, [&](Value address) {
    const auto loaded = b.load(sized({}, ir::Space::Global, type.bytes(), count), address);
    for (unsigned index = 0; index < count; ++index) data[index].set(loaded[index]);
  });
  for (unsigned index = 0; index < count; ++index)
    in.writeExtending(in.elements(0, count)[index], type, *data[index]);
}

void sust(Instruction& in, Builder& b) {
  const DataType type = in.type("b8 b16 b32 b64");
  const unsigned count = in.vectorLength();
  atCoordinates(in, b, 0, type.bytes() * count, [&](Value address) {
    std::vector<Value> data;
    for (const Operand& source : in.elements(1, count))
      data.push_back(in.readLowPart(source, type));
    b.store(sized({}, ir::Space::Global, type.bytes(), count), address, data);
  });
}

void sured(Instruction& in, Builder& b) {
  using enum ir::AtomicKind;
  const std::string_view name = in.require("add min max and or");
  const DataType type = in.type("u32 s32 b32 u64 s64");
  ir::Access access = sized({.order = ir::Order::Relaxed}, ir::Space::Global, type.bytes());
  access.number = type.number();
  access.atomic = name == "add"   ? Add
                  : name == "min" ? Min
                  : name == "max" ? Max
                  : name == "and" ? And
                                  : Or;
  atCoordinates(in, b, 0, type.bytes(), [&](Value address) {
    b.atomic(access, address, in.read(in.elements(1, 1).front(), type));
  });
}

void suq(Instruction& in, Builder& b) {
  Image image(in, 1);
  std::optional<Value> answer = querySize(in, image, b.b32(0));
  if (!answer) {
    in.require("memory_layout");
    answer = image.word(LOCKSTEP_WORD(isPitched));
  }
  in.write(0, in.type("b32"), *answer);
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"suld", suld, Guarding::Branch},
    {"sust", sust, Guarding::Branch},
    {"sured", sured, Guarding::Branch},
    {"suq", suq, Guarding::Branch},
});

}  // namespace

InstructionFamily surfaceInstructions() { return kRows; }

}  // namespace lockstep::ptx
