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

/// Takes .sync and .aligned, and waits for the whole warp.
void gatherWarp(Instruction& in, Builder& b);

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
