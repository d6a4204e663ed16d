// Access to surface objects. The first coordinate counts bytes, or in the .p forms elements.
#include "isa/ptx/instruction_table.h"
#include "isa/ptx/instructions/addressing.h"
#include "isa/ptx/instructions/image.h"

namespace lockstep::ptx {
namespace {

/// Runs `access` with the address of `bytes` bytes, in the lanes that the clamp modifier lets by.
template <class Access>
void atCoordinates(Instruction& in, Builder& b, Image& image, Value bytes, Access access) {
  const bool countsBytes = in.require(in.name() == "suld" ? "b" : "b p") == "b";
  in.accept("ca cg cs cv wb wt");
  const Geometry geometry = takeGeometry(in, "1d 2d 3d a1d a2d");
  const std::string_view outside = in.choose("trap clamp zero");
  image.selectLevel(b.b32(0));
  const std::span<const Operand> coordinates = image.coordinates(geometry);

  const Value rowBytes = b.mul(image.size(0), image.word(LOCKSTEP_WORD(texelBytes)));
  const Value lastInRow =
      countsBytes ? b.sub(rowBytes, bytes) : b.sub(b.binary(Opcode::DivU, rowBytes, bytes), 1);
  const Value layers = b.binary(Opcode::MaxU, image.word(LOCKSTEP_WORD(layers)), 1);
  const std::array last{lastInRow, b.sub(image.size(1), 1),
                        b.sub(geometry.isLayered ? layers : image.size(2), 1)};
  std::array place{b.b32(0), b.b32(0), b.b32(0)};
  Value isInside = b.b1(true);
  for (size_t index = 0; index < coordinates.size(); ++index) {
    const size_t axis = geometry.isLayered ? (index + 2) % 3 : index;
    const Value wanted = in.read(coordinates[index], kU32);
    place[axis] = b.binary(Opcode::MaxS, b.binary(Opcode::MinS, wanted, last[axis]), 0);
    isInside = b.bitAnd(isInside, b.bitAnd(b.leS(b.b32(0), wanted), b.leS(wanted, last[axis])));
  }
  if (!countsBytes) place[0] = b.mul(place[0], bytes);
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
  Image image(in, 1);
  atCoordinates(in, b, image, b.b32(type.bytes() * count), [&](Value address) {
    const auto loaded = b.load(sized({}, ir::Space::Global, type.bytes(), count), address);
    for (unsigned index = 0; index < count; ++index) data[index].set(loaded[index]);
  });
  for (unsigned index = 0; index < count; ++index)
    in.writeExtending(in.elements(0, count)[index], type, *data[index]);
}

/// A 32-bit value as a channel of 8 or 16 bits holds it. Integers saturate.
Value narrowedChannel(Builder& b, const Image& image, Value value, unsigned bits) {
  const auto clamped = [&](bool isSigned) {
    return clampTo(b, value, integerType(32, isSigned), integerType(bits, isSigned));
  };
  const Value ifSigned = clamped(true);
  const Value integer = b.select(image.hasChannels(ChannelKind::Signed), ifSigned, clamped(false));
  return b.select(image.hasChannels(ChannelKind::Float),
                  b.convert(value, ir::Number::F32, ir::Number::F16), integer);
}

/// Stores as many of the values as the surface has channels, in its format.
void storeFormatted(Instruction& in, Builder& b) {
  const DataType type = in.type("b32");
  const std::span<const Operand> sources = in.elements(1, in.vectorLength());
  Image image(in, 0);
  atCoordinates(in, b, image, image.word(LOCKSTEP_WORD(texelBytes)), [&](Value address) {
    const Kept texel(in, address);
    for (unsigned channel = 0; channel < sources.size(); ++channel) {
      for (const unsigned bits : {8, 16, 32}) {
        const Value exists = b.ltU(b.b32(channel), image.channelCount());
        in.lifter().when(b.bitAnd(exists, b.eq(image.word(LOCKSTEP_WORD(channelBits)), bits)), [&] {
          Value value = in.read(sources[channel], type);
          if (bits < 32) value = narrowedChannel(b, image, value, bits);
          b.store(sized({}, ir::Space::Global, bits / 8), addOffset(b, *texel, channel * bits / 8),
                  {&value, 1});
        });
      }
    }
  });
}

void sust(Instruction& in, Builder& b) {
  if (in.has("p")) return storeFormatted(in, b);
  const DataType type = in.type("b8 b16 b32 b64");
  const unsigned count = in.vectorLength();
  Image image(in, 0);
  atCoordinates(in, b, image, b.b32(type.bytes() * count), [&](Value address) {
    std::vector<Value> data;
    for (const Operand& source : in.elements(1, count))
      data.push_back(in.readLowPart(source, type));
    b.store(sized({}, ir::Space::Global, type.bytes(), count), address, data);
  });
}

ir::AtomicKind reductionNamed(std::string_view name) {
  using enum ir::AtomicKind;
  if (name == "min") return Min;
  if (name == "max") return Max;
  if (name == "and") return And;
  return name == "or" ? Or : Add;
}

void sured(Instruction& in, Builder& b) {
  const ir::AtomicKind kind = reductionNamed(in.require("add min max and or"));
  const DataType type = in.type("u32 s32 b32 u64 s64 b64");
  Image image(in, 0);
  const auto reduce = [&](Value address, bool isSigned) {
    ir::Access access = sized({.order = ir::Order::Relaxed}, ir::Space::Global, type.bytes());
    access.number = integerType(type.bits, isSigned).number();
    access.atomic = kind;
    b.atomic(access, address, in.read(in.elements(1, 1).front(), type));
  };
  atCoordinates(in, b, image, b.b32(type.bytes()), [&](Value address) {
    if (!in.has("p")) return reduce(address, type.isSigned());
    const Kept target(in, address);
    in.lifter().when(image.hasChannels(ChannelKind::Signed), [&] { reduce(*target, true); });
    in.lifter().when(b.bitNot(image.hasChannels(ChannelKind::Signed)),
                     [&] { reduce(*target, false); });
  });
}

void suq(Instruction& in, Builder& b) {
  Image image(in, 1);
  std::optional<Value> answer = queryImage(in, image, b.b32(0));
  if (!answer) {
    in.require("memory_layout");
    answer = image.word(LOCKSTEP_WORD(isPitched));
  }
  in.write(0, in.type("b32"), *answer);
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"suld", suld, Guarding::Branch, kTexture},
    {"sust", sust, Guarding::Branch, kTexture},
    {"sured", sured, Guarding::Branch, kTexture},
    {"suq", suq, Guarding::Branch, kTexture},
});

}  // namespace

InstructionFamily surfaceInstructions() { return kRows; }

}  // namespace lockstep::ptx
