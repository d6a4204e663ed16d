#include "isa/ptx/instructions/image.h"

#include "isa/ptx/instructions/addressing.h"

namespace lockstep::ptx {
namespace {

Value descriptorOf(Instruction& in, const Operand& operand) {
  if (operand.kind != Operand::Kind::Address) in.fail("expected [object, coordinates]");
  if (operand.elements.size() > 2 || operand.elements.front().kind == Operand::Kind::Variable)
    in.fail("the virtual GPU has texture and surface objects, but no references or samplers");
  return in.read(operand.elements.front(), kU64);
}

std::vector<Value> load(Builder& b, Value address, size_t offset, unsigned bytes, unsigned count) {
  ir::Access access = sized({}, ir::Space::Global, bytes, count);
  access.alignment = bytes;
  return b.load(access, addOffset(b, address, offset));
}

// These two answer with OpenCL's numbers, the only ones that the manual lists.
Value channelDataType(Builder& b, const Image& image) {
  // For 8-bit channels; those of 16 and 32 bits follow. There are no floats of 8 bits.
  constexpr uint32_t kSignedFraction = 0x10d0;
  constexpr uint32_t kUnsignedFraction = 0x10d2;
  constexpr uint32_t kSigned = 0x10d7;
  constexpr uint32_t kUnsigned = 0x10da;
  constexpr uint32_t kFloat = 0x10dc;
  const Value isSigned = image.hasChannels(ChannelKind::Signed);
  const Value integer = b.select(b.eq(image.word(LOCKSTEP_WORD(divisor)), 0),
                                 b.select(isSigned, kSigned, b.b32(kUnsigned)),
                                 b.select(isSigned, kSignedFraction, b.b32(kUnsignedFraction)));
  return b.add(b.select(image.hasChannels(ChannelKind::Float), kFloat, integer),
               b.shrU(image.word(LOCKSTEP_WORD(channelBits)), 4));
}

Value channelOrder(Builder& b, const Image& image) {
  constexpr uint32_t kR = 0x10b0;
  constexpr uint32_t kRg = 0x10b2;
  constexpr uint32_t kRgba = 0x10b5;
  const Value count = image.channelCount();
  return b.select(b.eq(count, 1), kR, b.select(b.eq(count, 2), kRg, b.b32(kRgba)));
}

}  // namespace

Geometry takeGeometry(Instruction& in, std::string_view choices) {
  std::string_view name = in.require(choices);
  const bool isLayered = name.starts_with('a');
  name.remove_prefix(isLayered ? 1 : 0);
  const bool isCube = name == "cube";
  return {isCube ? 2 : static_cast<unsigned>(name.front() - '0'), isLayered, isCube};
}

std::span<const Operand> leadingElements(Instruction& in, const Operand& vector, size_t count) {
  const auto all =
      vector.kind == Operand::Kind::Vector ? std::span(vector.elements) : std::span(&vector, 1);
  if (all.size() < count) in.fail("a vector has {} elements, but needs {}", all.size(), count);
  return all.first(count);
}

Image::Image(Instruction& in, size_t operand)
    : in_(in),
      b_(in.lifter().builder()),
      operand_(in.operand(operand)),
      descriptor_(in, descriptorOf(in, operand_)) {
  for (const Value word : load(b_, *descriptor_, 0, 4, LOCKSTEP_WORD(border) / 4))
    words_.emplace_back(in, word);
}

std::span<const Operand> Image::coordinates(const Geometry& geometry) const {
  if (operand_.elements.size() != 2) in_.fail("expected [object, coordinates]");
  const size_t count = (geometry.isCube ? 3 : geometry.axes) + (geometry.isLayered ? 1 : 0);
  return leadingElements(in_, operand_.elements[1], count);
}

std::vector<Value> Image::border() const {
  return load(b_, *descriptor_, LOCKSTEP_WORD(border), 4, 4);
}

void Image::selectLevel(Value level) {
  const Value start = b_.add(*descriptor_, b_.zeroExtend(b_.mul(level, sizeof(TextureLevel))));
  constexpr size_t kLevels = offsetof(TextureDescriptor, levels);
  level_.clear();
  for (const Value member : load(b_, start, kLevels, 8, 2)) level_.emplace_back(in_, member);
  for (const Value member : load(b_, start, kLevels + offsetof(TextureLevel, size), 4, 4))
    level_.emplace_back(in_, member);
}

Value Image::addressOf(Value byteInRow, Value row, Value slice) const {
  Value address = b_.add(*level_[0], b_.zeroExtend(byteInRow));
  const auto advance = [&](Value index, Value pitch) {
    if (b_.constantBits(index) != 0) address = b_.add(address, b_.mul(b_.zeroExtend(index), pitch));
  };
  advance(row, b_.zeroExtend(*level_[5]));
  advance(slice, *level_[1]);
  return address;
}

Value Image::hasChannels(ChannelKind kind) const {
  return b_.eq(word(LOCKSTEP_WORD(channelKind)), static_cast<uint32_t>(kind));
}

Value Image::channelCount() const {
  return b_.binary(Opcode::DivU, b_.mul(word(LOCKSTEP_WORD(texelBytes)), 8),
                   word(LOCKSTEP_WORD(channelBits)));
}

std::optional<Value> queryImage(Instruction& in, Image& image, Value level) {
  Builder& b = in.lifter().builder();
  if (in.take("array_size")) return image.word(LOCKSTEP_WORD(layers));
  if (in.take("channel_data_type")) return channelDataType(b, image);
  if (in.take("channel_order")) return channelOrder(b, image);
  const std::string_view axis = in.choose("width height depth");
  if (axis.empty()) return std::nullopt;
  image.selectLevel(level);
  return image.size(axis == "width" ? 0 : axis == "height" ? 1 : 2);
}

}  // namespace lockstep::ptx
