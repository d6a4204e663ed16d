// Floats travel as their bits. A binary32 or binary64 NaN is left as the host makes it; see
// canonicaliseNans().
#include <cmath>

#include "support/bits.h"
#include "virtual_gpu/jit/codegen/operations.h"

namespace lockstep::jit {
namespace {

using ir::Number;
using ir::Rounding;
using llvm::ConstantFP;
using llvm::ConstantInt;
namespace Intrinsic = llvm::Intrinsic;

bool isSigned(Number number) { return number == Number::S32 || number == Number::S64; }

bool isNarrow(Number number) { return number == Number::F16 || number == Number::BF16; }

class FloatEmitter {
 public:
  FloatEmitter(KernelFunction& function, const Node& node, const Values& operands)
      : function_(function), builder_(function.builder), node_(node), operands_(operands) {}

  Value* emit() {
    if (node_.op == Op::Convert) return convert();
    const bool rounds = node_.op >= Op::FAdd && node_.op <= Op::FSqrt;
    if (rounds && node_.rounding != Rounding::NearestEven) return nullptr;
    return asBits(compute(asReal(operands_.front()), asReal(operands_.back())));
  }

 private:
  llvm::Type* like(llvm::Type* element) const {
    return operands_[0]->getType()->getWithNewType(element);
  }

  llvm::Type* realType(unsigned width) const {
    return like(width == 64 ? builder_.getDoubleTy() : builder_.getFloatTy());
  }

  Value* asReal(Value* bits) {
    return builder_.CreateBitCast(bits, realType(bits->getType()->getScalarSizeInBits()));
  }

  Value* asBits(Value* value) {
    return builder_.CreateBitCast(
        value, like(builder_.getIntNTy(value->getType()->getScalarSizeInBits())));
  }

  Value* compute(Value* a, Value* b) {
    switch (node_.op) {
      case Op::FAdd:
        return builder_.CreateFAdd(a, b);
      case Op::FSub:
        return builder_.CreateFSub(a, b);
      case Op::FMul:
        return builder_.CreateFMul(a, b);
      case Op::FDiv:
        return builder_.CreateFDiv(a, b);
      case Op::FFma:
        return builder_.CreateFMA(a, asReal(operands_[1]), b);
      case Op::FSqrt:
        return squareRoot(a);
      case Op::FRound:
        return round(a);
      case Op::FMin:
      case Op::FMax:
        return extreme(a, b);
      case Op::FNeg:
        return builder_.CreateFNeg(a);
      case Op::FAbs:
        return builder_.CreateUnaryIntrinsic(Intrinsic::fabs, a);
      case Op::FEq:
        return builder_.CreateFCmpOEQ(a, b);
      case Op::FLt:
        return builder_.CreateFCmpOLT(a, b);
      case Op::FLe:
        return builder_.CreateFCmpOLE(a, b);
      default:
        return builder_.CreateFCmpUNO(a, b);
    }
  }

  Value* squareRoot(Value* x) {
    const auto byDivider = [&] {
      return Values{builder_.CreateUnaryIntrinsic(Intrinsic::sqrt, x)};
    };
    if (!function_.host.hasSlowDivider || node_.type != Type::B32 || !x->getType()->isVectorTy()) {
      return byDivider()[0];
    }
    // From 2^-64 up to infinity, so that the remainder below does not underflow.
    constexpr uint32_t kLeast = 0x1f800000;
    llvm::Type* words = like(builder_.getInt32Ty());
    Value* isExtreme =
        builder_.CreateICmpUGE(builder_.CreateSub(asBits(x), ConstantInt::get(words, kLeast)),
                               ConstantInt::get(words, 0x7f800000 - kLeast));
    return function_.choose(
        builder_.CreateIsNull(function_.toMask(isExtreme)), [&] { return Values{refinedRoot(x)}; },
        byDivider)[0];
  }

  /// Markstein's iteration from a 14-bit estimate. Its last step rounds correctly, so the result
  /// does not depend on the estimate's bits.
  Value* refinedRoot(Value* x) {
    Value* estimate = host::estimateInverseRoots(builder_, x);
    Value* oneHalf = ConstantFP::get(x->getType(), 0.5);
    Value* root = builder_.CreateFMul(x, estimate);
    Value* halfInverse = builder_.CreateFMul(estimate, oneHalf);
    Value* error = builder_.CreateFMA(builder_.CreateFNeg(root), halfInverse, oneHalf);
    root = builder_.CreateFMA(root, error, root);
    halfInverse = builder_.CreateFMA(halfInverse, error, halfInverse);
    return builder_.CreateFMA(builder_.CreateFMA(builder_.CreateFNeg(root), root, x), halfInverse,
                              root);
  }

  Value* round(Value* value) {
    constexpr std::array kIntrinsics{Intrinsic::roundeven, Intrinsic::trunc, Intrinsic::floor,
                                     Intrinsic::ceil};
    return builder_.CreateUnaryIntrinsic(kIntrinsics[static_cast<size_t>(node_.rounding)], value);
  }

  Value* extreme(Value* a, Value* b) {
    const bool isMin = node_.op == Op::FMin;
    if (llvm::isa<llvm::Constant>(a)) std::swap(a, b);
    Value* wins = isMin ? builder_.CreateFCmpOLT(a, b) : builder_.CreateFCmpOGT(a, b);
    Value* chosen = builder_.CreateSelect(wins, a, b);
    chosen = builder_.CreateSelect(builder_.CreateFCmpUNO(b, b), a, chosen);
    if (auto* known = llvm::dyn_cast<llvm::Constant>(b); known != nullptr && known->isNormalFP()) {
      return chosen;
    }
    // Equal numbers differ at most in the sign of zero.
    Value* zero =
        isMin ? builder_.CreateOr(asBits(a), asBits(b)) : builder_.CreateAnd(asBits(a), asBits(b));
    return builder_.CreateSelect(builder_.CreateFCmpOEQ(a, b), asReal(zero), chosen);
  }

  Value* convert() {
    const Number from = node_.from;
    const Number to = node_.to;
    if ((from == Number::F16 || to == Number::F16) && !function_.host.convertsHalves)
      return nullptr;
    const unsigned width = ir::bitWidth(node_.type);
    const bool nearest = node_.rounding == Rounding::NearestEven;
    if (!ir::isFloat(from)) {
      const bool isExact = to == Number::F64 && ir::typeOf(from) == Type::B32;
      if (isNarrow(to) || (!nearest && !isExact)) return nullptr;
      return asBits(isSigned(from) ? builder_.CreateSIToFP(operands_[0], realType(width))
                                   : builder_.CreateUIToFP(operands_[0], realType(width)));
    }
    Value* value = widened();
    if (!ir::isFloat(to)) return toInteger(round(value), width);
    const bool isExact = to == Number::F64 || (to == Number::F32 && from != Number::F64);
    if (!nearest && !isExact) return nullptr;
    if (!isNarrow(to)) return asBits(builder_.CreateFPCast(value, realType(width)));
    return toNarrow(from == Number::F64 ? roundedToOdd(value) : value);
  }

  Value* widened() {
    Value* bits = operands_[0];
    if (node_.from == Number::BF16) return asReal(builder_.CreateShl(bits, 16));
    if (node_.from != Number::F16) return asReal(bits);
    Value* half = builder_.CreateBitCast(builder_.CreateTrunc(bits, like(builder_.getInt16Ty())),
                                         like(builder_.getHalfTy()));
    return builder_.CreateFPExt(half, realType(32));
  }

  /// To binary32, keeping in the last bit whether anything was lost, so that rounding again is
  /// safe.
  Value* roundedToOdd(Value* wide) {
    Value* nearest = builder_.CreateFPTrunc(wide, realType(32));
    Value* back = builder_.CreateFPExt(nearest, wide->getType());
    Value* overshot = builder_.CreateFCmpOGT(builder_.CreateUnaryIntrinsic(Intrinsic::fabs, back),
                                             builder_.CreateUnaryIntrinsic(Intrinsic::fabs, wide));
    llvm::Type* words = like(builder_.getInt32Ty());
    Value* truncated = builder_.CreateSub(asBits(nearest), builder_.CreateZExt(overshot, words));
    return asReal(builder_.CreateOr(
        truncated, builder_.CreateZExt(builder_.CreateFCmpONE(back, wide), words)));
  }

  Value* toNarrow(Value* single) {
    const ir::CanonicalNans& nans = function_.graph.program->nans;
    llvm::Type* words = like(builder_.getInt32Ty());
    Value* bits = nullptr;
    if (node_.to == Number::F16) {
      bits = builder_.CreateZExt(asBits(builder_.CreateFPTrunc(single, like(builder_.getHalfTy()))),
                                 words);
    } else {
      Value* isOdd = builder_.CreateAnd(builder_.CreateLShr(asBits(single), 16), 1);
      Value* bias = builder_.CreateAdd(isOdd, ConstantInt::get(words, 0x7fff));
      bits = builder_.CreateLShr(builder_.CreateAdd(asBits(single), bias), 16);
    }
    return builder_.CreateSelect(
        builder_.CreateFCmpUNO(single, single),
        ConstantInt::get(words, node_.to == Number::F16 ? nans.f16 : nans.bf16), bits);
  }

  /// LLVM's saturating conversions would go lane by lane.
  Value* toInteger(Value* whole, unsigned width) {
    llvm::Type* type = like(builder_.getIntNTy(width));
    const bool hasSign = isSigned(node_.to);
    const unsigned digits = hasSign ? width - 1 : width;
    const double limit = std::ldexp(1.0, static_cast<int>(digits));
    Value* lowest = ConstantFP::get(whole->getType(), hasSign ? -limit : 0.0);
    Value* tooLarge = builder_.CreateFCmpOGE(whole, ConstantFP::get(whole->getType(), limit));
    Value* zero = ConstantFP::get(whole->getType(), 0.0);
    Value* safe = builder_.CreateSelect(builder_.CreateFCmpOGT(whole, lowest), whole, lowest);
    Value* isSpecial = builder_.CreateOr(tooLarge, builder_.CreateFCmpUNO(whole, whole));
    safe = builder_.CreateSelect(isSpecial, zero, safe);
    Value* result = hasSign ? builder_.CreateFPToSI(safe, type) : builder_.CreateFPToUI(safe, type);
    return builder_.CreateSelect(tooLarge, ConstantInt::get(type, lowBits(digits)), result);
  }

  KernelFunction& function_;
  llvm::IRBuilder<>& builder_;
  const Node& node_;
  const Values& operands_;
};

}  // namespace

Value* emitFloat(KernelFunction& function, const Node& node, const Values& operands) {
  return FloatEmitter(function, node, operands).emit();
}

}  // namespace lockstep::jit
