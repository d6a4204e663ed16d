// A matrix in shared memory, as a descriptor lays it out.
#pragma once

#include "virtual_gpu/engine/units/request.h"
#include "virtual_gpu/engine/units/swizzle.h"

namespace lockstep::engine {

/// Eight lines by 16 bytes: what one register of Fragments::Tiles holds in all lanes.
constexpr unsigned kTileBytes = 128;
constexpr unsigned kChunkBytes = 16;

class SharedMatrix {
 public:
  enum class Dialect : uint8_t { Hopper, Blackwell };

  struct Elements {
    unsigned bytes = 1;  ///< Matters only if the matrix is transposed.
    unsigned paddedBits =
        8;  ///< If less, sixteen of this width are widened to the bytes of a chunk.
    bool isTransposed = false;  ///< Neighbours in memory are in different lines.
  };

  SharedMatrix(const Request& request, BlockState& block, uint64_t descriptor, Dialect dialect,
               Elements elements);

  /// Eight lines from `line`, as `chunks` tiles that lie `step` bytes apart.
  void readTiles(unsigned line, unsigned chunks, std::byte* to, size_t step) const;

  /// One chunk of a matrix that is not transposed.
  void readChunk(unsigned line, unsigned chunk, std::byte* to) const;

 private:
  void fetch(uint32_t offset, std::byte* to) const;
  /// Of the chunk `across` in the lines' place `k`.
  uint32_t offsetOf(unsigned line, unsigned chunk) const;
  void readTile(unsigned line, unsigned chunk, std::byte* to) const;
  uint32_t transposedOffset(unsigned across, unsigned k) const;
  void transposeHalves(unsigned line, unsigned chunk, std::byte* to) const;
  void transposeSingly(unsigned line, unsigned chunk, std::byte* to) const;

  const Request& request_;
  BlockState& block_;
  Elements elements_;
  uint32_t start_;
  uint32_t leading_;
  uint32_t stride_;
  Swizzle swizzle_;
  unsigned spanShift_;
  /// Offsets below this need neither a test nor the observer.
  uint32_t plainEnd_;
};

}  // namespace lockstep::engine
