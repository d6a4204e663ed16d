#include "isa/ptx/instructions/sampler.h"

#include "isa/ptx/instructions/addressing.h"

namespace lockstep::ptx {
namespace {

using ir::Number;

/// The hardware holds a filter's weights with eight fractional bits.
constexpr double kWeightSteps = 256;
/// Beyond every texture, and safe to convert and add to.
constexpr double kFarthest = 1 << 30;

Value real(Builder& b, double value) { return b.real(ir::Type::B32, value); }
Value floorOf(Builder& b, Value x) { return b.pure(Opcode::FRound, {x}, ir::Rounding::Down); }
Value times(Builder& b, Value x, Value y) { return b.pure(Opcode::FMul, {x, y}); }
Value minus(Builder& b, Value x, Value y) { return b.pure(Opcode::FSub, {x, y}); }

struct FacePoint {
  Value face;
  std::array<Value, 2> coordinates;
};

/// Where a direction meets the cube, in the faces' order: +x, -x, +y, -y, +z, -z.
FacePoint project(Builder& b, Value x, Value y, Value z) {
  const auto size = [&](Value v) { return b.pure(Opcode::FAbs, {v}); };
  const auto negated = [&](Value v) { return b.pure(Opcode::FNeg, {v}); };
  const auto less = [&](Value u, Value v) { return b.pure(Opcode::FLt, {u, v}); };
  const Value alongX = less(b.pure(Opcode::FMax, {size(y), size(z)}), size(x));
  const Value alongY = b.bitAnd(b.bitNot(alongX), less(size(z), size(y)));
  const auto byAxis = [&](Value forX, Value forY, Value forZ) {
    return b.select(alongX, forX, b.select(alongY, forY, forZ));
  };
  const Value major = byAxis(x, y, z);
  const Value isNegative = less(major, real(b, 0));
  const auto flipped = [&](Value v) { return b.select(isNegative, negated(v), v); };
  const auto onFace = [&](Value v) {
    const Value half = real(b, 0.5);
    return b.pure(Opcode::FFma, {b.pure(Opcode::FDiv, {v, size(major)}), half, half});
  };
  return {b.add(byAxis(b.b32(0), b.b32(2), b.b32(4)), oneIf(b, isNegative)),
          {onFace(byAxis(flipped(negated(z)), x, flipped(x))),
           onFace(byAxis(negated(y), flipped(z), negated(y)))}};
}

}  // namespace

Sampler::Sampler(Instruction& in, Image& image, Geometry geometry, bool hasFloatCoordinates,
                 const Operand* offsets)
    : in_(in),
      b_(in.lifter().builder()),
      image_(image),
      geometry_(geometry),
      hasFloatCoordinates_(hasFloatCoordinates),
      offsets_(offsets),
      slice_(in, b_.b32(0)) {
  std::span<const Operand> operands = image.coordinates(geometry);
  const Value lastSlice = b_.sub(b_.binary(Opcode::MaxU, image.word(LOCKSTEP_WORD(layers)), 1), 1);
  if (geometry.isLayered) {
    const unsigned faces = geometry.isCube ? 6 : 1;
    const Value lastLayer = b_.binary(Opcode::DivU, lastSlice, faces);
    slice_.set(b_.mul(b_.binary(Opcode::MinU, in.read(operands.front(), kU32), lastLayer), faces));
    operands = operands.subspan(1);
  }
  std::vector<Value> coordinates;
  for (const Operand& operand : operands)
    coordinates.push_back(in.read(operand, hasFloatCoordinates ? kF32 : kU32));
  if (geometry.isCube) {
    const FacePoint point = project(b_, coordinates[0], coordinates[1], coordinates[2]);
    slice_.set(b_.binary(Opcode::MinU, b_.add(*slice_, point.face), lastSlice));
    coordinates.assign(point.coordinates.begin(), point.coordinates.end());
  }
  const Value zero = b_.b32(0);
  for (const Value value : coordinates) axes_.push_back({{in, value}, {in, value}, {in, zero}});
  for (unsigned channel = 0; channel < 4; ++channel) {
    texel_.emplace_back(in, zero);
    result_.emplace_back(in, zero);
  }
}

Value Sampler::addressMode(unsigned axis) const {
  return image_.word(LOCKSTEP_WORD(addressModes) + sizeof(AddressMode) * axis);
}

Value Sampler::hasMode(unsigned axis, AddressMode mode) const {
  return b_.eq(addressMode(axis), static_cast<uint32_t>(mode));
}

void Sampler::locate(Value filters) {
  for (unsigned axis = 0; axis < axes_.size(); ++axis) {
    Value first = *axes_[axis].coordinate;
    if (hasFloatCoordinates_) {
      // A repeating texture is first brought within two repeats, which loses no precision.
      const Value repeats =
          b_.bitOr(hasMode(axis, AddressMode::Wrap), hasMode(axis, AddressMode::Mirror));
      const Value pairs = floorOf(b_, times(b_, first, real(b_, 0.5)));
      Value x = b_.select(repeats, b_.pure(Opcode::FFma, {pairs, real(b_, -2), first}), first);
      const Value scales = geometry_.isCube
                               ? b_.b1(true)
                               : b_.ne(image_.word(LOCKSTEP_WORD(normalizedCoordinates)), 0);
      x = b_.select(scales, times(b_, x, b_.convert(image_.size(axis), Number::S32, Number::F32)),
                    x);
      x = b_.pure(Opcode::FMin,
                  {b_.pure(Opcode::FMax, {x, real(b_, -kFarthest)}), real(b_, kFarthest)});
      x = b_.select(filters, minus(b_, x, real(b_, 0.5)), x);
      const Value whole = floorOf(b_, x);
      const Value steps =
          b_.pure(Opcode::FRound, {times(b_, minus(b_, x, whole), real(b_, kWeightSteps))});
      axes_[axis].fraction.set(b_.select(filters, times(b_, steps, real(b_, 1 / kWeightSteps)), 0));
      first = b_.convert(whole, Number::F32, Number::S32);
    }
    if (offsets_ != nullptr)
      first = b_.add(first, in_.read(leadingElements(in_, *offsets_, axes_.size())[axis], kU32));
    axes_[axis].first.set(first);
  }
}

/// Applies the wrapping and mirroring modes. The others leave `index` as it is.
Value Sampler::wrapped(unsigned axis, Value index) const {
  const Value size = image_.size(axis);
  const Value twice = b_.add(size, size);
  Value folded = index;
  if (offsets_ != nullptr || !hasFloatCoordinates_) folded = b_.binary(Opcode::RemS, index, twice);
  folded = b_.select(b_.ltS(folded, 0), b_.add(folded, twice), folded);
  folded = b_.select(b_.ltS(folded, twice), folded, b_.sub(folded, twice));
  const Value mirrors = hasMode(axis, AddressMode::Mirror);
  const Value second = b_.select(mirrors, b_.sub(b_.sub(twice, 1), folded), b_.sub(folded, size));
  return b_.select(b_.bitOr(mirrors, hasMode(axis, AddressMode::Wrap)),
                   b_.select(b_.ltS(folded, size), folded, second), index);
}

void Sampler::fetch(Value corner) {
  std::array place{b_.b32(0), b_.b32(0),
                   geometry_.isLayered || geometry_.isCube ? *slice_ : b_.b32(0)};
  Value onBorder = b_.b1(false);
  for (unsigned axis = 0; axis < axes_.size(); ++axis) {
    const Value index = wrapped(axis, b_.add(*axes_[axis].first, field(b_, corner, axis, 1)));
    const Value last = b_.sub(image_.size(axis), 1);
    place[axis] = b_.binary(Opcode::MaxS, b_.binary(Opcode::MinS, index, last), 0);
    onBorder = b_.bitOr(onBorder,
                        b_.bitAnd(hasMode(axis, AddressMode::Border), b_.ne(place[axis], index)));
  }
  const Value byteInRow = b_.mul(place[0], image_.word(LOCKSTEP_WORD(texelBytes)));
  const Kept address(in_, image_.addressOf(byteInRow, place[1], place[2]));
  const ir::BlockId outside = b_.newBlock();
  const ir::BlockId inside = b_.newBlock();
  const ir::BlockId done = b_.newBlock();
  b_.branch(onBorder, outside, inside);

  b_.moveTo(outside);
  const std::vector<Value> colour = image_.border();
  for (unsigned channel = 0; channel < 4; ++channel) texel_[channel].set(colour[channel]);
  b_.jump(done);

  b_.moveTo(inside);
  loadTexel(*address);
  in_.lifter().when(b_.ne(image_.word(LOCKSTEP_WORD(channelBits)), 32), [&] { unpackChannels(); });
  b_.jump(done);
  b_.moveTo(done);
}

void Sampler::loadTexel(Value address) {
  const Kept from(in_, address);
  for (const Kept& word : texel_) word.set(b_.b32(0));
  const ir::BlockId done = b_.newBlock();
  const auto load = [&](unsigned bytes) {
    const unsigned element = std::min(bytes, 4U);
    const auto words = b_.load(sized({}, ir::Space::Global, element, bytes / element), *from);
    for (size_t index = 0; index < words.size(); ++index) texel_[index].set(words[index]);
    b_.jump(done);
  };
  for (const unsigned bytes : {4, 1, 16, 8})
    in_.lifter().when(b_.eq(image_.word(LOCKSTEP_WORD(texelBytes)), bytes), [&] { load(bytes); });
  load(2);
  b_.moveTo(done);
}

/// For channels of 8 or 16 bits.
void Sampler::unpackChannels() {
  const Value bits = image_.word(LOCKSTEP_WORD(channelBits));
  const Value divisor = image_.word(LOCKSTEP_WORD(divisor));
  const Value all = b_.join(*texel_[0], *texel_[1]);
  const Value spare = b_.sub(b_.b32(32), bits);
  for (unsigned channel = 0; channel < 4; ++channel) {
    const Value atTop = b_.shl(b_.truncate(b_.shrU(all, b_.mul(bits, channel))), spare);
    const Value whole = b_.select(image_.hasChannels(ChannelKind::Signed), b_.shrS(atTop, spare),
                                  b_.shrU(atTop, spare));
    const Value ratio =
        b_.pure(Opcode::FDiv, {b_.convert(whole, Number::S32, Number::F32), divisor});
    const Value integer =
        b_.select(b_.eq(divisor, 0), whole, b_.pure(Opcode::FMax, {ratio, real(b_, -1)}));
    texel_[channel].set(b_.select(image_.hasChannels(ChannelKind::Float),
                                  b_.convert(whole, Number::F16, Number::F32), integer));
  }
}

void Sampler::accumulate(Value level, Value weight) {
  const Kept levelWeight(in_, weight);
  image_.selectLevel(level);
  const Value filters =
      hasFloatCoordinates_ ? b_.ne(image_.word(LOCKSTEP_WORD(filters)), 0) : b_.b1(false);
  locate(filters);
  const Kept corner(in_, b_.select(filters, b_.b32((1U << axes_.size()) - 1), 0));
  const ir::BlockId loop = b_.newBlock();
  b_.jump(loop);
  b_.moveTo(loop);

  Value product = *levelWeight;
  for (unsigned axis = 0; axis < axes_.size(); ++axis) {
    const Value upper = *axes_[axis].fraction;
    const Value isUpper = b_.ne(b_.bitAnd(*corner, 1U << axis), 0);
    product = times(b_, product, b_.select(isUpper, upper, minus(b_, real(b_, 1), upper)));
  }
  const Kept share(in_, product);
  in_.lifter().when(b_.ne(product, 0), [&] {
    fetch(*corner);
    const Value isAll = b_.eq(*share, real(b_, 1));
    for (unsigned channel = 0; channel < 4; ++channel) {
      const Value sum = b_.pure(Opcode::FFma, {*texel_[channel], *share, *result_[channel]});
      result_[channel].set(b_.select(isAll, *texel_[channel], sum));
    }
  });
  in_.lifter().when(b_.ne(*corner, 0), [&] {
    corner.set(b_.sub(*corner, 1));
    b_.jump(loop);
  });
}

void Sampler::gather(unsigned channel) {
  image_.selectLevel(b_.b32(0));
  locate(b_.b1(true));
  // Anticlockwise from the lower left, with y growing downwards.
  constexpr std::array kCorners{0b10, 0b11, 0b01, 0b00};
  for (unsigned index = 0; index < 4; ++index) {
    fetch(b_.b32(kCorners[index]));
    result_[index].set(*texel_[channel]);
  }
}

}  // namespace lockstep::ptx
