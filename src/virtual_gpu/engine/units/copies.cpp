// Bulk and tensor copies, and their reductions.
#include <algorithm>
#include <cstring>
#include <utility>

#include "support/bits.h"
#include "virtual_gpu/engine/units/tensor_box.h"

namespace lockstep::engine {
namespace {

using Element = ir::TensorMap::Element;
using Use = Request::Use;

constexpr uint32_t kChunk = 16;
constexpr unsigned kBarrierOperand = 4;
constexpr unsigned kBlocksOperand = 5;

void reduce(const Request& request, ir::Access access, const UnitPlace& to, const std::byte* from,
            uint32_t bytes) {
  request.use(to, bytes, Use::Update);
  const bool isGlobal = to.block == nullptr;
  access.space = isGlobal ? ir::Space::Global : ir::Space::Shared;
  const uint64_t base = to.address + (isGlobal ? 0 : (to.block->rank + 1) << ir::kRankShift);
  const unsigned size = access.elementBytes;
  Range range;
  for (uint32_t done = 0; done < bytes;) {
    std::array<uint64_t, 32> addresses{};
    std::array<uint64_t, 32> values{};
    unsigned count = 0;
    for (; count < 32 && done < bytes; ++count, done += size) {
      addresses[count] = base + done;
      std::memcpy(reinterpret_cast<std::byte*>(values.data()) + count * std::max(size, 4U),
                  from + done, size);
    }
    atomic(request.call.memory, {access, lowBits(count), addresses.data(), &range}, values.data(),
           nullptr, nullptr);
  }
}

void move(const Request& request, const UnitPlace& to, const UnitPlace& from, uint32_t bytes) {
  const std::byte* source = request.use(from, bytes, Use::Read);
  std::memmove(request.use(to, bytes, Use::Write), source, bytes);
  if (request.call.observer != nullptr) request.call.observer->copies(from, to, bytes);
}

/// `fill` copies to a place in shared memory, and gives the bytes that the barrier is to count.
template <class Fill>
void fillEachBlock(const Request& request, const UnitPlace& to, Fill fill) {
  const auto copy = request.details<ir::Copy>();
  const UnitPlace named = request.barrier(request[kBarrierOperand]);
  const unsigned ignoredBit = copy.signalsPair ? 1 : 0;
  request.require(
      copy.multicasts || (named.block->rank | ignoredBit) == (to.block->rank | ignoredBit),
      "the mbarrier is in the block of rank {}, but the copy goes to that of rank {}",
      named.block->rank, to.block->rank);
  forEachBit(copy.multicasts ? request[kBlocksOperand] : 1U << to.block->rank, [&](unsigned rank) {
    const unsigned signalled = (rank & ~ignoredBit) | (named.block->rank & ignoredBit);
    const UnitPlace barrier{named.memory, &request.blockOfRank(signalled), named.address};
    request.start(&barrier);
    const uint32_t bytes = fill(UnitPlace{to.memory, &request.blockOfRank(rank), to.address});
    signalLate(request, barrier, 0, bytes);
  });
}

ir::Access reductionOf(const Request& request, const ir::TensorMap& map) {
  using enum ir::Number;
  constexpr std::array kNumbers{U32, U32, U32, S32, U64, S64, F16, F32, F32, F64, BF16, F32, F32};
  ir::Access access = request.call.access;
  access.elementBytes = map.elementBits() / 8;
  access.number = kNumbers[static_cast<size_t>(map.element)];
  const bool adds = access.atomic == ir::AtomicKind::Add;
  const bool compares =
      access.atomic == ir::AtomicKind::Min || access.atomic == ir::AtomicKind::Max;
  request.require(
      map.isFloat() ? adds || (compares && access.elementBytes == 2) : access.elementBytes >= 4,
      "the tensor's element type does not allow this reduction");
  if (adds && (map.element == Element::F32Flushing || map.element == Element::TF32Flushing))
    access.atomic = ir::AtomicKind::AddFlushing;
  return access;
}

/// Moves the rows of a box, in pieces that the swizzle keeps together.
class TensorMove {
 public:
  explicit TensorMove(const Request& request)
      : request_(request),
        box_(request),
        map_(box_.map),
        flips_(map_.swizzle == 3 && map_.atomicity == ir::TensorMap::Atomicity::Bytes32Flipping),
        piece_(flips_ ? kChunk / 2 : kChunk),
        globalPiece_(piece_ * map_.elementBits() / map_.sharedBits()),
        rowBytes_(box_.length * map_.sharedBits() / 8),
        begin_(box_.firstInside * map_.elementBits() / 8),
        end_(box_.endInside * map_.elementBits() / 8) {
    for (uint32_t at = 0; map_.fillsWithNan != 0 && at < kChunk; ++at)
      fill_[at] = std::byte(ir::TensorMap::kFillNan >> at % 2 * 8 & 0xff);
  }

  uint32_t load(const UnitPlace& to) const {
    const bool rounds = map_.element == Element::TF32 || map_.element == Element::TF32Flushing;
    if (request_.call.observer == nullptr && !rounds && globalPiece_ == kChunk &&
        end_ - begin_ == rowBytes_)
      return loadWholeRows(to);
    return forEachPiece(to, Use::Read, Use::Write,
                        [&](std::byte* shared, const std::byte* global, uint32_t bytes) {
                          if (bytes == kChunk) [[likely]] {
                            std::memcpy(shared, global, kChunk);
                          } else {
                            std::copy_n(fill_.data(), piece_, shared);
                            std::copy_n(global, bytes, shared);
                          }
                          if (rounds) roundToTf32(shared, bytes);
                        });
  }

  void store(const UnitPlace& from) const {
    forEachPiece(from, Use::Write, Use::Read,
                 [&](const std::byte* shared, std::byte* global, uint32_t bytes) {
                   if (map_.element != Element::PaddedSixBits)
                     return void(std::copy_n(shared, bytes, global));
                   unsigned __int128 packed = 0;
                   for (unsigned at = kChunk; at-- > 0;)
                     packed = packed << 6 | (std::to_integer<unsigned>(shared[at]) & 63);
                   std::copy_n(reinterpret_cast<const std::byte*>(&packed), bytes, global);
                 });
  }

  void reduceFrom(const UnitPlace& from) const {
    const ir::Access access = reductionOf(request_, map_);
    std::vector<std::byte> row(rowBytes_);
    uint32_t offset = from.address;
    box_.forEachRow([&](std::optional<uint64_t> address) {
      for (uint32_t at = 0; address && at < end_; at += piece_)
        std::memcpy(&row[at], request_.use(placeOf(from, offset + at), piece_, Use::Read), piece_);
      if (address && end_ != 0) reduce(request_, access, startOf(*address), row.data(), end_);
      offset += box_.pitch;
    });
  }

 private:
  uint32_t loadWholeRows(const UnitPlace& to) const {
    constexpr unsigned kRowsAhead = 12;
    uint32_t offset = to.address;
    box_.forEachRow([&](std::optional<uint64_t> address) {
      // Copies, since the compiler must take any store of bytes to change the members.
      const Swizzle swizzle = box_.swizzle;
      const uint32_t start = std::exchange(offset, offset + box_.pitch);
      const uint32_t bytes = rowBytes_;
      const uint32_t step = address ? kChunk : 0;
      const uint64_t ahead = kRowsAhead * map_.strides[0];
      std::byte* shared = request_.bytesAt({to.memory, to.block, start}, box_.pitch, true) - start;
      const std::byte* global =
          address ? request_.bytesAt(startOf(*address), bytes, false) : fill_.data();
      for (uint32_t at = 0; at < bytes; at += kChunk, global += step) {
        if (at % 64 == 0) __builtin_prefetch(global + ahead);
        std::memcpy(shared + swizzle(start + at), global, kChunk);
      }
    });
    return (offset - to.address) / box_.pitch * rowBytes_;
  }

  static void roundToTf32(std::byte* place, uint32_t bytes) {
    for (uint32_t at = 0; at < bytes; at += 4) {
      uint32_t bits = 0;
      std::memcpy(&bits, place + at, 4);
      if ((bits & 0x7f800000) != 0x7f800000) bits = (bits + 0xfff + (bits >> 13 & 1)) & ~0x1fffU;
      std::memcpy(place + at, &bits, 4);
    }
  }

  UnitPlace startOf(uint64_t row) const {
    return {UnitPlace::Memory::Global, nullptr, row + box_.first * map_.elementBits() / 8 + begin_};
  }

  UnitPlace placeOf(const UnitPlace& start, uint32_t offset) const {
    return {start.memory, start.block, box_.swizzle(offset) ^ (flips_ ? offset >> 4 & 8 : 0)};
  }

  /// `visit` gets each piece in both memories, and how many of its bytes are in the tensor. Gives
  /// the bytes of the box as the tensor has them.
  template <class Visit>
  uint32_t forEachPiece(const UnitPlace& shared, Use ofGlobal, Use ofShared, Visit visit) const {
    UnitObserver* observer = request_.call.observer;
    const uint32_t sharedBytes = request_.launch().sharedBytes;
    std::byte* memory = request_.bytesAt(shared, 0, true) - shared.address;
    uint32_t offset = shared.address;
    box_.forEachRow([&](std::optional<uint64_t> address) {
      const uint32_t end = address && end_ != begin_ ? end_ : 0;
      const UnitPlace row = startOf(address.value_or(0));
      std::byte* global = end != 0 ? request_.use(row, end - begin_, ofGlobal) : nullptr;
      for (uint32_t at = 0, inTensor = 0; at < rowBytes_; at += piece_, inTensor += globalPiece_) {
        const uint32_t bytes =
            inTensor < begin_ || inTensor >= end ? 0 : std::min(globalPiece_, end - inTensor);
        if (bytes == 0 && ofShared == Use::Read) continue;
        const UnitPlace place = placeOf(shared, offset + at);
        if (observer != nullptr || place.address + piece_ > sharedBytes)
          request_.use(place, piece_, ofShared);
        visit(memory + place.address, bytes != 0 ? global + (inTensor - begin_) : nullptr, bytes);
        if (observer == nullptr || bytes == 0) continue;
        const UnitPlace other = row + (inTensor - begin_);
        ofShared == Use::Write ? observer->copies(other, place, bytes)
                               : observer->copies(place, other, bytes);
      }
      offset += box_.pitch;
    });
    return (offset - shared.address) / box_.pitch * box_.length * map_.elementBits() / 8;
  }

  const Request& request_;
  TensorBox box_;
  const ir::TensorMap& map_;
  bool flips_;
  uint32_t piece_;
  uint32_t globalPiece_;
  uint32_t rowBytes_;
  // The bytes of a row of the box that are in the tensor.
  uint32_t begin_;
  uint32_t end_;
  std::array<std::byte, kChunk> fill_{};  ///< For what lies outside.
};

}  // namespace

void copyInBulk(const Request& request) {
  const auto copy = request.details<ir::Copy>();
  const auto placeOf = [&](unsigned operand, bool isGlobal, const char* what) {
    return isGlobal ? request.global(request.wide(operand), kChunk, what)
                    : request.shared(request[operand], kChunk, what);
  };
  const UnitPlace to = placeOf(0, copy.toGlobal, "the destination");
  const UnitPlace from = placeOf(2, copy.fromGlobal, "the source");
  const uint32_t bytes = request[6];
  const uint32_t mask = request[7];
  if (bytes % kChunk != 0)
    request.fail(FaultKind::MisalignedAddress,
                 "the size of a bulk copy must be a multiple of 16 bytes, not {}", bytes);
  const auto fill = [&](const UnitPlace& place) {
    if (bytes == 0) return bytes;
    if (copy.reduces) {
      reduce(request, request.call.access, place, request.use(from, bytes, Use::Read), bytes);
    } else if (mask == lowBits(kChunk)) {
      move(request, place, from, bytes);
    } else {
      for (uint32_t chunk = 0; chunk < bytes; chunk += kChunk)
        forEachBit(mask, [&](unsigned byte) {
          move(request, place + (chunk + byte), from + (chunk + byte), 1);
        });
    }
    return bytes;
  };
  if (!copy.toGlobal) return fillEachBlock(request, to, fill);
  request.start();
  fill(to);
}

void copyTensor(const Request& request) {
  const auto copy = request.details<ir::Copy>();
  const UnitPlace shared = request.shared(request[0], 128, "the box");
  request.start();
  const TensorMove tensor(request);
  if (copy.toGlobal) return copy.reduces ? tensor.reduceFrom(shared) : tensor.store(shared);
  fillEachBlock(request, shared, [&](const UnitPlace& to) { return tensor.load(to); });
}

void clearShared(const Request& request) {
  const uint32_t bytes = request[1];
  if (bytes % 8 != 0)
    request.fail(FaultKind::MisalignedAddress, "the size must be a multiple of 8 bytes, not {}",
                 bytes);
  request.start();
  std::fill_n(request.use(request.shared(request[0], 8, "the destination"), bytes, Use::Write),
              bytes, std::byte{0});
}

}  // namespace lockstep::engine
