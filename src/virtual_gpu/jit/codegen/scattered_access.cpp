#include <llvm/Analysis/VectorUtils.h>

#include "virtual_gpu/jit/codegen/memory.h"

namespace lockstep::jit {

using ir::Space;

/// Addresses with no known pattern often turn out to be consecutive within each row of the block,
/// which is cheap to test.
Values AccessEmitter::accessByLane() {
  Value* addresses = values_.vector(address_);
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
  if (!pattern_.isVarying() || access_.space == Space::Local || !windows[0].cost() ||
      !windows[0].isDense() || (!isLoad() && !canStore(windows[0]))) {
    return gatherOrScatter(addresses);
  }

  Value* steps =
      function_.steps(addresses->getType()->getScalarType(), inOrder.run, access_.bytes());
  Value* claimed = builder_.CreateSub(addresses, function_.join(Values(windows.size(), steps)));
  Value* isOrderly = builder_.getTrue();
  Values pointers;
  Values starts;
  for (const Window& window : windows) {
    Value* start =
        builder_.CreateFreeze(builder_.CreateExtractElement(claimed, leadingLane(window)));
    Value* distance = distanceInRange(start);
    Value* isInRange =
        plan_.isKnownSafe
            ? builder_.CreateICmpULT(
                  start, builder_.getInt32(function_.graph.specialisation.staticSharedBytes))
            : isWithin(distance, offsetof(RangeCache, spanLimit));
    isOrderly = builder_.CreateAnd(isInRange, isOrderly);
    pointers.push_back(hostPointer(start));
    starts.push_back(builder_.CreateVectorSplat(inOrder.run, start));
  }
  Value* strays = function_.toMask(builder_.CreateICmpNE(claimed, function_.join(starts)));
  isOrderly =
      builder_.CreateAnd(builder_.CreateIsNull(builder_.CreateAnd(strays, mask_)), isOrderly);
  return function_.choose(
      isOrderly, [&] { return accessRows(windows, pointers); },
      [&] { return gatherOrScatter(addresses); }, /*otherIsRare=*/false);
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

Values AccessEmitter::gatherOrScatter(Value* addresses) {
  // Elsewhere LLVM would make a branch for each lane, and take minutes over a large kernel.
  const bool hasInstruction = function_.host.gathers && (isLoad() || access_.elementBytes >= 4);
  if (!hasInstruction && !plan_.goesLaneByLane) return accessOutOfLine();
  const auto direct = [&] {
    if (isLoad()) return plan_.goesLaneByLane ? loadEachLane(addresses) : gather(addresses);
    plan_.goesLaneByLane ? storeEachLane(addresses) : scatter(addresses);
    return Values{};
  };
  return function_.choose(areLanesInRange(addresses), direct, [&] { return accessOutOfLine(); });
}

/// Where that byte of each lane's data is; for narrow elements, the aligned word around it.
Value* AccessEmitter::pointersFor(Value* addresses, unsigned byte) {
  llvm::Type* type = addresses->getType();
  if (byte != 0) addresses = builder_.CreateAdd(addresses, llvm::ConstantInt::get(type, byte));
  if (access_.space == Space::Local) {
    Value* local =
        function_.loadState(builder_.getPtrTy(), function_.inStrand(offsetof(Strand, local)));
    Value* row = builder_.CreateMul(builder_.CreateLShr(addresses, 2),
                                    llvm::ConstantInt::get(type, function_.lanes));
    return builder_.CreateGEP(
        builder_.getInt32Ty(), local,
        builder_.CreateAdd(row, function_.steps(builder_.getInt32Ty(), function_.lanes, 1)));
  }
  if (access_.elementBytes < 4) {
    addresses = builder_.CreateAnd(addresses, llvm::ConstantInt::getSigned(type, -4));
  }
  return hostPointer(addresses);
}

/// Gives each lane's host pointer in turn. An inactive lane gets one to memory that does no harm.
std::function<Value*(unsigned)> AccessEmitter::lanePointers(Value* addresses) {
  const bool isWhole = mask_ == function_.allLanes();
  if (!pattern_.isVarying() && pattern_.wraps.empty() &&
      (isWhole || (isLoad() && plan_.isKnownSafe))) {
    Values runs = values_.partsAs(address_, pattern_);
    for (Value*& run : runs) run = hostPointer(run);
    return [this, runs](unsigned lane) {
      return function_.offsetBy(runs[lane / pattern_.run], pattern_.offset(lane));
    };
  }
  // Taking lanes out of a register costs more than reading them back from memory.
  Value* row = function_.inContext(offsetof(Context, addresses));
  if (access_.space == Space::Shared && isLoad()) {
    Value* first = llvm::Constant::getNullValue(addresses->getType());
    function_.storeState(builder_.CreateSelect(function_.toLanes(mask_), addresses, first), row);
    return [this, row](unsigned lane) {
      Value* offset = function_.loadState(builder_.getInt32Ty(), function_.offsetBy(row, 4 * lane));
      return builder_.CreatePtrAdd(function_.shared(),
                                   builder_.CreateZExt(offset, builder_.getInt64Ty()));
    };
  }
  Value* scratch = function_.splat(function_.inContext(offsetof(Context, results)));
  Value* pointers = hostPointer(addresses);
  function_.storeState(builder_.CreateSelect(function_.toLanes(mask_), pointers, scratch), row);
  return [this, row](unsigned lane) {
    return function_.loadState(builder_.getPtrTy(), function_.offsetBy(row, 8 * lane));
  };
}

Values AccessEmitter::loadEachLane(Value* addresses) {
  llvm::Type* type = builder_.getIntNTy(8 * access_.elementBytes);
  Values elements(access_.count, llvm::PoisonValue::get(function_.vectorType(type)));
  const auto pointerOf = lanePointers(addresses);
  if (access_.count > 1 && std::has_single_bit(access_.count)) {
    Values each;
    for (unsigned lane = 0; lane < function_.lanes; ++lane) {
      each.push_back(function_.load(
          MemoryKind::Device, llvm::FixedVectorType::get(type, access_.count), pointerOf(lane)));
    }
    Value* all = llvm::concatenateVectors(builder_, each);
    for (unsigned at = 0; at < access_.count; ++at) {
      elements[at] = builder_.CreateShuffleVector(
          all, llvm::createStrideMask(at, access_.count, function_.lanes));
    }
  } else {
    for (unsigned lane = 0; lane < function_.lanes; ++lane) {
      Value* pointer = pointerOf(lane);
      for (unsigned at = 0; at < access_.count; ++at) {
        Value* element = function_.load(MemoryKind::Device, type,
                                        function_.offsetBy(pointer, at * access_.elementBytes));
        elements[at] = builder_.CreateInsertElement(elements[at], element, lane);
      }
    }
  }
  for (Value*& element : elements) element = widen(element);
  return elements;
}

void AccessEmitter::storeEachLane(Value* addresses) {
  const Values elements = storedElements();
  const auto pointerOf = lanePointers(addresses);
  // Each lane's elements lie side by side in the rows.
  Value* rows = function_.inContext(offsetof(Context, rows));
  function_.storeState(
      builder_.CreateShuffleVector(function_.join(elements),
                                   llvm::createInterleaveMask(function_.lanes, access_.count)),
      rows);
  llvm::Type* type = builder_.getIntNTy(8 * access_.bytes());
  for (unsigned lane = 0; lane < function_.lanes; ++lane) {
    Value* data = function_.loadState(type, function_.offsetBy(rows, lane * access_.bytes()));
    function_.store(MemoryKind::Device, data, pointerOf(lane));
  }
}

Values AccessEmitter::gather(Value* addresses) {
  const bool whole = access_.elementBytes == 8 && access_.space != Space::Local;
  const unsigned step = whole ? 8 : std::min<unsigned>(access_.elementBytes, 4);
  llvm::Type* type = function_.vectorType(builder_.getIntNTy(whole ? 64 : 32));
  Values pieces;
  for (unsigned byte = 0; byte < access_.bytes(); byte += step) {
    pieces.push_back(function_.tag(
        MemoryKind::Device,
        builder_.CreateMaskedGather(type, pointersFor(addresses, byte), llvm::Align(1),
                                    function_.toLanes(mask_), llvm::Constant::getNullValue(type))));
  }
  return whole ? pieces : fromWords(pieces, addresses);
}

void AccessEmitter::scatter(Value* addresses) {
  const Values pieces =
      access_.space == Space::Local ? toWords(storedElements()) : storedElements();
  const unsigned step = access_.bytes() / pieces.size();
  for (unsigned at = 0; at < pieces.size(); ++at) {
    function_.tag(MemoryKind::Device,
                  builder_.CreateMaskedScatter(pieces[at], pointersFor(addresses, at * step),
                                               llvm::Align(1), function_.toLanes(mask_)));
  }
}

}  // namespace lockstep::jit
