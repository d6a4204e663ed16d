#include <llvm/Analysis/VectorUtils.h>

#include "jit/codegen/memory.h"
#include "support/bits.h"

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
    if (access_.space != ir::Space::Local)
      check_->pointers.push_back(hostPointer(address, distance));
  }
}

Value* AccessEmitter::spanPassed() const {
  return check_ != nullptr ? check_->passed : builder_.getTrue();
}

Values AccessEmitter::windowPointers() {
  Values pointers;
  if (check_ != nullptr) {
    for (Value* span : check_->pointers) pointers.push_back(function_.offsetBy(span, plan_.offset));
    return pointers;
  }
  // Adding the constant in 64 bits lets it become part of the instruction.
  auto [base, offset] = baseAndOffset(function_.graph, address_);
  if (base == kNone || offset < 0 || function_.analysis[base].all.max >> 31 != 0) {
    base = address_;
    offset = 0;
  }
  offset += Window(access_, pattern_.run, pattern_.stride).start();
  for (Value* start : values_.partsAs(base, pattern_)) {
    pointers.push_back(function_.offsetBy(hostPointer(start, start), offset));
  }
  return pointers;
}

/// The slow path only redirects the pointers, so that the loads can fold into their users.
void AccessEmitter::loadWindows() {
  const Values direct = windowPointers();
  const auto copied = [&] {
    callOutOfLine(Helper::LoadWindows, true);
    Values copies;
    for (size_t run = 0; run < direct.size(); ++run) {
      copies.push_back(function_.inContext(offsetof(Context, windows) + run * kMaxWindowBytes));
    }
    return copies;
  };
  const Window window(access_, pattern_.run, pattern_.stride);
  std::vector<Values> runsOfElement(access_.count);
  for (Value* pointer : function_.choose(spanPassed(), [&] { return direct; }, copied)) {
    const Values elements = window.load(function_, pointer);
    for (size_t at = 0; at < elements.size(); ++at)
      runsOfElement[at].push_back(widen(elements[at]));
  }
  for (size_t at = 0; at < runsOfElement.size(); ++at) {
    Values& runs = runsOfElement[at];
    if (pattern_.stride != 0 && runs.size() > 1) runs = {llvm::concatenateVectors(builder_, runs)};
    values_.define(node_.results[at], runs);
  }
}

void AccessEmitter::storeWindows() {
  const Window window(access_, pattern_.run, pattern_.stride);
  const auto direct = [&] {
    const Values pointers = windowPointers();
    if (pattern_.stride == 0) {
      storeOneLanePerRun(pointers);
      return Values{};
    }
    const Values elements = storedElements();
    for (unsigned run = 0; run < pointers.size(); ++run) {
      window.store(function_, pointers[run], elements, mask_, run * pattern_.run);
    }
    return Values{};
  };
  const bool isInline = pattern_.stride == 0 || canStore(window);
  function_.choose(isInline ? spanPassed() : builder_.getFalse(), direct,
                   [&] { return accessOutOfLine(true); });
}

/// The highest active lane wins. A run with none stores to a scratch area.
void AccessEmitter::storeOneLanePerRun(const Values& pointers) {
  for (unsigned run = 0; run < pointers.size(); ++run) {
    Value* lanes = builder_.CreateAnd(mask_, lowBits(pattern_.run) << run * pattern_.run);
    Value* above =
        builder_.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, lanes, builder_.getFalse());
    Value* highest = builder_.CreateXor(above, function_.lanes - 1);
    Value* pointer =
        builder_.CreateSelect(builder_.CreateIsNull(lanes),
                              function_.inContext(offsetof(Context, windows)), pointers[run]);
    for (unsigned at = 0; at < access_.count; ++at) {
      Value* element = builder_.CreateTrunc(values_.inLane(node_.operands[1 + at], highest),
                                            builder_.getIntNTy(8 * access_.elementBytes));
      function_.store(MemoryKind::Device, element,
                      function_.offsetBy(pointer, at * access_.elementBytes));
    }
  }
}

/// The wave owns these rows, so a store may read them and write all lanes back.
Values AccessEmitter::accessLocalRows() {
  const auto direct = [&] {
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
      Value* row = builder_.CreatePtrAdd(
          local, builder_.CreateMul(word, builder_.getInt64(function_.lanes)));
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
  };
  return function_.choose(spanPassed(), direct, [&] { return accessOutOfLine(true); });
}

}  // namespace lockstep::jit
