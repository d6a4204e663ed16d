// wgmma: each wave of the group does its own 16 rows.
#include <cstring>

#include "virtual_gpu/engine/matrix/products.h"
#include "virtual_gpu/engine/units/shared_matrix.h"

namespace lockstep::engine {

void multiplyInGroup(const Request& request) {
  const auto product = request.details<ir::MatrixProduct>();
  const auto row = [&](unsigned index) {
    return reinterpret_cast<std::byte*>(request.call.rows + index);
  };
  const auto matrixAt = [&](unsigned operand, bool isTransposed) {
    return SharedMatrix(request, request.block, request.wide(operand),
                        SharedMatrix::Dialect::Hopper,
                        {.bytes = bitWidth(product.a) / 8, .isTransposed = isTransposed});
  };
  const unsigned a = product.n / 2;
  const unsigned b = a + 4;
  request.start();
  if (product.hasAInShared) {
    const SharedMatrix left = matrixAt(a, product.transposesA);
    for (unsigned half = 0; half < 2; ++half)
      left.readTiles(request.call.wave % 4 * 16 + 8 * half, 2, row(a + half), 2 * kTileBytes);
  }

  const unsigned chunks = product.isSparse ? 4 : 2;
  alignas(64) std::array<std::byte, 256 * 4 * kChunkBytes> columns;
  const SharedMatrix right = matrixAt(b, product.transposesB);
  for (unsigned line = 0; line < product.n; line += 8)
    right.readTiles(line, chunks, &columns[line * chunks * kChunkBytes], kTileBytes);

  if (request[b + 2] == 0) std::memset(row(0), 0, a * sizeof(UnitRow));
  multiply(product, *request.call.memory.program, {row(a), columns.data(), row(0), row(b + 3)});
}

}  // namespace lockstep::engine
