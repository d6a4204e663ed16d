#include "virtual_gpu/jit/codegen/memory.h"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "support/bits.h"

namespace lockstep::jit {

using ir::Space;
using Way = AccessPlan::Way;

AccessEmitter::AccessEmitter(KernelFunction& function, ValueTable& values, BlockPlan& blockPlan,
                             NodeId id)
    : function_(function),
      builder_(function.builder),
      values_(values),

      node_(function.graph[id]),
      access_(node_.access),
      address_(node_.operands[0]),
      pattern_(function.analysis[address_]),
      plan_(blockPlan.accesses.at(id)) {
  if (plan_.hasSpanCheck()) check_ = &blockPlan.checks[plan_.check];
  cache_ = check_ != nullptr ? check_->cache : plan_.cache;
  span_ = check_ != nullptr ? check_->bytes : access_.bytes() * function.lanes;
  laneSpan_ = access_.bytes();
  if (!plan_.hasLaneCheck) return;
  laneCheck_ = &blockPlan.laneChecks[plan_.check];
  cache_ = laneCheck_->cache;
  laneSpan_ = laneCheck_->bytes;
  span_ += laneSpan_ - access_.bytes();
}

void AccessEmitter::emit(bool spanPassed) {
  mask_ = values_.scalar(node_.operands.back());
  // As the interpreter does, every ordered store releases and every ordered load acquires: machine
  // code does not say which of its accesses are meant to.
  const bool isOrdered = access_.order != ir::Order::Plain;
  const ir::Scope scope =
      ir::addressType(access_.space) == Type::B64 ? ir::Scope::Device : ir::Scope::Block;
  if (isOrdered) function_.fence(isLoad() ? ir::Order::Relaxed : ir::Order::Release, scope);
  if (plan_.way == Way::OutOfLine || (check_ != nullptr && !spanPassed)) {
    defineResults(accessOutOfLine());
  } else if (plan_.way == Way::Windows) {
    isLoad() ? loadWindows() : storeWindows();
  } else if (plan_.way == Way::LocalRows) {
    defineResults(accessLocalRows());
  } else {
    defineResults(node_.op == Op::Atomic ? updateByLane() : accessByLane());
  }
  const ir::Order after = node_.op != Op::Store                    ? ir::Order::Acquire
                          : access_.order == ir::Order::Sequential ? access_.order
                                                                   : ir::Order::Relaxed;
  if (isOrdered) function_.fence(after, scope);
}

void AccessEmitter::defineResults(const Values& vectors) {
  for (size_t at = 0; at < vectors.size(); ++at) {
    const NodeId result = node_.results[at];
    if (result == kNone) continue;
    const Pattern& pattern = function_.analysis[result];
    if (pattern.isVarying()) {
      values_.define(result, {vectors[at]});
      continue;
    }
    Values scalars;
    for (unsigned first = 0; first < function_.lanes; first += pattern.run) {
      Value* lanes = builder_.CreateAnd(mask_, lowBits(pattern.run) << first);
      Value* lane =
          builder_.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, lanes, builder_.getFalse());
      Value* row =
          function_.inContext(offsetof(Context, rows) +
                              at * function_.lanes * std::max<size_t>(access_.elementBytes, 4));
      Value* place = builder_.CreateGEP(function_.scalarType(access_.elementType()), row,
                                        builder_.CreateAnd(lane, function_.lanes - 1));
      // Reading it at its size in memory keeps it within its bounds even if no lane was active.
      scalars.push_back(
          widen(function_.loadState(builder_.getIntNTy(8 * access_.elementBytes), place)));
    }
    values_.define(result, scalars);
  }
}

Value* AccessEmitter::cacheField(llvm::Type* type, size_t offset) {
  return function_.loadState(
      type, function_.inContext(sizeof(Context) + cache_ * sizeof(RangeCache) + offset));
}

/// For one address or a vector. The small spaces start at zero.
Value* AccessEmitter::distanceInRange(Value* address) {
  if (ir::addressType(access_.space) == Type::B32) return address;
  Value* begin = cacheField(builder_.getInt64Ty(), offsetof(RangeCache, begin));
  return builder_.CreateSub(address,
                            address->getType()->isVectorTy() ? function_.splat(begin) : begin);
}

Value* AccessEmitter::isWithin(Value* distance, size_t limitField) {
  llvm::Type* type = distance->getType();
  if (plan_.alignment > 1) {
    Value* amount = llvm::ConstantInt::get(type, std::countr_zero(plan_.alignment));
    distance =
        builder_.CreateIntrinsic(llvm::Intrinsic::fshr, {type}, {distance, distance, amount});
  }
  Value* limit = cacheField(type->getScalarType(), limitField);
  return builder_.CreateICmpULT(distance, type->isVectorTy() ? function_.splat(limit) : limit);
}

/// For one address or a vector, in any space but local memory.
Value* AccessEmitter::hostPointer(Value* address) {
  switch (access_.space) {
    case Space::Global:
    case Space::Generic:
      return builder_.CreatePtrAdd(
          cacheField(builder_.getPtrTy(), offsetof(RangeCache, hostOfZero)), address);
    default:
      // The offset counts as signed, since a window may start in the margin before shared memory.
      return builder_.CreatePtrAdd(
          access_.space == Space::Shared ? function_.shared() : function_.arguments(), address);
  }
}

void AccessEmitter::callOutOfLine() {
  const bool fromPattern = !pattern_.isVarying() && plan_.way != Way::OutOfLine;
  AccessSite site;
  // Padding too, since the bytes become part of cached code.
  std::memset(static_cast<void*>(&site), 0, sizeof site);
  site.opcode = static_cast<ir::Opcode>(node_.op);
  site.access = access_;
  site.wantsResults = !node_.results.empty() && node_.results[0] != kNone;
  site.origin = node_.origin;
  site.cache = cache_;
  site.span = plan_.way == Way::OutOfLine ? 0 : span_;
  site.laneSpan = laneSpan_;
  site.run = fromPattern ? pattern_.run : 1;
  site.isUniform = fromPattern && function_.analysis.isUniform(address_);
  site.isConsecutive = site.run == function_.lanes && access_.count == 1 &&
                       std::ranges::all_of(std::views::iota(0U, site.run), [&](unsigned lane) {
                         return pattern_.offset(lane) == int64_t{lane} * access_.elementBytes;
                       });
  site.alignment = plan_.alignment;
  site.offsets = function_.describeOffsets(pattern_);

  const auto passStarts = [&](size_t row, NodeId id) {
    const Values starts = values_.partsAs(id, pattern_);
    for (size_t run = 0; run < starts.size(); ++run) {
      function_.storeState(
          builder_.CreateZExt(starts[run], builder_.getInt64Ty()),
          function_.inContext(offsetof(Context, runStarts) + (row * kMaxRuns + run) * 8));
    }
  };
  if (fromPattern) {
    passStarts(0, address_);
    size_t used = 0;
    for (const auto [extension, scale] : pattern_.wraps) {
      if (scale == 0) continue;
      site.extensions[used++] = {scale,
                                 function_.describeOffsets(function_.analysis[extension].inRunsOf(
                                     pattern_.run, Type::B64)),
                                 function_.graph[extension].op == Op::SignExtend ? 1U : 0U};
      passStarts(used, extension);
    }
  } else {
    function_.storeState(
        builder_.CreateZExt(values_.vector(address_), function_.vectorType(builder_.getInt64Ty())),
        function_.inContext(offsetof(Context, addresses)));
  }
  function_.call(Helper::Access, mask_, function_.describe(site));
}

Values AccessEmitter::accessOutOfLine() {
  for (unsigned at = 1; at + 1 < node_.operands.size(); ++at) {
    function_.storeRow(at - 1, values_.vector(node_.operands[at]));
  }
  callOutOfLine();
  llvm::Type* element = function_.scalarType(access_.elementType());
  Values results;
  for (unsigned at = 0; at < node_.results.size(); ++at) {
    const size_t offset = offsetof(Context, results) + at * function_.lanes * sizeof(uint64_t);
    results.push_back(node_.op == Op::Atomic ? function_.loadState(function_.vectorType(element),
                                                                   function_.inContext(offset))
                                             : function_.loadRow(at, element));
  }
  return results;
}

/// As vectors of their size in memory.
Values AccessEmitter::storedElements() {
  llvm::Type* type = function_.vectorType(builder_.getIntNTy(8 * access_.elementBytes));
  Values elements;
  for (unsigned at = 1; at <= access_.count; ++at) {
    elements.push_back(builder_.CreateTrunc(values_.vector(node_.operands[at]), type));
  }
  return elements;
}

/// From its size in memory to that of its register.
Value* AccessEmitter::widen(Value* element) {
  return builder_.CreateIntCast(
      element, element->getType()->getWithNewBitWidth(ir::bitWidth(access_.elementType())),
      access_.signExtend);
}

/// For elements of four or eight bytes.
Values AccessEmitter::toWords(const Values& elements) {
  if (access_.elementBytes == 4) return elements;
  llvm::Type* type = function_.vectorType(builder_.getInt32Ty());
  Values words;
  for (Value* element : elements) {
    words.push_back(builder_.CreateTrunc(element, type));
    words.push_back(builder_.CreateTrunc(builder_.CreateLShr(element, 32), type));
  }
  return words;
}

/// For narrow elements, each word is the aligned one that holds its element.
Values AccessEmitter::fromWords(const Values& words, Value* addresses) {
  llvm::Type* type = function_.vectorType(builder_.getIntNTy(8 * access_.elementBytes));
  Values elements;
  for (unsigned at = 0; at < access_.count; ++at) {
    if (access_.elementBytes == 8) {
      Value* high = builder_.CreateShl(builder_.CreateZExt(words[2 * at + 1], type), 32);
      elements.push_back(builder_.CreateOr(builder_.CreateZExt(words[2 * at], type), high));
    } else if (access_.elementBytes == 4) {
      elements.push_back(words[at]);
    } else {
      llvm::Type* wordType = words[at]->getType();
      Value* byte = builder_.CreateAdd(builder_.CreateTrunc(addresses, wordType),
                                       llvm::ConstantInt::get(wordType, at * access_.elementBytes));
      Value* shift = builder_.CreateShl(builder_.CreateAnd(byte, 3), 3);
      elements.push_back(widen(builder_.CreateTrunc(builder_.CreateLShr(words[at], shift), type)));
    }
  }
  return elements;
}

/// Without a masked store of that element size, LLVM would make a branch for each lane.
bool AccessEmitter::canStore(const Window& window) const {
  const unsigned narrowest = function_.host.maskedStoreBytes;
  return window.isOneAddress() || (narrowest != 0 && access_.elementBytes >= narrowest) ||
         (window.isDense() && mask_ == function_.allLanes());
}

}  // namespace lockstep::jit
