#include "virtual_gpu/device/memory/transfer.h"

#include <algorithm>
#include <cstring>
#include <functional>

namespace lockstep::device {
namespace {

/// Two workers that touch one fresh huge page would both clear it.
constexpr uint64_t kBytesPerTurn = 2 * AddressSpace::kHugePageBytes;

/// A run of bytes within one row.
struct Piece {
  uint64_t row = 0;  ///< Counted through all slices.
  uint64_t offset = 0;
  uint64_t size = 0;
};

uint64_t addressOf(const Piece& piece, const Strided& place, const Extent& extent) {
  return place.address + piece.row / extent.rows * place.slicePitch +
         piece.row % extent.rows * place.rowPitch + piece.offset;
}

class Transfer final : public Command {
 public:
  Transfer(Context& context, engine::WorkKind kind, const Extent& extent,
           std::function<void(const Piece&)> move)
      : context_(context),
        kind_(kind),
        rowBytes_(extent.rowBytes),
        totalBytes_(extent.rowBytes * extent.rows * extent.slices),
        move_(std::move(move)) {}

  bool offersWork() const override { return !started_ || handedOut_ < totalBytes_; }

  engine::WorkFacts facts() const override { return {kind_}; }

  bool takeTurn(Turn& turn) override {
    started_ = true;
    const uint64_t begin = handedOut_;
    const uint64_t end = handedOut_ = std::min(totalBytes_, begin + kBytesPerTurn);
    if (context_.failure() == Failure::None) turn.unlocked([&] { moveBytes(begin, end); });
    moved_ += end - begin;
    return moved_ == totalBytes_;
  }

 private:
  void moveBytes(uint64_t position, uint64_t end) const {
    while (position < end) {
      const uint64_t offset = position % rowBytes_;
      const uint64_t size = std::min(rowBytes_ - offset, end - position);
      move_({position / rowBytes_, offset, size});
      position += size;
    }
  }

  Context& context_;
  engine::WorkKind kind_;
  uint64_t rowBytes_;
  uint64_t totalBytes_;
  std::function<void(const Piece&)> move_;
  bool started_ = false;
  uint64_t handedOut_ = 0;
  uint64_t moved_ = 0;
};

/// Gives each of a transfer's addresses on one side its byte.
engine::Range sideOf(Context& context, const Strided& place) {
  return {.distance = place.address -
                      device::addressOf(context.device().memory().storageOf(place.address))};
}

std::unique_ptr<Command> makeCopyKeeping(Context& context, const Copy& copy,
                                         std::shared_ptr<const void> source) {
  return std::make_unique<Transfer>(
      context, engine::WorkKind::Copy, copy.extent,
      [copy, source = std::move(source), target = sideOf(context, copy.to),
       origin = sideOf(context, copy.from),
       observer = context.device().observer()](const Piece& piece) {
        const uint64_t to = addressOf(piece, copy.to, copy.extent);
        const uint64_t from = addressOf(piece, copy.from, copy.extent);
        if (observer != nullptr) {
          observer->accessing(from, piece.size, /*writes=*/false);
          observer->accessing(to, piece.size, /*writes=*/true);
        }
        std::memmove(target.storageOf(to), origin.storageOf(from), piece.size);
        if (observer != nullptr) observer->written(to, piece.size, from);
      });
}

void fillBytes(const Fill& fill, std::byte* to, uint64_t size) {
  if (fill.elementBytes == 1) {
    std::memset(to, static_cast<uint8_t>(fill.value), size);
  } else if (fill.elementBytes == 2) {
    std::fill_n(reinterpret_cast<uint16_t*>(to), size / 2, static_cast<uint16_t>(fill.value));
  } else {
    std::fill_n(reinterpret_cast<uint32_t*>(to), size / 4, fill.value);
  }
}

}  // namespace

std::optional<uint64_t> spanOf(const Strided& place, const Extent& extent) {
  if (extent.empty()) return 0;
  uint64_t rows = 0;
  uint64_t slices = 0;
  uint64_t span = 0;
  const bool overflows = __builtin_mul_overflow(extent.rows - 1, place.rowPitch, &rows) ||
                         __builtin_mul_overflow(extent.slices - 1, place.slicePitch, &slices) ||
                         __builtin_add_overflow(rows, slices, &span) ||
                         __builtin_add_overflow(span, extent.rowBytes, &span);
  if (overflows || span > ~place.address) return std::nullopt;
  return span;
}

std::unique_ptr<Command> makeCopy(Context& context, const Copy& copy) {
  return makeCopyKeeping(context, copy, nullptr);
}

std::unique_ptr<Command> makeStagedCopy(Context& context, const Copy& copy) {
  const std::byte* source = hostPointer(copy.from.address);
  const auto staged = std::make_shared<std::vector<std::byte>>(
      source, source + spanOf(copy.from, copy.extent).value());
  Copy fromStage = copy;
  fromStage.from.address = device::addressOf(staged->data());
  return makeCopyKeeping(context, fromStage, staged);
}

std::unique_ptr<Command> makeFill(Context& context, const Fill& fill) {
  return std::make_unique<Transfer>(context, engine::WorkKind::Fill, fill.extent,
                                    [fill, target = sideOf(context, fill.to),
                                     observer = context.device().observer()](const Piece& piece) {
                                      const uint64_t to = addressOf(piece, fill.to, fill.extent);
                                      if (observer != nullptr)
                                        observer->accessing(to, piece.size, /*writes=*/true);
                                      fillBytes(fill, target.storageOf(to), piece.size);
                                      if (observer != nullptr) observer->written(to, piece.size, 0);
                                    });
}

}  // namespace lockstep::device
