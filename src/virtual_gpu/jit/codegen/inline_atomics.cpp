// The common atomics, as a loop over the active lanes. A block's shared memory belongs to one host
// thread, so there they are plain updates.
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "virtual_gpu/jit/codegen/memory.h"

namespace lockstep::jit {
namespace {

using ir::AtomicKind;
using ir::Number;
using llvm::AtomicRMWInst;

AtomicRMWInst::BinOp hostOperation(const ir::Access& access) {
  const bool isSigned = access.number == Number::S32;
  switch (access.atomic) {
    case AtomicKind::Add:
      return AtomicRMWInst::Add;
    case AtomicKind::Min:
      return isSigned ? AtomicRMWInst::Min : AtomicRMWInst::UMin;
    case AtomicKind::Max:
      return isSigned ? AtomicRMWInst::Max : AtomicRMWInst::UMax;
    case AtomicKind::And:
      return AtomicRMWInst::And;
    case AtomicKind::Or:
      return AtomicRMWInst::Or;
    case AtomicKind::Xor:
      return AtomicRMWInst::Xor;
    default:
      return AtomicRMWInst::Xchg;
  }
}

Value* combine(KernelFunction& function, const ir::Access& access, Value* old, Value* value) {
  llvm::IRBuilder<>& builder = function.builder;
  if (access.number != Number::F32)
    return llvm::buildAtomicRMWValue(hostOperation(access), builder, old, value);
  Value* sum = builder.CreateFAdd(builder.CreateBitCast(old, builder.getFloatTy()),
                                  builder.CreateBitCast(value, builder.getFloatTy()));
  return builder.CreateSelect(builder.CreateFCmpUNO(sum, sum),
                              builder.getInt32(function.graph.program->nans.f32),
                              builder.CreateBitCast(sum, old->getType()));
}

}  // namespace

bool isInlineAtomic(const ir::Access& access, const Pattern& addresses) {
  if (access.elementBytes != 4) return false;
  const bool isInteger = access.number == Number::S32 || access.number == Number::U32;
  const bool isSimple = isInteger && access.atomic <= AtomicKind::Exchange;
  if (access.space == ir::Space::Shared) {
    return isSimple || (access.number == Number::F32 && access.atomic == AtomicKind::Add);
  }
  // Out of line, lanes with one address share one host atomic.
  return access.space == ir::Space::Global && isSimple && addresses.constantRun() == 1;
}

Values AccessEmitter::updateByLane() {
  llvm::Type* word = builder_.getInt32Ty();
  Value* addresses = values_.vector(address_);
  const NodeId operand = node_.operands[1];
  const bool isUniform = function_.analysis.isUniform(operand);
  const auto updateLane = [&](Value* lane) {
    const auto inRow = [&](llvm::Type* type, size_t row) {
      return builder_.CreateGEP(type, function_.inContext(row), lane);
    };
    llvm::Type* addressType = addresses->getType()->getScalarType();
    Value* address =
        function_.loadState(addressType, inRow(addressType, offsetof(Context, addresses)));
    Value* value = isUniform ? values_.scalar(operand)
                             : function_.loadState(word, inRow(word, offsetof(Context, rows)));
    Value* place = hostPointer(address);
    Value* old = nullptr;
    if (access_.space == ir::Space::Shared) {
      old = function_.load(MemoryKind::Device, word, place);
      function_.store(MemoryKind::Device, combine(function_, access_, old, value), place);
    } else {
      old = builder_.CreateAtomicRMW(hostOperation(access_), place, value, llvm::Align(4),
                                     llvm::AtomicOrdering::SequentiallyConsistent);
    }
    if (node_.results[0] != kNone)
      function_.storeState(old, inRow(word, offsetof(Context, results)));
  };
  // A locked instruction keeps later ones from starting on their own cache misses.
  const auto prefetch = [&](Value* lane) {
    llvm::Type* type = builder_.getInt64Ty();
    Value* place = hostPointer(function_.loadState(
        type, builder_.CreateGEP(type, function_.inContext(offsetof(Context, addresses)), lane)));
    builder_.CreateIntrinsic(
        llvm::Intrinsic::prefetch, {place->getType()},
        {place, builder_.getInt32(0), builder_.getInt32(3), builder_.getInt32(1)});
  };
  const auto direct = [&] {
    function_.storeState(addresses, function_.inContext(offsetof(Context, addresses)));
    if (access_.space == ir::Space::Global) function_.forAllLanes(prefetch);
    if (!isUniform) function_.storeRow(0, values_.vector(operand));
    mask_ == function_.allLanes() ? function_.forAllLanes(updateLane)
                                  : function_.forEachLane(mask_, updateLane);
    return Values{function_.loadResults(function_.vectorType(word))};
  };
  Value* isInline = areLanesInRange(addresses);
  if (access_.space == ir::Space::Global && !function_.graph.byMask()) {
    // Out of line, a worker that is alone needs no locked instructions.
    Value* flag = function_.loadInvariant(builder_.getPtrTy(),
                                          function_.inContext(offsetof(Context, isAlone)));
    isInline = builder_.CreateAnd(
        isInline, builder_.CreateIsNull(function_.loadState(builder_.getInt8Ty(), flag)));
  }
  return function_.choose(isInline, direct, [&] { return accessOutOfLine(); });
}

}  // namespace lockstep::jit
