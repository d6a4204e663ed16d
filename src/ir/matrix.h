// The `immediate` of a MatrixProduct, and where a wave keeps the matrices.
#pragma once

#include <cstdint>

#include <array>
#include "ir/operation.h"

namespace lockstep::ir {

/// What A and B hold, packed into registers from the low end. The sums are binary64 for F64,
/// binary32 for the other floats, and else integers that wrap.
enum class Element : uint8_t { B1, S4, U4, S8, U8, E4M3, E5M2, F16, BF16, TF32, F64 };

constexpr unsigned bitWidth(Element element) {
  constexpr uint8_t kBits[] = {1, 4, 4, 8, 8, 8, 8, 16, 16, 32, 64};
  return kBits[static_cast<unsigned>(element)];
}

constexpr bool isFloat(Element element) { return element >= Element::E4M3; }

enum class Fragments : uint8_t {
  /// As PTX's mma has them. A line is a row of A or of the sums, or a column of B. A tile is 8
  /// lines of 4 runs, of which lane 4 * line + run has one. A run is a register of A or B, or two
  /// registers of the sums. The tiles of B follow each other along a line, the others across.
  Tiles,
  /// As RDNA3's WMMA has them. Each group of 16 lanes has its own A and B, with a line in each
  /// lane. Sum register r of group g has row g + r * (lanes / 16), with a column in each lane.
  Columns,
  /// Each lane has its own row, column and sum.
  OwnLane,
};

struct MatrixProduct {
  uint8_t m = 1;
  uint8_t n = 1;
  uint16_t k = 0;
  Element a = Element::F16;
  Element b = Element::F16;  ///< Of the same width and kind.
  Fragments fragments = Fragments::Tiles;
  Rounding rounding : 2 = Rounding::NearestEven;  ///< For F64.
  bool xors : 1 = false;                          ///< For B1, instead of And.
  /// A has half its elements, and a last operand says which, as mma.sp has it.
  bool isSparse : 1 = false;
  uint8_t selector : 4 = 0;

  constexpr Type carrier() const { return a == Element::F64 ? Type::B64 : Type::B32; }
  constexpr unsigned storedK() const { return isSparse ? k / 2 : k; }
};

/// How many operands hold each matrix, in their order.
struct MatrixRegisters {
  unsigned a = 0;
  unsigned b = 0;
  unsigned sums = 0;
  unsigned metadata = 0;

  constexpr unsigned firstSum() const { return a + b; }
  constexpr unsigned operands() const { return a + b + sums + metadata; }
};

constexpr MatrixRegisters registersOf(const MatrixProduct& product, unsigned lanes) {
  const unsigned perRegister = bitWidth(product.carrier()) / bitWidth(product.a);
  const unsigned line = product.k / perRegister;
  if (product.fragments == Fragments::OwnLane) return {line, line, 1};
  const unsigned sums = product.m * product.n / lanes;
  if (product.fragments == Fragments::Columns) return {line, line, sums};
  return {product.m * product.storedK() / perRegister / lanes, product.n * line / lanes, sums,
          product.isSparse ? 1U : 0U};
}

/// The lanes and registers that hold a row of A or a column of B.
struct LineHolders {
  uint64_t lanes = 0;
  unsigned firstOperand = 0;
  unsigned operandStep = 1;
  unsigned operands = 0;
};

/// What one lane's sum is made from, besides its own addend.
std::array<LineHolders, 2> factorsOf(const MatrixProduct& product, unsigned lanes, unsigned sum,
                                     unsigned lane);

}  // namespace lockstep::ir
