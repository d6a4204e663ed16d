// Moves between registers, and between the address spaces.
#include <array>
#include <bit>

#include "isa/ptx/instruction_table.h"
#include "isa/ptx/instructions/addressing.h"
#include "isa/ptx/ranks.h"

namespace lockstep::ptx {
namespace {

/// An operand's elements. A special register such as %tid stands for its four components.
std::vector<Operand> elementsOf(const Operand& whole, unsigned vectorLength) {
  if (whole.kind == Operand::Kind::Vector) return whole.elements;
  if (whole.kind != Operand::Kind::Special || vectorLength != 4) return {whole};
  std::vector<Operand> components(vectorLength, whole);
  for (unsigned axis = 0; axis < vectorLength; ++axis) {
    components[axis].selector = std::string_view("xyzw").substr(axis, 1);
  }
  return components;
}

/// Each side is cut into as many equal parts as it has elements, which packs and unpacks.
void mov(Instruction& in, Builder& b) {
  const DataType type = in.type(
      "pred b8 b16 b32 b64 b128 u8 u16 u32 u64 s8 s16 s32 s64 f16 f16x2 bf16 bf16x2 f32 f64");
  const unsigned length = in.vectorLength();
  const auto partType = [&](const std::vector<Operand>& parts) {
    if (parts.size() == length && type.bits != 128)
      return type.isSigned() ? integerType(type.bits) : type;
    const size_t bits = std::has_single_bit(parts.size()) ? type.bits * length / parts.size() : 0;
    if (bits < 8 || bits > 64) in.fail("a .{} cannot be made of {} parts", type.name, parts.size());
    return integerType(bits);
  };
  const std::vector<Operand> destinations = elementsOf(in.operand(0), length);
  const std::vector<Operand> sources = elementsOf(in.operand(1), length);
  const DataType to = partType(destinations);
  const DataType from = partType(sources);
  std::vector<Value> values;
  values.reserve(sources.size());
  for (const Operand& source : sources) values.push_back(in.read(source, from));
  values = regroup(b, values, from.bits, to.bits);
  for (size_t part = 0; part < values.size(); ++part)
    in.write(destinations[part], to, values[part]);
}

ir::Space requireSpace(Instruction& in) {
  const ir::Space space = takeSpace(in);
  if (space == ir::Space::Generic) in.fail("it needs a state space");
  return space;
}

void cvta(Instruction& in, Builder& b) {
  const bool fromGeneric = in.take("to");
  const ir::Space space = requireSpace(in);
  const DataType type = in.type("u64");
  const Value address = in.read(1, type);
  if (space == ir::Space::Global) return in.write(0, type, address);
  const Value window = windowOf(b, space);
  if (space != ir::Space::Shared || !in.lifter().context().layout.seesRanks)
    return in.write(0, type, fromGeneric ? b.sub(address, window) : b.add(window, address));
  const Value low = b.truncate(address);
  if (fromGeneric) return in.write(0, type, b.signExtend(addressInCluster(b, low)));
  const Value offset =
      in.has("shared::cluster") ? offsetInCluster(b, low) : b.sub(low, ownRankBits(b));
  in.write(0, type, b.add(window, b.signExtend(offset)));
}

Value isWithin(Builder& b, Value address, Value start, uint64_t bytes) {
  return b.ltU(b.sub(address, start), bytes);
}

Value isInAperture(Builder& b, Value address, uint64_t aperture) {
  return b.eq(b.highHalf(address), aperture >> 32);
}

Value isConstant(Builder& b, const Segments& segments, Value address) {
  Value found = b.b1(false);
  for (uint32_t index = 0; index < segments.all.size(); ++index) {
    const ir::Segment& segment = segments.all[index];
    if (!segment.writable)
      found = b.bitOr(found, isWithin(b, address, b.segmentAddress(index), segment.size));
  }
  return found;
}

void isspacep(Instruction& in, Builder& b) {
  const KernelContext& context = in.lifter().context();
  const Value address = in.read(1, kU64);
  const auto holds = [&] {
    if (in.take("const")) return isConstant(b, context.segments, address);
    switch (const ir::Space space = requireSpace(in)) {
      case ir::Space::Shared:
        if (in.has("shared::cluster") || !context.layout.seesRanks)
          return isInAperture(b, address, ir::kSharedAperture);
        return isWithin(b, address, windowOf(b, space), uint64_t{1} << ir::kRankShift);
      case ir::Space::Local:
        return isInAperture(b, address, ir::kLocalAperture);
      case ir::Space::Argument:
        return isWithin(b, address, windowOf(b, space), context.layout.info.argumentBytes);
      default:
        return b.ltU(address, ir::kSharedAperture);
    }
  };
  in.write(0, kPredicate, holds());
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"mov", mov, Guarding::Select, kMove},
    {"cvta", cvta},
    {"isspacep", isspacep},
});

}  // namespace

InstructionFamily moveInstructions() { return kRows; }

}  // namespace lockstep::ptx
