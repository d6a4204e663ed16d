// Allocating tensor memory, and moving data in and out of it.
#include "virtual_gpu/engine/units/tensor_memory.h"

#include <algorithm>
#include <cstring>

#include "support/bits.h"
#include "virtual_gpu/engine/units/shared_matrix.h"

namespace lockstep::engine {
namespace {

using Use = Request::Use;

uint32_t granulesOf(const Request& request, uint32_t columns) {
  request.require(std::has_single_bit(columns) && columns >= TensorMemory::kGranule &&
                      columns <= ir::kTensorColumns,
                  "tensor memory comes in 32, 64, 128, 256 or 512 columns, not {}", columns);
  return lowBits(columns / TensorMemory::kGranule);
}

void claim(const Request& request, BlockState& block, uint32_t column, uint32_t columns) {
  TensorMemory& memory = block.tensorMemory;
  memory.cells.resize(ir::kTensorColumns * TensorMemory::kColumnBytes);
  memory.granules |= granulesOf(request, columns) << column / TensorMemory::kGranule;
  memory.allocatedAt = request.call.origin;
  memory.allocatedBy = request.call.wave * 32 + request.lane;
  const uint32_t bytes = columns * TensorMemory::kColumnBytes;
  std::fill_n(request.use({UnitPlace::Memory::Tensor, &block, column * TensorMemory::kColumnBytes},
                          bytes, Use::Allocate),
              bytes, std::byte{0});
}

struct Cell {
  unsigned lane;
  unsigned column;  ///< With `packs`, the pair of columns.
};

/// Where a thread's register lies, from the address of the move or of its second half.
Cell cellOf(ir::ColumnMove::Shape shape, unsigned thread, unsigned index) {
  switch (shape) {
    using enum ir::ColumnMove::Shape;
    case L32By32:
      return {thread, index};
    case L16By32Twice:
      return {thread % 16, index};
    case L16By64:
      return {thread / 4 + thread % 2 * 8, index * 2 + thread / 2 % 2};
    case L16By128:
      return {thread / 4 + index % 2 * 8, index / 2 * 4 + thread % 4};
    case L16By256:
      break;
  }
  return {thread / 4 + index / 2 % 2 * 8, index / 4 * 8 + thread % 4 * 2 + index % 2};
}

}  // namespace

std::byte* useColumn(const Request& request, BlockState& block, uint32_t address, unsigned lanes,
                     Use use) {
  const uint32_t lane = address >> 16;
  if (lane + lanes > ir::kTensorLanes)
    request.fail(FaultKind::IllegalAddress, "tensor memory has no lane {}", lane + lanes - 1);
  return request.use({UnitPlace::Memory::Tensor, &block,
                      (address & 0xffff) * TensorMemory::kColumnBytes + 4 * lane},
                     4 * lanes, use);
}

void allocateColumns(const Request& request) {
  const uint32_t columns = request[0];
  const uint32_t wanted = granulesOf(request, columns);
  uint32_t& address = request[0];
  if (std::vector<uint32_t>& promised = request.block.tensorMemory.promised; !promised.empty()) {
    address = promised.front();
    promised.erase(promised.begin());
    return;
  }
  BlockState& peer = request[1] == 2 ? request.blockOfRank(request.block.rank ^ 1) : request.block;
  const uint32_t taken = request.block.tensorMemory.granules | peer.tensorMemory.granules;
  for (address = 0; address < ir::kTensorColumns; address += columns) {
    if ((taken >> address / TensorMemory::kGranule & wanted) != 0) continue;
    ++request.block.cluster->progress;
    claim(request, request.block, address, columns);
    if (&peer == &request.block) return;
    claim(request, peer, address, columns);
    return peer.tensorMemory.promised.push_back(address);
  }
  address = ir::kNoColumns;
}

void freeColumns(const Request& request) {
  const uint32_t address = request[0];
  const uint32_t wanted = granulesOf(request, request[1]);
  uint32_t& granules = request.block.tensorMemory.granules;
  const uint32_t first = address / TensorMemory::kGranule;
  if (address % TensorMemory::kGranule != 0 || address >= ir::kTensorColumns ||
      (granules >> first & wanted) != wanted)
    request.fail(FaultKind::IllegalAddress,
                 "the {} columns of tensor memory at {:#x} are not allocated", request[1], address);
  granules &= ~(wanted << first);
}

void moveColumns(const Request& request) {
  using Shape = ir::ColumnMove::Shape;
  const auto move = request.details<ir::ColumnMove>();
  const bool loads = request.call.access.unit == ir::Unit::LoadColumns;
  const uint32_t address = request[0];
  const unsigned lanes = move.shape == Shape::L32By32 ? 32 : kLaneGroup;
  const unsigned own = request.call.wave % 4 * 32;
  if (address >> 16 < own || (address >> 16) + lanes > own + 32) {
    request.fail(FaultKind::IllegalAddress,
                 "warp {} can reach only lanes {} to {} of tensor memory, not {} to {}",
                 request.call.wave, own, own + 31, address >> 16, (address >> 16) + lanes - 1);
  }

  request.start();
  const unsigned halves = move.shape == Shape::L16By32Twice ? 2 : 1;
  const unsigned perWord = move.packs ? 2 : 1;
  const unsigned columns = move.registers * 32 / lanes / halves * perWord;
  for (unsigned half = 0; half < halves; ++half) {
    std::byte* first = nullptr;
    for (unsigned column = columns; column-- > 0;)
      first = useColumn(request, request.block, address + half * move.secondOffset + column, lanes,
                        loads ? Use::Read : Use::Write);
    const uint32_t threads = request.call.lanes & (halves == 1 ? ~0U : 0xffffU << 16 * half);
    for (unsigned index = 0; index < move.registers; ++index) {
      UnitRow& words = request.call.rows[loads ? index : index + 1];
      forEachBit(threads, [&](unsigned thread) {
        const Cell cell = cellOf(move.shape, thread, index);
        auto* low = reinterpret_cast<uint32_t*>(first + cell.column * perWord *
                                                            TensorMemory::kColumnBytes) +
                    cell.lane;
        uint32_t& word = words[thread];
        if (loads) {
          word = move.packs ? (low[0] & 0xffff) | low[ir::kTensorLanes] << 16 : low[0];
        } else {
          low[0] = move.packs ? word & 0xffff : word;
          if (move.packs) low[ir::kTensorLanes] = word >> 16;
        }
      });
    }
  }
}

void copyToColumns(const Request& request) {
  using Shape = ir::ColumnCopy::Shape;
  const auto copy = request.details<ir::ColumnCopy>();
  const auto rowOf = [&](unsigned lane) {
    if (copy.shape == Shape::Rows64Apart) return lane % 64;
    if (copy.shape == Shape::Rows64Together) return lane / 64 * 32 + lane % 32;
    return copy.shape == Shape::Rows32 ? lane % 32 : copy.shape == Shape::Rows4 ? lane / 32 : lane;
  };
  request.start();
  for (unsigned index = 0; index < copy.blocks; ++index) {
    BlockState& block = blockInGroup(request, copy.blocks, index);
    const SharedMatrix matrix(request, block, request.wide(1), SharedMatrix::Dialect::Blackwell,
                              {.paddedBits = copy.elementBits});
    for (unsigned lane = 0; lane < ir::kTensorLanes; lane += copy.shape == Shape::Rows4 ? 32 : 1) {
      std::array<uint32_t, 8> words{};
      for (unsigned chunk = 0; chunk < copy.chunks; ++chunk)
        matrix.readChunk(rowOf(lane), chunk, reinterpret_cast<std::byte*>(&words[4 * chunk]));
      for (unsigned column = 0; column < 4U * copy.chunks; ++column)
        std::memcpy(useColumn(request, block, request[0] + atLane(lane) + column, 1, Use::Write),
                    &words[column], 4);
    }
  }
}

}  // namespace lockstep::engine
