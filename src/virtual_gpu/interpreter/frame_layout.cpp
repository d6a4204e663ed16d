#include "virtual_gpu/interpreter/frame_layout.h"

#include <utility>

namespace lockstep::interpreter {
namespace {

constexpr uint32_t kWord = 8;
constexpr uint32_t kLine = alignof(Frame);

}  // namespace

uint32_t FrameLayout::bytesOf(ir::Type type, ir::Shape shape) const {
  const bool isRow = shape == ir::Shape::PerLane && type != ir::Type::B1;
  return isRow ? code_.program->lanes / kHalf * halfBytes(type) : kWord;
}

Slot FrameLayout::reserve(ir::Type type, ir::Shape shape) {
  const auto grow = [&](uint32_t bytes) {
    return std::exchange(code_.frameBytes, code_.frameBytes + bytes);
  };
  const uint32_t bytes = bytesOf(type, shape);
  if (bytes != kWord) return {grow(bytes), type, shape};
  if (nextWord_ % kLine == 0) nextWord_ = grow(kLine);
  return {std::exchange(nextWord_, nextWord_ + kWord), type, shape};
}

Slot FrameLayout::borrow(ir::Type type, ir::Shape shape) {
  std::vector<uint32_t>& free = freeBySize_[bytesOf(type, shape)];
  if (free.empty()) return reserve(type, shape);
  const Slot slot{free.back(), type, shape};
  free.pop_back();
  return slot;
}

void FrameLayout::giveBack(Slot slot) {
  freeBySize_[bytesOf(slot.type, slot.shape)].push_back(slot.offset);
}

Slot FrameLayout::invariant(ir::Opcode opcode, uint64_t immediate, ir::Type type, ir::Shape shape) {
  const uint64_t axis = immediate - static_cast<uint64_t>(ir::Special::BlockX);
  if (opcode == ir::Opcode::Special && axis < 4) {
    return {static_cast<uint32_t>(offsetof(Frame, blockPosition) + 4 * axis)};
  }
  const auto [entry, isNew] = invariants_.try_emplace({opcode, immediate, type, shape});
  if (isNew) {
    entry->second = reserve(type, shape);
    code_.invariants.push_back({opcode, immediate, entry->second});
  }
  return entry->second;
}

Slot FrameLayout::transfer(size_t index, ir::Type type) {
  const auto [entry, isNew] = transfers_.try_emplace({index, type});
  if (isNew) entry->second = reserve(type, ir::Shape::PerLane);
  return entry->second;
}

}  // namespace lockstep::interpreter
