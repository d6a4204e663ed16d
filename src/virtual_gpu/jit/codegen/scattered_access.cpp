#include <llvm/Analysis/VectorUtils.h>

#include "virtual_gpu/jit/codegen/memory.h"

namespace lockstep::jit {

using ir::Space;

namespace {

enum LaneWay : uint8_t { kInOrder, kScattered, kOutOfLine };

}  // namespace

/// A scalar access for each lane beats the gather instruction of most processors.
Values AccessEmitter::accessByLane() {
  if (laneCheck_->way == nullptr) checkLanes(laneCheck_->windows = windowsIfInOrder());
  const auto is = [&](LaneWay way) {
    return builder_.CreateICmpEQ(laneCheck_->way, builder_.getInt8(way));
  };
  const auto inOrder = [&] {
    Values pointers = laneCheck_->rowPointers;
    for (Value*& pointer : pointers)
      pointer = function_.offsetBy(pointer, plan_.offset - laneCheck_->start);
    return accessRows(laneCheck_->windows, pointers);
  };
  const auto scattered = [&] {
    if (isLoad()) return loadEachLane();
    storeEachLane();
    return Values{};
  };
  const auto otherwise = [&] {
    return function_.choose(builder_.CreateNot(is(kOutOfLine)), scattered,
                            [&] { return accessOutOfLine(); });
  };
  if (laneCheck_->rowPointers.empty()) return otherwise();
  return function_.choose(is(kInOrder), inOrder, otherwise, /*otherIsRare=*/false);
}

/// Addresses with no known pattern often turn out to be consecutive within each row of the block,
/// which is cheap to test. Empty if that is of no use.
std::vector<Window> AccessEmitter::windowsIfInOrder() const {
  const unsigned lanes = function_.lanes;
  const Dim3 block = function_.graph.specialisation.block;
  const bool hasRows =
      lanes % block.x == 0 && block.x * kMaxRuns >= lanes && block.volume() > block.x;
  Pattern inOrder{.run = hasRows ? block.x : lanes};
  for (unsigned lane = 0; lane < lanes; ++lane)
    inOrder.offsets.push_back(lane % inOrder.run * access_.bytes());
  std::vector<Window> windows;
  for (unsigned lane = 0; lane < lanes; lane += inOrder.run)
    windows.emplace_back(access_, inOrder, lane, inOrder.run);
  const bool helps = pattern_.isVarying() && access_.space != Space::Local && windows[0].cost() &&
                     windows[0].isDense() && (isLoad() || canStore(windows[0]));
  if (!helps) windows.clear();
  return windows;
}

void AccessEmitter::checkLanes(const std::vector<Window>& windows) {
  Value* addresses = values_.vector(address_);
  if (laneCheck_->start != 0) {
    addresses = builder_.CreateAdd(
        addresses, llvm::ConstantInt::getSigned(addresses->getType(), laneCheck_->start));
  }
  const auto otherwise = [&] {
    storePointers(addresses);
    return Values{builder_.CreateSelect(areLanesInRange(addresses), builder_.getInt8(kScattered),
                                        builder_.getInt8(kOutOfLine))};
  };
  Value* isOrderly = windows.empty() ? builder_.getFalse() : areInOrder(windows, addresses);
  laneCheck_->way = function_.choose(
      isOrderly, [&] { return Values{builder_.getInt8(kInOrder)}; }, otherwise,
      /*otherIsRare=*/false)[0];
}

/// Also sets LaneCheck::rowPointers.
Value* AccessEmitter::areInOrder(const std::vector<Window>& windows, Value* addresses) {
  const unsigned run = windows[0].laneCount();
  Value* steps = function_.steps(addresses->getType()->getScalarType(), run, access_.bytes());
  Value* claimed = builder_.CreateSub(addresses, function_.join(Values(windows.size(), steps)));
  Value* isOrderly = builder_.getTrue();
  Values starts;
  for (const Window& window : windows) {
    Value* start =
        builder_.CreateFreeze(builder_.CreateExtractElement(claimed, leadingLane(window)));
    Value* isInRange =
        plan_.isKnownSafe
            ? builder_.CreateICmpULT(
                  start, builder_.getInt32(function_.graph.specialisation.staticSharedBytes))
            : isWithin(distanceInRange(start), offsetof(RangeCache, spanLimit));
    isOrderly = builder_.CreateAnd(isInRange, isOrderly);
    laneCheck_->rowPointers.push_back(hostPointer(start));
    starts.push_back(builder_.CreateVectorSplat(run, start));
  }
  Value* strays = function_.toMask(builder_.CreateICmpNE(claimed, function_.join(starts)));
  return builder_.CreateAnd(builder_.CreateIsNull(builder_.CreateAnd(strays, mask_)), isOrderly);
}

/// The window's first active lane, or if it has none, the wave's.
Value* AccessEmitter::leadingLane(const Window& window) {
  if (mask_ == function_.allLanes()) return builder_.getInt32(window.firstLane());
  Value* own = builder_.CreateAnd(mask_, lowBits(window.laneCount()) << window.firstLane());
  Value* lane = builder_.CreateBinaryIntrinsic(
      llvm::Intrinsic::cttz, builder_.CreateSelect(builder_.CreateIsNull(own), mask_, own),
      builder_.getFalse());
  return builder_.CreateAnd(lane, function_.lanes - 1);
}

Values AccessEmitter::accessRows(const std::vector<Window>& windows, const Values& pointers) {
  if (!isLoad()) {
    const Values elements = storedElements();
    for (size_t at = 0; at < windows.size(); ++at)
      windows[at].store(function_, pointers[at], elements, mask_);
    return {};
  }
  std::vector<Values> pieces(access_.count);
  for (size_t at = 0; at < windows.size(); ++at) {
    const Values row = windows[at].load(function_, pointers[at]);
    for (size_t element = 0; element < row.size(); ++element)
      pieces[element].push_back(row[element]);
  }
  Values elements;
  for (const Values& element : pieces) elements.push_back(widen(function_.join(element)));
  return elements;
}

Value* AccessEmitter::areLanesInRange(Value* addresses) {
  if (plan_.isKnownSafe) return builder_.getTrue();
  Value* within = isWithin(distanceInRange(addresses), offsetof(RangeCache, laneLimit));
  return builder_.CreateIsNull(
      builder_.CreateAnd(function_.toMask(builder_.CreateNot(within)), mask_));
}

/// Taking lanes out of a register costs more than reading them back from memory. An inactive lane
/// gets a place that does no harm.
void AccessEmitter::storePointers(Value* addresses) {
  llvm::Type* type = addresses->getType();
  Value* harmless = nullptr;
  if (access_.space == Space::Local) {
    Value* row = builder_.CreateMul(builder_.CreateAnd(addresses, ~3U),
                                    llvm::ConstantInt::get(type, function_.lanes));
    addresses = builder_.CreateOr(builder_.CreateOr(row, builder_.CreateAnd(addresses, 3)),
                                  function_.steps(builder_.getInt32Ty(), function_.lanes, 4));
    harmless = llvm::ConstantInt::getSigned(type, -int64_t{kLocalMarginBytes});
  } else if (access_.space == Space::Shared) {
    harmless = llvm::ConstantInt::getSigned(type, -int64_t{kMaxWindowBytes});
  } else {
    addresses = hostPointer(addresses);
    harmless = function_.splat(function_.inContext(offsetof(Context, results)));
  }
  function_.storeState(builder_.CreateSelect(function_.toLanes(mask_), addresses, harmless),
                       pointerRow());
}

Value* AccessEmitter::pointerRow() {
  return function_.inContext(offsetof(Context, pointers) +
                             laneCheck_->row * sizeof Context::pointers[0]);
}

Value* AccessEmitter::lanePointer(Value* lane) {
  const bool mayIgnoreMask = mask_ == function_.allLanes() || plan_.isKnownSafe;
  if (plan_.isUnrolled && mayIgnoreMask && !pattern_.isVarying() && pattern_.wraps.empty()) {
    const unsigned known = llvm::cast<llvm::ConstantInt>(lane)->getZExtValue();
    return function_.offsetBy(hostPointer(values_.scalar(address_, known & -pattern_.run)),
                              pattern_.offset(known));
  }
  const auto inRow = [&](llvm::Type* type) {
    return function_.loadState(type, builder_.CreateGEP(type, pointerRow(), lane));
  };
  const int64_t offset = plan_.offset - laneCheck_->start;
  if (access_.space != Space::Local && access_.space != Space::Shared)
    return function_.offsetBy(inRow(builder_.getPtrTy()), offset);
  Value* base =
      access_.space == Space::Shared
          ? function_.shared()
          : function_.loadState(builder_.getPtrTy(), function_.inStrand(offsetof(Strand, local)));
  return function_.offsetBy(builder_.CreatePtrAdd(base, inRow(builder_.getInt32Ty())), offset);
}

/// From a vector in which each lane's elements lie side by side.
Values AccessEmitter::separateElements(Value* all) {
  Values elements;
  for (unsigned at = 0; at < access_.count; ++at) {
    elements.push_back(widen(builder_.CreateShuffleVector(
        all, llvm::createStrideMask(at, access_.count, function_.lanes))));
  }
  return elements;
}

/// A vector of the elements of `count` lanes.
Value* AccessEmitter::loadLanes(Value* first, unsigned count) {
  llvm::Type* type = builder_.getIntNTy(8 * access_.elementBytes);
  const auto load = [&](llvm::Type* as, unsigned at) {
    return function_.load(MemoryKind::Device, as,
                          lanePointer(builder_.CreateNUWAdd(first, builder_.getInt64(at))));
  };
  if (access_.count > 1) {
    Values each;
    for (unsigned at = 0; at < count; ++at)
      each.push_back(load(llvm::FixedVectorType::get(type, access_.count), at));
    return llvm::concatenateVectors(builder_, each);
  }
  Value* all = llvm::PoisonValue::get(llvm::FixedVectorType::get(type, count));
  for (unsigned at = 0; at < count; ++at)
    all = builder_.CreateInsertElement(all, load(type, at), at);
  return all;
}

/// A vector that is read back from several stores has to wait for all earlier ones, so a small one
/// is built in registers.
Values AccessEmitter::loadEachLane() {
  const unsigned length = function_.lanes * access_.count;
  llvm::Type* type =
      llvm::FixedVectorType::get(builder_.getIntNTy(8 * access_.elementBytes), length);
  if (plan_.isUnrolled) return separateElements(loadLanes(builder_.getInt64(0), function_.lanes));
  if (access_.bytes() > 8 || !std::has_single_bit(access_.count) ||
      (access_.space == Space::Local && access_.bytes() > 4)) {
    copyEachLane();
    return separateElements(
        function_.loadState(type, function_.inContext(offsetof(Context, rows))));
  }
  const unsigned added = KernelFunction::kLanesPerTrip * access_.count;
  return separateElements(function_.loopOverLanes(type, [&](Value* first, Value* earlier) {
    Value* some =
        builder_.CreateShuffleVector(loadLanes(first, KernelFunction::kLanesPerTrip),
                                     llvm::createSequentialMask(0, added, length - added));
    return builder_.CreateShuffleVector(earlier, some,
                                        llvm::createSequentialMask(added, length, 0));
  }));
}

/// Between memory and Context::rows, where each lane's elements lie side by side.
void AccessEmitter::copyEachLane() {
  const unsigned bytes = access_.bytes();
  const bool isLocal = access_.space == Space::Local;
  const unsigned step = isLocal ? 4 : std::bit_floor(bytes);
  function_.forAllLanes([&](Value* lane) {
    Value* own = builder_.CreateGEP(llvm::ArrayType::get(builder_.getInt8Ty(), bytes),
                                    function_.inContext(offsetof(Context, rows)), lane);
    Value* pointer = lanePointer(lane);
    for (unsigned byte = 0; byte < bytes; byte += step) {
      const unsigned size = std::min(step, bytes - byte);
      llvm::Type* type = builder_.getIntNTy(8 * size);
      if (size > 8) type = llvm::FixedVectorType::get(builder_.getInt8Ty(), size);
      Value* here = function_.offsetBy(own, byte);
      Value* there = function_.offsetBy(pointer, isLocal ? byte * function_.lanes : byte);
      isLoad() ? function_.storeState(function_.load(MemoryKind::Device, type, there), here)
               : function_.store(MemoryKind::Device, function_.loadState(type, here), there);
    }
  });
}

void AccessEmitter::storeEachLane() {
  function_.storeState(
      builder_.CreateShuffleVector(function_.join(storedElements()),
                                   llvm::createInterleaveMask(function_.lanes, access_.count)),
      function_.inContext(offsetof(Context, rows)));
  copyEachLane();
}

}  // namespace lockstep::jit
