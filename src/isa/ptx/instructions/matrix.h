// What the matrix instructions share. mma prescribes the layout of ir::Fragments::Tiles, and wmma's
// unspecified one extends it.
#pragma once

#include "isa/ptx/instruction.h"

namespace lockstep::ptx {

constexpr unsigned kTileLines = 8;
constexpr unsigned kTileRuns = 4;

struct MatrixShape {
  unsigned m = 0;
  unsigned n = 0;
  unsigned k = 0;
};

/// Takes a modifier such as .m16n8k8.
MatrixShape takeShape(Instruction& in, std::string_view choices);

/// Takes .sync and .aligned, and waits for the whole warp. What lanes are to read from each other
/// must be among the `shared` values, which it gives back.
std::vector<Value> gatherWarp(Instruction& in, Builder& b, std::span<const Value> shared = {});

ir::Element elementOf(const DataType& type);

/// The first `used` of an operand's `given` registers.
std::vector<Value> readRegisters(Instruction& in, size_t index, const DataType& type, unsigned used,
                                 unsigned given);

/// One for each element, with halves as binary32.
std::vector<Value> readAddends(Instruction& in, Builder& b, size_t index, const DataType& type,
                               unsigned registers);
/// The reverse, to the destination.
void writeSums(Instruction& in, Builder& b, const DataType& type, std::vector<Value> sums);

/// As ir::MatrixProduct wants it, from the lanes that the constant operand `selector` chooses.
Value metadataByRow(Instruction& in, Builder& b, const ir::MatrixProduct& product, Value metadata,
                    size_t selector);

/// Takes .block_scale and its size, and gives how many scales a line has.
uint8_t takeScaleCount(Instruction& in, bool ofNibbles);

/// One of the operands of a matrix product, as each lane holds it.
struct Fragment {
  enum class Role : uint8_t { A, B, Accumulator };

  Role role;
  DataType type;
  MatrixShape shape;

  unsigned lines() const { return role == Role::B ? shape.n : shape.m; }
  unsigned lineLength() const { return role == Role::Accumulator ? shape.n : shape.k; }
  unsigned runLength() const {
    return role == Role::Accumulator ? 2 : registerType().bits / type.bits;
  }
  unsigned tilesAcross() const { return lines() / kTileLines; }
  unsigned tilesAlong() const { return lineLength() / (kTileRuns * runLength()); }
  /// Which of a lane's runs belongs to a tile.
  unsigned runIndex(unsigned across, unsigned along) const {
    return role == Role::B ? across * tilesAlong() + along : along * tilesAcross() + across;
  }

  DataType registerType() const { return type.bits == 64 ? kU64 : kU32; }
  unsigned registers() const {
    return lines() * lineLength() * type.bits / kWarpSize / registerType().bits;
  }
  /// wmma gives a .f16 multiplicand eight registers, and repeats it to fill them.
  unsigned wmmaRegisters() const {
    return role != Role::Accumulator && type.name == "f16" ? 8 : registers();
  }
};

/// The shapes that wmma has for multiplicands of a type.
std::string_view wmmaShapesFor(const DataType& type);

}  // namespace lockstep::ptx
