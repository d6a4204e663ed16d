

#include <algorithm>

#include "support/bits.h"
#include "virtual_gpu/jit/analysis/addresses.h"
#include "virtual_gpu/jit/codegen/memory.h"

namespace lockstep::jit {

/// Tests all lanes, active or not, which lets a load ignore the mask.
void AccessEmitter::checkSpan() {
  check_->passed = values_.isRegular(pattern_);
  for (Value* address : values_.partsAs(address_, pattern_)) {
    address = builder_.CreateAdd(address,
                                 llvm::ConstantInt::getSigned(address->getType(), check_->start));
    Value* distance = distanceInRange(address);
    check_->passed =
        builder_.CreateAnd(isWithin(distance, offsetof(RangeCache, spanLimit)), check_->passed);
    if (access_.space != ir::Space::Local) check_->pointers.push_back(hostPointer(address));
  }
  mask_ = values_.scalar(node_.operands.back());
  if (llvm::isa<llvm::Constant>(mask_)) return;
  const auto orElse = [&](const std::function<Values()>& test) {
    check_->passed =
        function_.choose(check_->passed, [&] { return Values{builder_.getTrue()}; }, test)[0];
  };
  if (check_->isOneScalarStore) return orElse([&] { return Values{builder_.CreateIsNull(mask_)}; });
  if (check_->members.empty()) return;

  // At the edge of an array only the inactive lanes stray, and shared memory has a margin for them.
  const auto checkLanes = [&] {
    Value* passed = builder_.CreateIsNotNull(mask_);
    Value* addresses = values_.vector(address_);
    for (const int64_t offset : check_->members) {
      Value* moved =
          builder_.CreateAdd(addresses, llvm::ConstantInt::getSigned(addresses->getType(), offset));
      passed = builder_.CreateAnd(passed, areLanesInRange(moved));
    }
    return Values{passed};
  };
  orElse(checkLanes);
}

Values AccessEmitter::windowPointers() {
  Values runs;
  int64_t offset = 0;
  if (check_ != nullptr) {
    runs = check_->pointers;
    offset = plan_.offset - check_->start;
  } else {
    // Adding the constant in 64 bits lets it become part of the instruction.
    const auto [base, constant] = baseAndOffset(function_.graph, address_);
    const bool isAtHand = base == address_ || function_.graph[address_].block == node_.block;
    const bool separates = base != kNone && isAtHand && constant >= 0 &&
                           function_.analysis[base].bounds.max >> 31 == 0;
    runs = values_.partsAs(separates ? base : address_, pattern_);
    for (Value*& run : runs) run = hostPointer(run);
    offset = separates ? constant : 0;
  }
  Values pointers;
  for (const Window& window : plan_.windows) {
    pointers.push_back(
        function_.offsetBy(runs[window.firstLane() / pattern_.run], offset + window.start()));
  }
  return pointers;
}

/// The processor's prefetcher does not follow long strides. This takes the distance to this site's
/// last access.
Value* AccessEmitter::someTripsAhead(Value* pointer) {
  constexpr unsigned kTrips = 8;
  Value* place = function_.inContext(sizeof(Context) + function_.newCache() * sizeof(RangeCache) +
                                     offsetof(RangeCache, lastPointer));
  Value* now = builder_.CreatePtrToInt(pointer, builder_.getInt64Ty());
  Value* step = builder_.CreateSub(now, function_.loadState(now->getType(), place));
  function_.storeState(now, place);
  return builder_.CreatePtrAdd(pointer, builder_.CreateMul(step, builder_.getInt64(kTrips)));
}

/// Later waves and blocks mostly go on where this one is. Barriers and long computations leave gaps
/// between the accesses, which the processor's own prefetcher does not reach across.
void AccessEmitter::prefetchAhead(const Window& window, Value* pointer) {
  constexpr unsigned kDistance = 4096;
  constexpr unsigned kLineBytes = 64;
  const bool isInLoop = function_.graph.blocks[node_.block].loop != kNone;
  const bool streams = window.isOneAddress() ? isInLoop && plan_.offset == 0 &&
                                                   advancesSteadily(function_.graph, address_)
                                             : !isInLoop;
  if (access_.space != ir::Space::Global) return;
  if (streams) {
    pointer = function_.offsetBy(pointer, kDistance);
  } else if (isInLoop && plan_.windows.size() == 1 && !window.isOneAddress() &&
             leapsOverOtherWaves(function_.graph, address_, access_.bytes())) {
    pointer = someTripsAhead(pointer);
  } else {
    return;
  }
  for (unsigned offset = 0; offset < window.usedBytes(); offset += kLineBytes) {
    builder_.CreateIntrinsic(llvm::Intrinsic::prefetch, {pointer->getType()},
                             {function_.offsetBy(pointer, offset), builder_.getInt32(0),
                              builder_.getInt32(3), builder_.getInt32(1)});
  }
}

void AccessEmitter::loadWindows() {
  const Values pointers = windowPointers();
  std::vector<Values> pieces(access_.count);
  for (size_t window = 0; window < pointers.size(); ++window) {
    prefetchAhead(plan_.windows[window], pointers[window]);
    const Values elements = plan_.windows[window].load(function_, pointers[window]);
    for (size_t at = 0; at < elements.size(); ++at) pieces[at].push_back(widen(elements[at]));
  }
  for (size_t at = 0; at < pieces.size(); ++at) {
    const NodeId result = node_.results[at];
    if (result == kNone) continue;
    if (function_.analysis[result].isVarying()) {
      for (Value*& piece : pieces[at]) {
        if (piece->getType()->isVectorTy()) continue;
        piece = builder_.CreateVectorSplat(plan_.windows[0].laneCount(), piece);
      }
      pieces[at] = {function_.join(pieces[at])};
    }
    values_.define(result, pieces[at]);
  }
}

void AccessEmitter::storeWindows() {
  if (!std::ranges::all_of(plan_.windows, [&](const Window& window) { return canStore(window); })) {
    accessOutOfLine();
    return;
  }
  const Values pointers = windowPointers();
  const Values elements = storedElements();
  for (size_t at = 0; at < pointers.size(); ++at) {
    const Window& window = plan_.windows[at];
    prefetchAhead(window, pointers[at]);
    window.isOneAddress() ? storeHighestLane(window, pointers[at])
                          : window.store(function_, pointers[at], elements, mask_);
  }
}

/// If none of the window's lanes is active, the store goes to a scratch area.
void AccessEmitter::storeHighestLane(const Window& window, Value* pointer) {
  Value* lanes = builder_.CreateAnd(mask_, lowBits(window.laneCount()) << window.firstLane());
  Value* above = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, lanes, builder_.getFalse());
  Value* highest = builder_.CreateXor(above, function_.maskType()->getBitWidth() - 1);
  pointer = builder_.CreateSelect(builder_.CreateIsNull(lanes),
                                  function_.inContext(offsetof(Context, rows)), pointer);
  for (unsigned at = 0; at < access_.count; ++at) {
    Value* element = builder_.CreateTrunc(values_.inLane(node_.operands[1 + at], highest),
                                          builder_.getIntNTy(8 * access_.elementBytes));
    function_.store(MemoryKind::Device, element,
                    function_.offsetBy(pointer, at * access_.elementBytes));
  }
}

/// The wave owns these rows, so a store may read them and write all lanes back.
Values AccessEmitter::accessLocalRows() {
  llvm::Type* type = function_.vectorType(builder_.getInt32Ty());
  Value* local =
      function_.loadState(builder_.getPtrTy(), function_.inStrand(offsetof(Strand, local)));
  Value* address = values_.scalar(address_);
  const unsigned step = std::min<unsigned>(access_.elementBytes, 4);
  const Values stored = isLoad()    ? Values{}
                        : step == 4 ? toWords(storedElements())
                                    : storedElements();
  Values words;
  for (unsigned byte = 0; byte < access_.bytes(); byte += step) {
    Value* offset = builder_.CreateAdd(address, builder_.getInt32(byte));
    Value* word = builder_.CreateZExt(builder_.CreateAnd(offset, ~3U), builder_.getInt64Ty());
    Value* row =
        builder_.CreatePtrAdd(local, builder_.CreateMul(word, builder_.getInt64(function_.lanes)));
    Value* old = function_.load(MemoryKind::Device, type, row);
    if (isLoad()) {
      words.push_back(old);
      continue;
    }
    Value* updated = stored[byte / step];
    if (step < 4) {
      Value* shift = builder_.CreateShl(builder_.CreateAnd(offset, 3), 3);
      Value* kept =
          builder_.CreateNot(builder_.CreateShl(builder_.getInt32(lowBits(8 * step)), shift));
      updated = builder_.CreateOr(
          builder_.CreateAnd(old, function_.splat(kept)),
          builder_.CreateShl(builder_.CreateZExt(updated, type), function_.splat(shift)));
    }
    function_.store(MemoryKind::Device,
                    builder_.CreateSelect(function_.toLanes(mask_), updated, old), row);
  }
  return isLoad() ? fromWords(words, function_.splat(address)) : Values{};
}

}  // namespace lockstep::jit
