// tcgen05.mma, sixteen lanes of tensor memory at a time.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "ir/evaluate.h"
#include "support/bits.h"
#include "virtual_gpu/engine/matrix/products.h"
#include "virtual_gpu/engine/units/shared_matrix.h"
#include "virtual_gpu/engine/units/tensor_memory.h"

namespace lockstep::engine {
namespace {

using ir::Element;
using Kind = ir::ColumnProduct::Kind;
using Use = Request::Use;
using enum ir::ColumnProduct::Operand;
using Words = std::array<uint32_t, kLaneGroup>;

constexpr unsigned kMostColumns = 256;

class Multiplication {
 public:
  explicit Multiplication(const Request& request)
      : request_(request),
        how_(request.details<ir::ColumnProduct>()),
        instruction_(request[kInstruction]) {
    readShape();
    readTypes();
  }

  void run() {
    request_.start();
    if (request_.call.observer != nullptr)
      request_.call.observer->multiplies(uint64_t{2} * rows_ * how_.blocks * columns_ * product_.k);
    readB();
    // Too few rows for all lanes either leave half of them idle, or share out the columns.
    const bool idlesHalf =
        rows_ == 64 && !how_.isWeightStationary && (how_.blocks == 1 || how_.isSparse);
    product_.n = idlesHalf ? columns_ : columns_ * rows_ / ir::kTensorLanes;
    for (unsigned index = 0; index < how_.blocks; ++index) {
      BlockState& block = blockInGroup(request_, how_.blocks, index);
      for (unsigned lane = 0; lane < ir::kTensorLanes; lane += idlesHalf ? 32 : kLaneGroup) {
        const Part part{block, lane, idlesHalf ? lane / 2 : lane % rows_,
                        idlesHalf ? 0 : lane / rows_ * product_.n};
        const unsigned position = index * ir::kTensorLanes + lane + (request_[kSums] >> 16) % 32;
        multiplyPart(part, request_[kSkippedLanes + position / 32] >> position % 32 & 0xffff);
      }
    }
  }

 private:
  /// Sixteen rows.
  struct Part {
    BlockState& block;
    unsigned lane;  ///< From that of the operands' addresses.
    unsigned row;
    unsigned firstColumn;
  };

  uint32_t field(unsigned start, unsigned width) const {
    return instruction_ >> start & lowBits(width);
  }
  bool isScaled() const { return how_.kind >= Kind::ScaledBytes; }
  unsigned chunksOfB() const { return how_.isSparse ? 4 : 2; }

  void readShape() {
    const unsigned m = isScaled() ? field(27, 2) * 128 : field(24, 5) * 16;
    rows_ = m / how_.blocks;
    columns_ = field(17, 6) * 8;
    const bool hasRows = rows_ == 128 || rows_ == 64 || (rows_ == 32 && how_.isWeightStationary);
    const unsigned step = how_.isWeightStationary ? 64 : 8 * how_.blocks;
    request_.require(
        hasRows && columns_ - 1 < kMostColumns && columns_ % step == 0,
        "the instruction descriptor {:#x} has the shape {} by {}, which this product cannot have",
        instruction_, m, columns_);
    request_.require((field(2, 1) != 0) == how_.isSparse,
                     "only one of the instruction and its descriptor {:#x} is sparse",
                     instruction_);
    request_.require(how_.kind != Kind::ScaledNibbles || field(31, 1) == 0,
                     "the virtual GPU does not support a K of 96");
  }

  /// Sets the width that it has in shared memory, if it is padded there.
  Element elementOf(unsigned code, unsigned& paddedBits) const {
    using enum Element;
    if (how_.kind == Kind::Halves && code < 2) return code == 0 ? F16 : BF16;
    if (how_.kind == Kind::Tf32 && code == 2) return TF32;
    if (how_.kind == Kind::Integers && code < 2) return code == 0 ? U8 : S8;
    if (how_.kind == Kind::ScaledNibbles && code == 1) return E2M1;
    request_.require(
        (how_.kind == Kind::Bytes || how_.kind == Kind::ScaledBytes) && code != 2 && code < 6,
        "the instruction descriptor {:#x} has a type that this kind of product does not take",
        instruction_);
    paddedBits = code < 2 ? 8 : code < 5 ? 6 : 4;
    return std::array{E4M3, E5M2, E4M3, E2M3, E3M2, E2M3}[code];
  }

  void readTypes() {
    product_ = {.m = kLaneGroup,
                .summation = ir::Summation::Hopper,
                .scales = how_.scales,
                .isSparse = how_.isSparse};
    product_.a = elementOf(field(7, 3), ofA_.paddedBits);
    product_.b = elementOf(field(10, 3), ofB_.paddedBits);
    product_.k = chunksOfB() * 8 * kChunkBytes / bitWidth(product_.a);
    product_.sumsHalves =
        (how_.kind == Kind::Halves || how_.kind == Kind::Bytes) && field(4, 2) == 0;
    product_.saturates = field(3, 1) != 0;
    product_.negates = field(13, 1) != field(14, 1);
    product_.hasE4m3Scales = isScaled() && field(23, 1) == 0;
    ofA_.bytes = ofB_.bytes = std::max(bitWidth(product_.a) / 8, 1U);
    ofA_.isTransposed = field(15, 1) != 0;
    ofB_.isTransposed = field(16, 1) != 0;
  }

  /// Each block of a pair has half of it.
  void readB() {
    const uint64_t zeros = request_.wide(kZeroColumns);
    const unsigned share = columns_ / how_.blocks;
    for (unsigned index = 0; index < how_.blocks; ++index) {
      const SharedMatrix matrix(request_, blockInGroup(request_, how_.blocks, index),
                                request_.wide(kB), SharedMatrix::Dialect::Blackwell, ofB_);
      for (unsigned line = 0; line < share; line += 8)
        matrix.readTiles(line + (zeros >> 56 & 63), chunksOfB(), tileOfB(index * share + line),
                         kTileBytes);
    }
    if ((zeros >> 39 & 1) != 0) zeroColumns(zeros);
  }

  std::byte* tileOfB(unsigned column) { return &b_[column / 8 * chunksOfB() * kTileBytes]; }

  /// Runs of zeroed and of used columns take turns, in each group of lanes from its own start.
  void zeroColumns(uint64_t descriptor) {
    const unsigned zeroed = (descriptor >> 40 & 0xff) + 1;
    const unsigned used = (descriptor >> 48 & 0xff) + 1;
    const unsigned perMask = columns_ * rows_ / ir::kTensorLanes;
    for (unsigned column = 0; column < columns_; ++column) {
      const unsigned mask = column / perMask;
      const unsigned start =
          (descriptor >> 8 * mask & 0xff) + ((descriptor >> (32 + mask) & 1) != 0 ? 0 : zeroed);
      if ((start + column % perMask) % (zeroed + used) >= zeroed) continue;
      for (unsigned chunk = 0; chunk < chunksOfB(); ++chunk)
        std::memset(tileOfB(column) + chunk * kTileBytes + column % 8 * kChunkBytes, 0,
                    kChunkBytes);
    }
  }

  Words readColumn(const Part& part, uint32_t address) const {
    Words words;
    std::memcpy(words.data(), useColumn(request_, part.block, address, kLaneGroup, Use::Read),
                sizeof words);
    return words;
  }

  std::array<UnitRow, 4> readA(const Part& part) const {
    std::array<UnitRow, 4> tiles;
    if (!how_.hasAInColumns) {
      const SharedMatrix matrix(request_, part.block, request_.wide(kA),
                                SharedMatrix::Dialect::Blackwell, ofA_);
      for (unsigned half = 0; half < 2; ++half)
        matrix.readTiles(part.row + 8 * half, 2, reinterpret_cast<std::byte*>(&tiles[half]),
                         2 * kTileBytes);
      return tiles;
    }
    const uint32_t kept = ofA_.paddedBits == 4 ? 0x3c3c3c3c : ~0U;
    for (unsigned column = 0; column < 8; ++column) {
      const Words words = readColumn(part, request_[kA] + atLane(part.lane) + column);
      for (unsigned row = 0; row < kLaneGroup; ++row)
        tiles[column / 4 * 2 + row / 8][row % 8 * 4 + column % 4] = words[row] & kept;
    }
    return tiles;
  }

  std::array<Words, 2> readMetadata(const Part& part) const {
    const uint32_t address = request_[kMetadata] + atLane(part.lane);
    if (bitWidth(product_.a) < 16)
      return {readColumn(part, address), readColumn(part, address + 1)};
    // Rows that are eight apart share two lanes, with half a row in each.
    const Words words = readColumn(part, address + field(0, 2));
    std::array<Words, 2> rows{};
    for (unsigned row = 0; row < kLaneGroup; ++row)
      rows[0][row] = (words[row % 8] >> row / 8 * 16 & 0xffff) | words[row % 8 + 8] >> row / 8 * 16
                                                                                           << 16;
    return rows;
  }

  /// Every 32 lanes have a copy of all the scales, with 32 lines in a column.
  Words readScales(const Part& part, uint32_t address, unsigned line, unsigned firstByte) const {
    // Libraries leave the byte's number in the top bits of the address too.
    Words words = readColumn(
        part, (address & lowBits(30)) + atLane(part.lane / 32 * 32 + line % 32) + line / 32);
    for (uint32_t& word : words) word >>= 8 * firstByte;
    return words;
  }

  void multiplyPart(const Part& part, uint32_t skippedLanes) {
    const std::array<UnitRow, 4> a = readA(part);
    std::array<Words, 2> metadata;
    if (how_.isSparse) metadata = readMetadata(part);
    Words scalesOfA;
    std::array<Words, kMostColumns / kLaneGroup> scalesOfB;
    if (isScaled()) {
      scalesOfA = readScales(part, request_[kScalesOfA], part.row, field(29, 2));
      for (unsigned line = 0; line < product_.n; line += kLaneGroup)
        scalesOfB[line / kLaneGroup] = readScales(part, request_[kScalesOfB], line, field(4, 2));
    }

    // A column's lanes are worked on in a copy, since whole columns lie too far apart for the
    // cache.
    const bool adds = request_[kAdds] != 0;
    std::byte* home = nullptr;
    for (unsigned column = product_.n; column-- > 0;) {
      home = useColumn(request_, part.block, request_[kSums] + atLane(part.lane) + column,
                       kLaneGroup, adds ? Use::Accumulate : Use::Write);
      std::memcpy(&sums_[column], home, sizeof(Words));
      if (!adds) sums_[column] = {};
    }
    if (adds && (product_.sumsHalves || how_.addendShift != 0)) prepareAddends();
    const auto bytesOf = [](const auto& data) {
      return reinterpret_cast<const std::byte*>(data.data());
    };
    multiply(product_, *request_.call.memory.program,
             {bytesOf(a), tileOfB(part.firstColumn), reinterpret_cast<std::byte*>(sums_.data()),
              bytesOf(metadata), bytesOf(scalesOfA), bytesOf(scalesOfB), true});
    if (product_.sumsHalves)
      forEachSum([&](uint32_t& sum) { sum = convert(sum, ir::Number::F32, ir::Number::F16); });
    for (unsigned column = 0; column < product_.n; ++column, home += TensorMemory::kColumnBytes) {
      forEachBit(skippedLanes,
                 [&](unsigned lane) { std::memcpy(&sums_[column][lane], home + 4 * lane, 4); });
      std::memcpy(home, &sums_[column], sizeof(Words));
    }
  }

  void prepareAddends() {
    forEachSum([&](uint32_t& sum) {
      if (product_.sumsHalves) sum = convert(sum & 0xffff, ir::Number::F16, ir::Number::F32);
      sum = std::bit_cast<uint32_t>(std::ldexp(std::bit_cast<float>(sum), -how_.addendShift));
    });
  }

  template <class Visit>
  void forEachSum(Visit visit) {
    for (Words& column : std::span(sums_).first(product_.n)) std::ranges::for_each(column, visit);
  }

  uint32_t convert(uint32_t bits, ir::Number from, ir::Number to) const {
    return ir::evaluate({.opcode = ir::Opcode::Convert, .from = from, .to = to},
                        request_.call.memory.program->nans, bits);
  }

  const Request& request_;
  const ir::ColumnProduct how_;
  const uint32_t instruction_;
  unsigned rows_ = 0;  ///< In each block.
  unsigned columns_ = 0;
  ir::MatrixProduct product_;
  SharedMatrix::Elements ofA_;
  SharedMatrix::Elements ofB_;
  alignas(64) std::array<std::byte, kMostColumns * 4 * kChunkBytes> b_;
  alignas(64) std::array<Words, kMostColumns> sums_;
};

}  // namespace

void multiplyInColumns(const Request& request) { Multiplication(request).run(); }

}  // namespace lockstep::engine
