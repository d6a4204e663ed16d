#include "ir/matrix.h"

namespace lockstep::ir {

std::array<LineHolders, 2> factorsOf(const MatrixProduct& product, unsigned lanes, unsigned sum,
                                     unsigned lane) {
  const MatrixRegisters registers = registersOf(product, lanes);
  if (product.fragments == Fragments::Blocks) {
    const BlockLayout layout(product);
    const auto [block, row] = layout.placeOf(sum, lane);
    std::array<LineHolders, 2> lines{{{0, 0, 1, registers.a}, {0, registers.a, 1, registers.b}}};
    for (unsigned k = 0; k < product.k; k += layout.run) {
      lines[0].lanes |= uint64_t{1} << layout.laneOf(block, row, k);
      lines[1].lanes |= uint64_t{1} << layout.laneOf(block, lane % layout.size, k);
    }
    return lines;
  }
  if (product.fragments != Fragments::Tiles) {
    const bool isOwn = product.fragments == Fragments::OwnLane;
    const unsigned rowLane = isOwn ? lane : lane / 16 * 17 + sum * (lanes / 16);
    return {{{uint64_t{1} << rowLane, 0, 1, registers.a},
             {uint64_t{1} << lane, registers.a, 1, registers.b}}};
  }
  const unsigned tilesDown = product.m / 8;
  const unsigned perColumn = registers.b / (product.n / 8);
  const unsigned column = 2 * (lane % 4) + sum % 2;
  return {
      {{uint64_t{15} << lane / 4 * 4, sum / 2 % tilesDown, tilesDown, registers.a / tilesDown},
       {uint64_t{15} << column * 4, registers.a + sum / 2 / tilesDown * perColumn, 1, perColumn}}};
}

}  // namespace lockstep::ir
