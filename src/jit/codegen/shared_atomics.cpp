// A block's shared memory belongs to one host thread, so its atomics are plain updates.
#include "jit/codegen/memory.h"

namespace lockstep::jit {
namespace {

using ir::AtomicKind;
using ir::Number;

Value* combine(KernelFunction& function, const ir::Access& access, Value* old, Value* value) {
  llvm::IRBuilder<>& builder = function.builder;
  const bool isSigned = access.number == Number::S32;
  switch (access.atomic) {
    case AtomicKind::Min:
      return builder.CreateBinaryIntrinsic(isSigned ? llvm::Intrinsic::smin : llvm::Intrinsic::umin,
                                           old, value);
    case AtomicKind::Max:
      return builder.CreateBinaryIntrinsic(isSigned ? llvm::Intrinsic::smax : llvm::Intrinsic::umax,
                                           old, value);
    case AtomicKind::And:
      return builder.CreateAnd(old, value);
    case AtomicKind::Or:
      return builder.CreateOr(old, value);
    case AtomicKind::Xor:
      return builder.CreateXor(old, value);
    case AtomicKind::Exchange:
      return value;
    default:
      break;
  }
  if (access.number != Number::F32) return builder.CreateAdd(old, value);
  Value* sum = builder.CreateFAdd(builder.CreateBitCast(old, builder.getFloatTy()),
                                  builder.CreateBitCast(value, builder.getFloatTy()));
  return builder.CreateSelect(builder.CreateFCmpUNO(sum, sum),
                              builder.getInt32(function.graph.program->nans.f32),
                              builder.CreateBitCast(sum, old->getType()));
}

}  // namespace

bool isInlineAtomic(const ir::Access& access) {
  const bool isInteger = access.number == Number::S32 || access.number == Number::U32;
  return access.space == ir::Space::Shared && access.elementBytes == 4 &&
         (isInteger ? access.atomic <= AtomicKind::Exchange
                    : access.number == Number::F32 && access.atomic == AtomicKind::Add);
}

Values AccessEmitter::updateShared() {
  llvm::Type* word = builder_.getInt32Ty();
  const NodeId operand = node_.operands[1];
  const bool isUniform = function_.analysis.isUniform(operand);
  const auto updateLane = [&](Value* lane) {
    const auto inRow = [&](size_t row) {
      return builder_.CreateGEP(word, function_.inContext(row), lane);
    };
    Value* address = function_.loadState(word, inRow(offsetof(Context, rows)));
    Value* value =
        isUniform ? values_.scalar(operand)
                  : function_.loadState(word, inRow(offsetof(Context, rows) + 4 * function_.lanes));
    Value* place = hostPointer(address, address);
    Value* old = function_.load(MemoryKind::Device, word, place);
    function_.store(MemoryKind::Device, combine(function_, access_, old, value), place);
    if (node_.results[0] != kNone) function_.storeState(old, inRow(offsetof(Context, results)));
  };
  Value* addresses = values_.vector(address_);
  const auto direct = [&] {
    function_.storeRow(0, addresses);
    if (!isUniform) function_.storeRow(1, values_.vector(operand));
    function_.forEachLane(mask_, updateLane);
    return Values{function_.loadResults(function_.vectorType(word))};
  };
  return function_.choose(areLanesInRange(addresses), direct, [&] { return accessOutOfLine(); });
}

}  // namespace lockstep::jit
