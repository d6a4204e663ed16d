// The `immediate` of a MatrixProduct, and where a wave keeps the matrices.
#pragma once

#include <cstdint>

#include <array>
#include "ir/operation.h"

namespace lockstep::ir {

/// What A and B hold, packed into registers from the low end; six bits take a byte. The sums are
/// binary64 for F64, binary32 for the other floats, and else integers.
enum class Element : uint8_t {
  B1,
  S4,
  U4,
  S8,
  U8,
  E2M1,
  E2M3,
  E3M2,
  E4M3,
  E5M2,
  F16,
  BF16,
  TF32,
  F64,
  F32,
};

constexpr unsigned bitWidth(Element element) {
  constexpr uint8_t kBits[] = {1, 4, 4, 8, 8, 4, 8, 8, 8, 8, 16, 16, 32, 64, 32};
  return kBits[static_cast<unsigned>(element)];
}

constexpr bool isFloat(Element element) { return element >= Element::E2M1; }

/// How products of floats narrower than F64 are added up. docs/ptx.md has the rule that the
/// generations of NVIDIA's tensor cores share.
enum class Summation : uint8_t {
  Chain,  ///< In the order of k, each by one FFma.
  Volta,
  Ampere,
  Hopper,
};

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
  /// As CDNA3's MFMA has them: see BlockLayout. Its 8-bit floats and its summation are its own too.
  Blocks,
};

struct MatrixProduct {
  uint16_t m = 1;
  uint16_t n : 9 = 1;
  Fragments fragments : 2 = Fragments::Tiles;
  Summation summation : 2 = Summation::Chain;
  uint8_t scales : 3 = 0;  ///< For each line, in the bytes of a word. A lane has a line's word.
  uint16_t k : 9 = 0;
  /// A has half its elements. A lane has 32 bits of metadata, four for each chunk of a row: the
  /// first eight chunks of each row are in lanes 0 to 15.
  bool isSparse : 1 = false;
  bool sumsHalves : 1 = false;      ///< The sums are rounded to binary16, and kept as binary32.
  bool hasShortSums : 1 = false;    ///< They keep 13 bits of fraction.
  bool widensToHalves : 1 = false;  ///< Bytes are summed as halves from zero, and C is added last.
  bool negates : 1 = false;
  bool saturates : 1 = false;  ///< For integers.
  bool xors : 1 = false;       ///< For B1, instead of And.
  Element a : 4 = Element::F16;
  Element b : 4 = Element::F16;                   ///< Of the same width and kind.
  Rounding rounding : 2 = Rounding::NearestEven;  ///< For F64.
  bool hasE4m3Scales : 1 = false;                 ///< Instead of powers of two.
  // For Unit::GroupProduct.
  bool hasAInShared : 1 = false;
  bool transposesA : 1 = false;
  bool transposesB : 1 = false;
  uint8_t unused : 2 = 0;

  constexpr Type carrier() const { return a == Element::F64 ? Type::B64 : Type::B32; }
  constexpr unsigned storedK() const { return isSparse ? k / 2 : k; }
  /// Of which a sparse row keeps two quarters.
  constexpr unsigned chunkLength() const {
    return bitWidth(a) == 32 ? 2 : bitWidth(a) == 4 ? 8 : 4;
  }
};

/// How many operands hold each matrix, in their order.
struct MatrixRegisters {
  unsigned a = 0;
  unsigned b = 0;
  unsigned sums = 0;
  unsigned metadata = 0;
  unsigned scales = 0;

  constexpr unsigned firstSum() const { return a + b; }
  constexpr unsigned operands() const { return a + b + sums + metadata + scales; }
};

/// Several square products side by side in 64 lanes. An item is one of a lane's numbers.
struct BlockLayout {
  constexpr explicit BlockLayout(const MatrixProduct& product)
      : size(product.m),
        run(product.a == Element::F32 || product.a == Element::F64 ? 1
            : product.a == Element::TF32                           ? 2
            : product.m * product.k == 512                         ? 8
                                                                   : 4),
        blocks(64 * run / (product.k * size)),
        height(product.a == Element::F64 ? 1 : 4) {}

  /// It has the element in item k % run. The line is a row of A or a column of B.
  constexpr unsigned laneOf(unsigned block, unsigned line, unsigned k) const {
    return line + size * (block + blocks * (k / run));
  }

  /// The block and the row of a sum. Its column is lane % size.
  constexpr std::array<unsigned, 2> placeOf(unsigned item, unsigned lane) const {
    const unsigned row = (item / height * (64 / size) + lane / size) * height + item % height;
    return {row / size, row % size};
  }

  unsigned size, run, blocks, height;
};

constexpr MatrixRegisters registersOf(const MatrixProduct& product, unsigned lanes) {
  const unsigned perRegister = bitWidth(product.carrier()) / bitWidth(product.a);
  const unsigned line = product.k / perRegister;
  if (product.fragments == Fragments::Blocks) {
    const BlockLayout layout(product);
    return {layout.run / perRegister, layout.run / perRegister,
            layout.blocks * product.m * product.n / lanes};
  }
  if (product.fragments == Fragments::OwnLane) return {line, line, 1};
  const unsigned sums = product.m * product.n / lanes;
  if (product.fragments == Fragments::Columns) return {line, line, sums};
  return {product.m * product.storedK() / perRegister / lanes, product.n * line / lanes, sums,
          product.isSparse ? 1U : 0U, product.scales != 0 ? 2U : 0U};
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
