// Fetches from texture objects, and queries about them.
#include "ir/expansions.h"
#include "isa/ptx/instruction_table.h"
#include "isa/ptx/instructions/sampler.h"

namespace lockstep::ptx {
namespace {

using ir::Number;

/// The operand at `index`, if there is one.
const Operand* takeOffsets(Instruction& in, size_t index) {
  if (index >= in.operandCount()) return nullptr;
  if (in.operand(index).kind != Operand::Kind::Vector || index + 1 < in.operandCount())
    in.fail("the virtual GPU has no depth textures");
  return &in.operand(index);
}

void writeResult(Instruction& in, Builder& b, const Sampler& sampler, const DataType& type) {
  const auto [data, isResident] = in.destinations(0);
  const unsigned count = 4 / type.packed;
  if (in.vectorLength() != count) in.fail("it needs .v{}", count);
  std::vector<Value> values;
  for (unsigned index = 0; index < 4; ++index) {
    const Value value = sampler.result(index);
    values.push_back(type.elementBits() == 16 ? b.convert(value, Number::F32, Number::F16) : value);
  }
  if (type.packed == 2) values = regroup(b, values, 16, 32);
  const std::span<const Operand> destinations = leadingElements(in, data, count);
  for (unsigned index = 0; index < count; ++index)
    in.write(destinations[index], type, values[index]);
  in.write(isResident, kPredicate, b.b1(true));
}

std::vector<Value> readFloats(Instruction& in, std::span<const Operand> operands) {
  std::vector<Value> values;
  for (const Operand& operand : operands) values.push_back(in.read(operand, kF32));
  return values;
}

/// How far a step of the direction moves its point on a cube, whose faces are 1 wide.
std::vector<Value> stepOnFace(Builder& b, std::span<const Value> direction,
                              std::vector<Value> step) {
  const auto size = [&](Value value) { return b.pure(Opcode::FAbs, {value}); };
  Value major = direction[2];
  Value majorStep = step[2];
  for (const unsigned axis : {1, 0}) {
    const Value isLarger = b.pure(Opcode::FLt, {size(major), size(direction[axis])});
    major = b.select(isLarger, direction[axis], major);
    majorStep = b.select(isLarger, step[axis], majorStep);
  }
  // The quotient rule, on each coordinate over the major one.
  const Value shrinking = b.pure(Opcode::FNeg, {b.pure(Opcode::FDiv, {majorStep, major})});
  const Value width = b.pure(Opcode::FAdd, {major, major});
  for (unsigned axis = 0; axis < step.size(); ++axis) {
    const Value across = b.pure(Opcode::FFma, {direction[axis], shrinking, step[axis]});
    step[axis] = b.pure(Opcode::FDiv, {across, width});
  }
  return step;
}

/// The level at which a step along the longer of the two gradients is one texel.
Value levelOfGradients(Instruction& in, Builder& b, Image& image, const Geometry& geometry) {
  image.selectLevel(b.b32(0));
  const unsigned count = geometry.isCube ? 3 : geometry.axes;
  Value longest = b.b32(0);
  for (const size_t operand : {2, 3}) {
    std::vector<Value> gradient = readFloats(in, leadingElements(in, in.operand(operand), count));
    if (geometry.isCube)
      gradient = stepOnFace(b, readFloats(in, image.coordinates(geometry).last(3)), gradient);
    Value square = b.b32(0);
    for (unsigned axis = 0; axis < count; ++axis) {
      const Value size =
          b.convert(image.size(geometry.isCube ? 0 : axis), Number::S32, Number::F32);
      const Value step = b.pure(Opcode::FMul, {gradient[axis], size});
      square = b.pure(Opcode::FFma, {step, step, square});
    }
    longest = b.pure(Opcode::FMax, {longest, square});
  }
  return b.pure(Opcode::FMul, {ir::approximateLog2(b, longest), b.real(ir::Type::B32, 0.5)});
}

/// Samples the nearest level, or blends the two around `wanted`.
void sampleMipmap(Instruction& in, Builder& b, const Image& image, Sampler& sampler, Value wanted) {
  Value level = b.pure(Opcode::FAdd, {wanted, image.word(LOCKSTEP_WORD(levelBias))});
  level = b.pure(Opcode::FMax, {level, image.word(LOCKSTEP_WORD(leastLevel))});
  level = b.pure(Opcode::FMin, {level, image.word(LOCKSTEP_WORD(greatestLevel))});
  const Value nearest =
      b.pure(Opcode::FRound, {b.pure(Opcode::FAdd, {level, b.real(ir::Type::B32, 0.5)})},
             ir::Rounding::Down);
  level = b.select(b.ne(image.word(LOCKSTEP_WORD(filtersLevels)), 0), level, nearest);
  const Value lower = b.pure(Opcode::FRound, {level}, ir::Rounding::Down);
  const Kept index(in, b.convert(lower, Number::F32, Number::U32));
  const Kept nextWeight(in, b.pure(Opcode::FAbs, {b.pure(Opcode::FSub, {level, lower})}));
  const Kept weight(in, b.pure(Opcode::FSub, {b.real(ir::Type::B32, 1), *nextWeight}));
  const ir::BlockId loop = b.newBlock();
  b.jump(loop);
  b.moveTo(loop);
  sampler.accumulate(*index, *weight);
  in.lifter().when(b.ne(*nextWeight, 0), [&] {
    index.set(b.add(*index, 1));
    weight.set(*nextWeight);
    nextWeight.set(b.b32(0));
    b.jump(loop);
  });
}

void tex(Instruction& in, Builder& b) {
  const std::string_view mipmap = in.choose("base level grad");
  const Geometry geometry = takeGeometry(in, "1d 2d 3d a1d a2d cube acube");
  const DataType type = in.type("u32 s32 f32 f16 f16x2");
  const DataType coordinates = in.type(geometry.isCube ? "f32" : "f32 s32");
  Image image(in, 1);
  const Operand* offsets = takeOffsets(in, mipmap == "level" ? 3 : mipmap == "grad" ? 4 : 2);
  Sampler sampler(in, image, geometry, coordinates.isFloat(), offsets);
  if (mipmap == "level") {
    const Value level = in.read(2, coordinates);
    sampleMipmap(in, b, image, sampler,
                 coordinates.isFloat() ? level : b.convert(level, Number::S32, Number::F32));
  } else if (mipmap == "grad") {
    sampleMipmap(in, b, image, sampler, levelOfGradients(in, b, image, geometry));
  } else {
    sampler.accumulate(b.b32(0), b.real(ir::Type::B32, 1));
  }
  writeResult(in, b, sampler, type);
}

void tld4(Instruction& in, Builder& b) {
  const size_t channel = std::string_view("rgba").find(in.require("r g b a"));
  const Geometry geometry = takeGeometry(in, "2d a2d cube acube");
  const DataType type = in.type("u32 s32 f32");
  in.type("f32");
  Image image(in, 1);
  Sampler sampler(in, image, geometry, true, takeOffsets(in, 2));
  sampler.gather(channel);
  writeResult(in, b, sampler, type);
}

Value querySampling(Instruction& in, Builder& b, const Image& image) {
  const std::string_view query = in.require(
      "normalized_coords filter_mode num_mipmap_levels num_samples addr_mode_0 addr_mode_1 "
      "addr_mode_2");
  if (query == "normalized_coords") return image.word(LOCKSTEP_WORD(normalizedCoordinates));
  if (query == "filter_mode") return image.word(LOCKSTEP_WORD(filters));
  if (query == "num_samples") return b.b32(0);
  if (query == "num_mipmap_levels") {
    const Value last = image.word(LOCKSTEP_WORD(lastLevel));
    return b.select(b.eq(last, 0), 0, b.add(last, 1));
  }
  // PTX's number for each AddressMode, a digit each.
  constexpr uint32_t kModes = 0x4130;
  const Value mode =
      image.word(LOCKSTEP_WORD(addressModes) + sizeof(AddressMode) * (query.back() - '0'));
  return b.bitAnd(b.shrU(b.b32(kModes), b.mul(mode, 4)), 15);
}

void txq(Instruction& in, Builder& b) {
  Image image(in, 1);
  const Value level = in.take("level") ? in.read(2, kU32) : b.b32(0);
  const std::optional<Value> answer =
      queryImage(in, image, b.binary(Opcode::MinU, level, image.word(LOCKSTEP_WORD(lastLevel))));
  in.write(0, in.type("b32"), answer ? *answer : querySampling(in, b, image));
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"tex", tex, Guarding::Branch, kTexture},
    {"tld4", tld4, Guarding::Branch, kTexture},
    {"txq", txq, Guarding::Branch, kTexture},
});

}  // namespace

InstructionFamily textureInstructions() { return kRows; }

}  // namespace lockstep::ptx
