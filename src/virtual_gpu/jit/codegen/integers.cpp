#include "support/bits.h"
#include "virtual_gpu/jit/codegen/operations.h"

namespace lockstep::jit {
namespace {

using llvm::ConstantInt;
namespace Intrinsic = llvm::Intrinsic;

/// Calls ir::evaluate for each lane.
Value* emitEvaluation(KernelFunction& function, const Node& node, const Values& operands) {
  llvm::IRBuilder<>& builder = function.builder;
  llvm::Type* words = operands[0]->getType()->getWithNewBitWidth(64);
  for (unsigned at = 0; at < operands.size(); ++at) {
    function.storeRow(at, builder.CreateZExt(operands[at], words));
  }
  function.call(Helper::Evaluate, builder.getInt64(words->isVectorTy() ? function.lanes : 1),
                function.describe(function.graph.pureOperation(node)));
  return builder.CreateTrunc(function.loadResults(words),
                             words->getWithNewBitWidth(ir::bitWidth(node.type)));
}

Value* emitMulHigh(llvm::IRBuilder<>& builder, Value* a, Value* b, bool isSigned) {
  llvm::Type* type = a->getType();
  const unsigned width = type->getScalarSizeInBits();
  if (width == 32 || !type->isVectorTy()) {
    llvm::Type* wide = type->getWithNewBitWidth(2 * width);
    Value* product = builder.CreateMul(builder.CreateIntCast(a, wide, isSigned),
                                       builder.CreateIntCast(b, wide, isSigned));
    return builder.CreateTrunc(builder.CreateLShr(product, width), type);
  }
  // Vectors have no 128-bit product, so this is long multiplication in halves.
  const auto low = [&](Value* value) { return builder.CreateAnd(value, lowBits(32)); };
  const auto high = [&](Value* value) { return builder.CreateLShr(value, 32); };
  const auto multiplyAdd = [&](Value* x, Value* y, Value* addend) {
    return builder.CreateAdd(builder.CreateMul(x, y), addend);
  };
  Value* first = multiplyAdd(high(a), low(b), high(builder.CreateMul(low(a), low(b))));
  Value* second = multiplyAdd(low(a), high(b), low(first));
  Value* result = multiplyAdd(high(a), high(b), builder.CreateAdd(high(first), high(second)));
  if (!isSigned) return result;
  result = builder.CreateSub(result, builder.CreateAnd(builder.CreateAShr(a, 63), b));
  return builder.CreateSub(result, builder.CreateAnd(builder.CreateAShr(b, 63), a));
}

/// Each estimate is a little too low: the first leaves a quotient below 2^16, the second one of 1.
Value* emitWideQuotient(llvm::IRBuilder<>& builder, Value* a, Value* b) {
  llvm::Type* type = a->getType();
  llvm::Type* real = type->getWithNewType(builder.getDoubleTy());
  Value* inverse =
      builder.CreateFDiv(llvm::ConstantFP::get(real, 1 - 0x1p-50), builder.CreateUIToFP(b, real));
  Value* quotient = llvm::Constant::getNullValue(type);
  for (int step = 0; step < 2; ++step) {
    Value* estimate =
        builder.CreateFPToUI(builder.CreateFMul(builder.CreateUIToFP(a, real), inverse), type);
    quotient = builder.CreateAdd(estimate, quotient);
    a = builder.CreateSub(a, builder.CreateMul(estimate, b));
  }
  return builder.CreateAdd(quotient, builder.CreateZExt(builder.CreateICmpUGE(a, b), type));
}

/// For a divisor that is not zero, and not -1 if signed.
Value* emitQuotient(llvm::IRBuilder<>& builder, Value* a, Value* b, bool isSigned) {
  llvm::Type* type = a->getType();
  const bool isWide = type->getScalarSizeInBits() == 64;
  if (!type->isVectorTy() || (llvm::isa<llvm::Constant>(b) && !isWide)) {
    return isSigned ? builder.CreateSDiv(a, b) : builder.CreateUDiv(a, b);
  }
  if (isWide) {
    if (!isSigned) return emitWideQuotient(builder, a, b);
    const auto size = [&](Value* value) {
      return builder.CreateBinaryIntrinsic(Intrinsic::abs, value, builder.getFalse());
    };
    Value* quotient = emitWideQuotient(builder, size(a), size(b));
    return builder.CreateSelect(builder.CreateIsNeg(builder.CreateXor(a, b)),
                                builder.CreateNeg(quotient), quotient);
  }
  // A binary64 quotient of 32-bit numbers is never rounded across a whole number.
  llvm::Type* real = type->getWithNewType(builder.getDoubleTy());
  if (isSigned) {
    return builder.CreateFPToSI(
        builder.CreateFDiv(builder.CreateSIToFP(a, real), builder.CreateSIToFP(b, real)), type);
  }
  return builder.CreateFPToUI(
      builder.CreateFDiv(builder.CreateUIToFP(a, real), builder.CreateUIToFP(b, real)), type);
}

Value* emitSafeDivision(llvm::IRBuilder<>& builder, Op op, Value* a, Value* b) {
  llvm::Type* type = a->getType();
  const bool isSigned = op == Op::DivS || op == Op::RemS;
  Value* allOnes = llvm::Constant::getAllOnesValue(type);
  Value* byZero = builder.CreateIsNull(b);
  Value* negates =
      isSigned ? builder.CreateICmpEQ(b, allOnes) : llvm::Constant::getNullValue(byZero->getType());
  Value* divisor =
      builder.CreateSelect(builder.CreateOr(byZero, negates), ConstantInt::get(type, 1), b);
  Value* quotient = emitQuotient(builder, a, divisor, isSigned);
  quotient = builder.CreateSelect(negates, builder.CreateNeg(a), quotient);
  if (op == Op::RemS || op == Op::RemU) return builder.CreateSub(a, builder.CreateMul(quotient, b));
  return builder.CreateSelect(byZero, allOnes, quotient);
}

Value* emitDivision(KernelFunction& function, const Node& node, const Values& operands) {
  llvm::IRBuilder<>& builder = function.builder;
  // The divisor of an inactive lane may be undefined, and must not trap.
  Value* a = builder.CreateFreeze(operands[0]);
  Value* b =
      llvm::isa<llvm::Constant>(operands[1]) ? operands[1] : builder.CreateFreeze(operands[1]);
  llvm::Type* type = a->getType();
  if (node.type == Type::B32 || !type->isVectorTy() || function.host.convertsWideIntegers)
    return emitSafeDivision(builder, node.op, a, b);

  // 64-bit indices nearly always fit in 31 bits.
  Value* fits = builder.CreateIsNull(
      function.toMask(builder.CreateIsNotNull(builder.CreateLShr(builder.CreateOr(a, b), 31))));
  const auto narrow = [&] {
    llvm::Type* half = type->getWithNewBitWidth(32);
    Value* result = emitSafeDivision(builder, node.op, builder.CreateTrunc(a, half),
                                     builder.CreateTrunc(b, half));
    return Values{builder.CreateSExt(result, type)};
  };
  return function.choose(fits, narrow,
                         [&] { return Values{emitEvaluation(function, node, {a, b})}; })[0];
}

Value* shiftAmount(llvm::IRBuilder<>& builder, Value* shifted, Value* amount) {
  llvm::Type* type = shifted->getType();
  return builder.CreateZExt(builder.CreateAnd(amount, type->getScalarSizeInBits() - 1), type);
}

}  // namespace

Value* emitLaneWise(KernelFunction& function, const Node& node, const Values& operands) {
  llvm::IRBuilder<>& builder = function.builder;
  Value* a = operands.front();
  Value* b = operands.back();
  llvm::Type* resultType = b->getType()->getWithNewBitWidth(ir::bitWidth(node.type));
  switch (node.op) {
    case Op::Add:
      return builder.CreateAdd(a, b);
    case Op::Sub:
      return builder.CreateSub(a, b);
    case Op::Mul:
      return builder.CreateMul(a, b);
    case Op::MulHighS:
    case Op::MulHighU:
      return emitMulHigh(builder, a, b, node.op == Op::MulHighS);
    case Op::DivS:
    case Op::DivU:
    case Op::RemS:
    case Op::RemU:
      return emitDivision(function, node, operands);
    case Op::MinS:
      return builder.CreateBinaryIntrinsic(Intrinsic::smin, a, b);
    case Op::MinU:
      return builder.CreateBinaryIntrinsic(Intrinsic::umin, a, b);
    case Op::MaxS:
      return builder.CreateBinaryIntrinsic(Intrinsic::smax, a, b);
    case Op::MaxU:
      return builder.CreateBinaryIntrinsic(Intrinsic::umax, a, b);
    case Op::And:
      return builder.CreateAnd(a, b);
    case Op::Or:
      return builder.CreateOr(a, b);
    case Op::Xor:
      return builder.CreateXor(a, b);
    case Op::Not:
      return builder.CreateNot(a);
    case Op::Shl:
      return builder.CreateShl(a, shiftAmount(builder, a, b));
    case Op::ShrS:
      return builder.CreateAShr(a, shiftAmount(builder, a, b));
    case Op::ShrU:
      return builder.CreateLShr(a, shiftAmount(builder, a, b));
    case Op::PopCount:
      return builder.CreateUnaryIntrinsic(Intrinsic::ctpop, a);
    case Op::LeadingZeros:
      return builder.CreateBinaryIntrinsic(Intrinsic::ctlz, a, builder.getFalse());
    case Op::TrailingZeros:
      return builder.CreateBinaryIntrinsic(Intrinsic::cttz, a, builder.getFalse());
    case Op::BitReverse:
      return builder.CreateUnaryIntrinsic(Intrinsic::bitreverse, a);
    case Op::SignExtend:
      return builder.CreateSExt(a, resultType);
    case Op::ZeroExtend:
      return builder.CreateZExt(a, resultType);
    case Op::Truncate:
      return builder.CreateTrunc(a, resultType);
    case Op::Eq:
      return builder.CreateICmpEQ(a, b);
    case Op::Ne:
      return builder.CreateICmpNE(a, b);
    case Op::LtS:
      return builder.CreateICmpSLT(a, b);
    case Op::LeS:
      return builder.CreateICmpSLE(a, b);
    case Op::LtU:
      return builder.CreateICmpULT(a, b);
    case Op::LeU:
      return builder.CreateICmpULE(a, b);
    case Op::Select:
      return builder.CreateSelect(a, operands[1], b);
    default: {
      Value* result = emitFloat(function, node, operands);
      return result != nullptr ? result : emitEvaluation(function, node, operands);
    }
  }
}

}  // namespace lockstep::jit
