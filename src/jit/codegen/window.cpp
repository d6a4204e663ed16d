#include "jit/codegen/window.h"

#include <llvm/Analysis/VectorUtils.h>

#include <cstdlib>

namespace lockstep::jit {
namespace {

// Of the bytes in a window, at least one in this many is wanted.
constexpr int64_t kMaxSpread = 4;

}  // namespace

bool Window::isWorthwhile() const {
  if (stride_ == 0) return true;
  if (stride_ < -int64_t{kMaxWindowBytes} || stride_ > kMaxWindowBytes) return false;
  const int64_t step = std::abs(stride_);
  return step >= access_.bytes() && step <= kMaxSpread * access_.bytes() &&
         step % access_.elementBytes == 0 && step % access_.alignment == 0 &&
         bytes() <= kMaxWindowBytes;
}

unsigned Window::bytes() const { return stride_ == 0 ? access_.bytes() : std::abs(stride_) * run_; }

int Window::position(unsigned lane, unsigned element) const {
  return (stride_ * lane - start()) / access_.elementBytes + element;
}

Values Window::load(KernelFunction& function, Value* pointer) const {
  llvm::Type* type = function.builder.getIntNTy(8 * access_.elementBytes);
  Values elements;
  if (stride_ == 0) {
    for (unsigned offset = 0; offset < access_.bytes(); offset += access_.elementBytes) {
      elements.push_back(
          function.load(MemoryKind::Device, type, function.offsetBy(pointer, offset)));
    }
    return elements;
  }
  Value* whole =
      function.load(MemoryKind::Device,
                    llvm::FixedVectorType::get(type, bytes() / access_.elementBytes), pointer);
  if (stride_ == access_.elementBytes) return {whole};
  for (unsigned element = 0; element < access_.count; ++element) {
    llvm::SmallVector<int, kMaxLanes> picks;
    for (unsigned lane = 0; lane < run_; ++lane) picks.push_back(position(lane, element));
    elements.push_back(function.builder.CreateShuffleVector(whole, picks));
  }
  return elements;
}

void Window::store(KernelFunction& function, Value* pointer, const Values& elements, Value* mask,
                   unsigned firstLane) const {
  llvm::IRBuilder<>& builder = function.builder;
  const unsigned size = bytes() / access_.elementBytes;
  std::vector<int> picks(size, 0);
  // Gaps take their mask bit from a second vector, of zeros.
  std::vector<int> owners(size, static_cast<int>(function.lanes));
  for (unsigned element = 0; element < access_.count; ++element) {
    for (unsigned lane = 0; lane < run_; ++lane) {
      picks[position(lane, element)] = element * function.lanes + firstLane + lane;
      owners[position(lane, element)] = firstLane + lane;
    }
  }
  Value* all = elements.size() == 1 ? elements[0] : llvm::concatenateVectors(builder, elements);
  Value* whole = builder.CreateShuffleVector(all, picks);
  Value* lanes = function.toLanes(mask);
  Value* written =
      builder.CreateShuffleVector(lanes, llvm::Constant::getNullValue(lanes->getType()), owners);
  auto* known = llvm::dyn_cast<llvm::Constant>(mask);
  if (isDense() && known != nullptr && known->isAllOnesValue()) {
    function.store(MemoryKind::Device, whole, pointer);
  } else {
    function.tag(MemoryKind::Device,
                 builder.CreateMaskedStore(whole, pointer, llvm::Align(1), written));
  }
}

}  // namespace lockstep::jit
