#include "virtual_gpu/engine/units/shared_matrix.h"

#include <cstring>

namespace lockstep::engine {
namespace {

using Halves = uint16_t __attribute__((vector_size(kChunkBytes)));

uint32_t fieldOf(uint64_t descriptor, unsigned start) {
  return (descriptor >> start & 0x3fff) * kChunkBytes;
}

/// Four bits go to the middle of their byte, where they read as the six of an E2M3.
void widenToBytes(unsigned bits, std::byte* chunk) {
  unsigned __int128 packed = 0;
  std::memcpy(&packed, chunk, kChunkBytes);
  for (unsigned at = 0; at < kChunkBytes; ++at, packed >>= bits)
    chunk[at] = std::byte((packed << (6 - bits)) & 63);
}

}  // namespace

SharedMatrix::SharedMatrix(const Request& request, BlockState& block, uint64_t descriptor,
                           Dialect dialect, Elements elements)
    : request_(request),
      block_(block),
      elements_(elements),
      start_(fieldOf(descriptor, 0)),
      leading_(fieldOf(descriptor, 16)),
      stride_(fieldOf(descriptor, 32)) {
  const unsigned mode = descriptor >> 62;
  swizzle_ = {.span = mode == 0 ? kChunkBytes : 256U >> mode,
              .firstLine = static_cast<uint32_t>(descriptor >> 49 & 7)};
  if (dialect == Dialect::Blackwell) {
    const bool hasWideAtoms = (descriptor >> 61 & 1) != 0;
    request.require(!hasWideAtoms || mode == 0, "the matrix descriptor {:#x} has no valid swizzle",
                    descriptor);
    request.require((descriptor >> 46 & 7) == 1,
                    "bits 46 to 48 of the matrix descriptor {:#x} must be 0b001", descriptor);
    request.require((descriptor >> 52 & 1) == 0,
                    "the virtual GPU does not support a descriptor with an absolute address");
    if (hasWideAtoms) swizzle_ = {128, 32, swizzle_.firstLine};
  }
  spanShift_ = std::countr_zero(swizzle_.span);
  const bool isPlain =
      request.call.observer == nullptr && !block.hasExited && elements.paddedBits == 8;
  plainEnd_ = isPlain ? request.launch().sharedBytes / kChunkBytes * kChunkBytes : 0;
}

[[gnu::always_inline]] inline void SharedMatrix::fetch(uint32_t offset, std::byte* to) const {
  offset = swizzle_(offset);
  if (offset < plainEnd_) [[likely]] {
    std::memcpy(to, block_.shared + offset, kChunkBytes);
    return;
  }
  std::memcpy(
      to,
      request_.use({UnitPlace::Memory::Shared, &block_, offset}, kChunkBytes, Request::Use::Read),
      kChunkBytes);
  if (elements_.paddedBits != 8) widenToBytes(elements_.paddedBits, to);
}

uint32_t SharedMatrix::offsetOf(unsigned line, unsigned chunk) const {
  const uint32_t along = chunk * kChunkBytes;
  return start_ + line / 8 * stride_ + (line % 8 << spanShift_) + (along >> spanShift_) * leading_ +
         (along & (swizzle_.span - 1));
}

void SharedMatrix::readChunk(unsigned line, unsigned chunk, std::byte* to) const {
  fetch(offsetOf(line, chunk), to);
}

void SharedMatrix::readTile(unsigned line, unsigned chunk, std::byte* to) const {
  const uint32_t first = offsetOf(line, chunk);
  if (line % 8 != 0 || ((first + (7 << spanShift_)) | (swizzle_.span - 1)) >= plainEnd_) {
    for (unsigned at = 0; at < 8; ++at) readChunk(line + at, chunk, to + at * kChunkBytes);
    return;
  }
  const std::byte* shared = block_.shared;
  const Swizzle swizzle = swizzle_;
#pragma unroll
  for (unsigned at = 0; at < 8; ++at)
    std::memcpy(to + at * kChunkBytes, shared + swizzle(first + at * swizzle.span), kChunkBytes);
}

[[gnu::flatten]] void SharedMatrix::readTiles(unsigned line, unsigned chunks, std::byte* to,
                                              size_t step) const {
  // The compiler must take any store of bytes to change the original.
  const SharedMatrix copy = *this;
  for (unsigned chunk = 0; chunk < chunks; ++chunk, to += step) {
    if (!elements_.isTransposed) {
      copy.readTile(line, chunk, to);
    } else if (elements_.bytes == 2 && line % 8 == 0) {
      copy.transposeHalves(line, chunk, to);
    } else {
      copy.transposeSingly(line, chunk, to);
    }
  }
}

uint32_t SharedMatrix::transposedOffset(unsigned across, unsigned k) const {
  if (swizzle_.span == kChunkBytes)
    return start_ + across * stride_ + k % 8 * kChunkBytes + k / 8 * leading_;
  const unsigned depthShift = swizzle_.atom == kChunkBytes ? 3 : 2;
  const uint32_t bytes = across * kChunkBytes;
  return start_ + (bytes >> spanShift_) * leading_ + (bytes & (swizzle_.span - 1)) +
         ((k & ((1U << depthShift) - 1)) << spanShift_) + (k >> depthShift) * stride_;
}

void SharedMatrix::transposeHalves(unsigned line, unsigned chunk, std::byte* to) const {
  std::array<Halves, 8> rows;
#pragma unroll
  for (unsigned at = 0; at < 8; ++at)
    fetch(transposedOffset(line / 8, 8 * chunk + at), reinterpret_cast<std::byte*>(&rows[at]));
#pragma unroll
  for (unsigned round = 0; round < 3; ++round) {
    const std::array<Halves, 8> old = rows;
#pragma unroll
    for (unsigned at = 0; at < 4; ++at) {
      rows[2 * at] = __builtin_shufflevector(old[at], old[at + 4], 0, 8, 1, 9, 2, 10, 3, 11);
      rows[2 * at + 1] = __builtin_shufflevector(old[at], old[at + 4], 4, 12, 5, 13, 6, 14, 7, 15);
    }
  }
  std::memcpy(to, rows.data(), kTileBytes);
}

void SharedMatrix::transposeSingly(unsigned line, unsigned chunk, std::byte* to) const {
  const unsigned size = elements_.bytes;
  const unsigned perChunk = kChunkBytes / size;
  std::array<std::byte, kChunkBytes> across{};
  for (unsigned k = 0; k < perChunk; ++k) {
    for (unsigned at = line; at < line + 8; ++at) {
      const unsigned offset = at * size % kChunkBytes;
      if (at == line || offset == 0)
        fetch(transposedOffset(at * size / kChunkBytes, chunk * perChunk + k), across.data());
      for (unsigned byte = 0; byte < size; ++byte)
        to[(at - line) * kChunkBytes + k * size + byte] = across[offset + byte];
    }
  }
}

}  // namespace lockstep::engine
