#include "jit/codegen/memory.h"

namespace lockstep::jit {

using ir::Space;

/// Addresses with no known pattern often turn out to be consecutive, which is cheap to test.
Values AccessEmitter::accessByLane() {
  Value* addresses = values_.vector(address_);
  Pattern inOrder{.run = function_.lanes};
  for (unsigned lane = 0; lane < function_.lanes; ++lane)
    inOrder.offsets.push_back(lane * access_.bytes());
  const Window window(access_, inOrder, 0, function_.lanes);
  if (!pattern_.isVarying() || access_.space == Space::Local || !window.cost() ||
      !window.isDense() || (!isLoad() && !canStore(window))) {
    return gatherOrScatter(addresses);
  }

  llvm::Type* type = addresses->getType()->getScalarType();
  Value* starts =
      builder_.CreateSub(addresses, function_.steps(type, function_.lanes, access_.bytes()));
  Value* first = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, mask_, builder_.getFalse());
  Value* start = builder_.CreateFreeze(
      builder_.CreateExtractElement(starts, builder_.CreateAnd(first, function_.lanes - 1)));
  Value* strays = function_.toMask(builder_.CreateICmpNE(starts, function_.splat(start)));
  Value* distance = distanceInRange(start);
  Value* isInRange =
      plan_.isKnownSafe
          ? builder_.CreateICmpULT(
                start, builder_.getInt32(function_.graph.specialisation.staticSharedBytes))
          : isWithin(distance, offsetof(RangeCache, spanLimit));
  const auto consecutive = [&] {
    Value* pointer = hostPointer(start, distance);
    if (!isLoad()) {
      window.store(function_, pointer, storedElements(), mask_);
      return Values{};
    }
    Values elements = window.load(function_, pointer);
    for (Value*& element : elements) element = widen(element);
    return elements;
  };
  return function_.choose(
      builder_.CreateAnd(builder_.CreateIsNull(builder_.CreateAnd(strays, mask_)), isInRange),
      consecutive, [&] { return gatherOrScatter(addresses); }, /*otherIsRare=*/false);
}

Value* AccessEmitter::areLanesInRange(Value* addresses) {
  if (plan_.isKnownSafe) return builder_.getTrue();
  Value* within = isWithin(distanceInRange(addresses), offsetof(RangeCache, laneLimit));
  return builder_.CreateIsNull(
      builder_.CreateAnd(function_.toMask(builder_.CreateNot(within)), mask_));
}

Values AccessEmitter::gatherOrScatter(Value* addresses) {
  // Elsewhere LLVM would make a branch for each lane, and take minutes over a large kernel.
  const bool hasInstruction = function_.host.hasAvx512 && (isLoad() || access_.elementBytes >= 4);
  if (!hasInstruction) return accessOutOfLine();
  const auto direct = [&] {
    if (isLoad()) return gather(addresses);
    scatter(addresses);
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
  return hostPointer(addresses, distanceInRange(addresses));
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
