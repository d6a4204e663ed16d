#include "virtual_gpu/jit/codegen/window.h"

#include <algorithm>
#include <numeric>

#include "support/bits.h"

namespace lockstep::jit {
namespace {

// Of the bytes in a window, at least one in this many is wanted.
constexpr unsigned kMaxSpread = 8;
constexpr unsigned kVectorBytes = 64;

}  // namespace

Window::Window(const ir::Access& access, const Pattern& addresses, unsigned firstLane,
               unsigned count)
    : access_(access),
      firstLane_(firstLane),
      start_(addresses.offset(firstLane)),
      positions_(count) {
  for (unsigned lane = firstLane; lane < firstLane + count; ++lane)
    start_ = std::min(start_, addresses.offset(lane));
  unsigned pieceBytes = access.elementBytes;
  for (unsigned lane = firstLane; lane < firstLane + count; ++lane)
    pieceBytes = std::gcd(pieceBytes, addresses.offset(lane) - start_);
  piecesPerElement_ = access.elementBytes / pieceBytes;
  access_.elementBytes = pieceBytes;
  access_.count *= piecesPerElement_;
  for (unsigned at = 0; at < count; ++at) {
    positions_[at] = (addresses.offset(firstLane + at) - start_) / pieceBytes;
  }
  usedElements_ = std::ranges::max(positions_) + access_.count;
}

unsigned Window::vectorElements() const {
  if (isOneAddress()) return usedElements_;
  return std::min<unsigned>(std::bit_ceil(usedElements_),
                            alignUp(usedElements_, kVectorBytes / access_.elementBytes));
}

bool Window::isInOrder() const {
  for (int at = 0; at < std::ssize(positions_); ++at) {
    if (positions_[at] != at) return false;
  }
  return access_.count == 1;
}

std::optional<unsigned> Window::cost() const {
  if (usedElements_ > kMaxSpread * access_.count * laneCount() || readBytes() > kMaxWindowBytes) {
    return std::nullopt;
  }
  return divideRoundingUp(readBytes(), kVectorBytes) * (isOneAddress() || isInOrder() ? 1 : 2);
}

bool Window::isOneToOne() const {
  std::vector<int> sorted = positions_;
  std::ranges::sort(sorted);
  const auto overlap = [&](int a, int b) { return b - a < access_.count; };
  return std::ranges::adjacent_find(sorted, overlap) == sorted.end();
}

bool Window::isDense() const {
  return isOneToOne() && vectorElements() == laneCount() * access_.count;
}

Values Window::load(KernelFunction& function, Value* pointer) const {
  llvm::Type* type = function.builder.getIntNTy(8 * access_.elementBytes);
  Values elements;
  if (isOneAddress()) {
    for (unsigned offset = 0; offset < access_.bytes(); offset += access_.elementBytes) {
      elements.push_back(
          function.load(MemoryKind::Device, type, function.offsetBy(pointer, offset)));
    }
    return elements;
  }
  Value* whole = function.load(MemoryKind::Device,
                               llvm::FixedVectorType::get(type, vectorElements()), pointer);
  if (isInOrder()) return {whole};
  auto* resultType = llvm::FixedVectorType::get(
      function.builder.getIntNTy(8 * access_.elementBytes * piecesPerElement_), laneCount());
  for (unsigned first = 0; first < access_.count; first += piecesPerElement_) {
    std::vector<int> picks;
    for (const int position : positions_) {
      for (unsigned piece = 0; piece < piecesPerElement_; ++piece)
        picks.push_back(position + first + piece);
    }
    elements.push_back(function.builder.CreateBitCast(
        function.builder.CreateShuffleVector(whole, picks), resultType));
  }
  return elements;
}

void Window::store(KernelFunction& function, Value* pointer, const Values& elements,
                   Value* mask) const {
  llvm::IRBuilder<>& builder = function.builder;
  // Gaps take their mask bit from a second vector, of zeros.
  std::vector<int> picks(vectorElements(), 0);
  std::vector<int> owners(picks.size(), static_cast<int>(function.lanes));
  for (unsigned element = 0; element < access_.count; ++element) {
    for (unsigned at = 0; at < laneCount(); ++at) {
      picks[positions_[at] + element] = element * function.lanes + firstLane_ + at;
      owners[positions_[at] + element] = firstLane_ + at;
    }
  }
  Value* all = function.join(elements);
  if (isDense() && mask == function.allLanes()) {
    function.store(MemoryKind::Device, builder.CreateShuffleVector(all, picks), pointer);
    return;
  }
  // LLVM fails on a longer mask.
  constexpr size_t kMaxElements = 64;
  Value* lanes = function.toLanes(mask);
  for (size_t first = 0; first < picks.size(); first += kMaxElements) {
    const auto part = [&](llvm::ArrayRef<int> indices) {
      return indices.drop_front(first).take_front(kMaxElements);
    };
    Value* written = builder.CreateShuffleVector(
        lanes, llvm::Constant::getNullValue(lanes->getType()), part(owners));
    Value* values = builder.CreateShuffleVector(all, part(picks));
    Value* place = function.offsetBy(pointer, first * access_.elementBytes);
    function.tag(MemoryKind::Device,
                 builder.CreateMaskedStore(values, place, llvm::Align(1), written));
  }
}

}  // namespace lockstep::jit
