// C++ leaves these results undefined, and LLVM deletes or bends the code around them. A GPU's
// instructions give a steady result, which kernels count on; so that result is spelled out.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

using llvm::Instruction;
using llvm::Value;
using Builder = llvm::IRBuilder<>;
namespace Intrinsic = llvm::Intrinsic;

bool followsHipcc(const Instruction& instruction) {
  return instruction.getFunction()->hasFnAttribute(kHipccMark);
}

Value* constantLike(const Value* value, int64_t number) {
  return llvm::ConstantInt::getSigned(value->getType(), number);
}

/// NVIDIA's shifts move every bit out. AMD's take the amount modulo the width.
Value* defineShift(Builder& builder, Instruction& shift) {
  const auto opcode = static_cast<Instruction::BinaryOps>(shift.getOpcode());
  Value* value = shift.getOperand(0);
  Value* amount = shift.getOperand(1);
  const unsigned bits = shift.getType()->getScalarSizeInBits();
  const llvm::APInt* known = nullptr;
  if (match(amount, llvm::PatternMatch::m_APInt(known)) && known->ult(bits)) return nullptr;
  Value* highest = constantLike(amount, bits - 1);
  if (followsHipcc(shift)) {
    return builder.CreateBinOp(opcode, value,
                               builder.CreateURem(amount, constantLike(amount, bits)));
  }
  if (opcode == Instruction::AShr)
    return builder.CreateAShr(value,
                              builder.CreateBinaryIntrinsic(Intrinsic::umin, amount, highest));
  Value* fits = builder.CreateICmpULE(amount, highest);
  return builder.CreateSelect(fits, builder.CreateBinOp(opcode, value, amount),
                              constantLike(value, 0));
}

/// Dividing by zero gives all ones, with the dividend as remainder. Dividing by -1 wraps.
Value* defineDivision(Builder& builder, Instruction& division) {
  const auto opcode = static_cast<Instruction::BinaryOps>(division.getOpcode());
  const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  Value* dividend = division.getOperand(0);
  Value* divisor = division.getOperand(1);
  const llvm::APInt* known = nullptr;
  if (match(divisor, llvm::PatternMatch::m_APInt(known)) && !known->isZero() && !known->isAllOnes())
    return nullptr;
  Value* one = constantLike(divisor, 1);
  Value* isOrdinary = isSigned ? builder.CreateICmpUGT(builder.CreateAdd(divisor, one), one)
                               : builder.CreateIsNotNull(divisor);
  Value* ordinary =
      builder.CreateBinOp(opcode, dividend, builder.CreateSelect(isOrdinary, divisor, one));
  Value* onesIfZero = isSigned ? builder.CreateNot(divisor) : constantLike(divisor, -1);
  Value* special = opcode == Instruction::SDiv || opcode == Instruction::UDiv
                       ? builder.CreateOr(builder.CreateNeg(dividend), onesIfZero)
                       : builder.CreateAnd(dividend, onesIfZero);
  return builder.CreateSelect(isOrdinary, ordinary, special);
}

Intrinsic::ID ptxConversion(bool fromDouble, bool toLong, bool isSigned) {
  constexpr Intrinsic::ID kConversions[2][2][2] = {
      {{Intrinsic::nvvm_f2ui_rz, Intrinsic::nvvm_f2i_rz},
       {Intrinsic::nvvm_f2ull_rz, Intrinsic::nvvm_f2ll_rz}},
      {{Intrinsic::nvvm_d2ui_rz, Intrinsic::nvvm_d2i_rz},
       {Intrinsic::nvvm_d2ull_rz, Intrinsic::nvvm_d2ll_rz}}};
  return kConversions[fromDouble][toLong][isSigned];
}

/// PTX's cvt: it saturates, and a NaN gives 0 between 32-bit types and otherwise the top bit alone.
/// A narrower integer is cut from the 32-bit one.
Value* defineConversion(Builder& builder, Instruction& conversion, bool isSigned) {
  llvm::Type* type = conversion.getType();
  Value* number = conversion.getOperand(0);
  if (type->getScalarSizeInBits() > 64)
    return builder.CreateFreeze(builder.Insert(conversion.clone()));
  if (number->getType()->getScalarSizeInBits() < 32)
    number = builder.CreateFPExt(number, type->getWithNewType(builder.getFloatTy()));
  const bool fromDouble = number->getType()->getScalarSizeInBits() > 32;
  const bool toLong = type->getScalarSizeInBits() > 32;
  llvm::Type* wide = type->getWithNewBitWidth(toLong ? 64 : 32);
  if (!isAmd(*conversion.getModule()) && !type->isVectorTy()) {
    return builder.CreateTrunc(
        builder.CreateIntrinsic(ptxConversion(fromDouble, toLong, isSigned), {number}), type);
  }
  Value* whole = builder.CreateIntrinsic(
      wide, isSigned ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, number);
  if ((fromDouble || toLong) && !followsHipcc(conversion)) {
    Value* topBit = llvm::ConstantInt::get(wide, llvm::APInt::getSignMask(toLong ? 64 : 32));
    whole = builder.CreateSelect(builder.CreateFCmpUNO(number, number), topBit, whole);
  }
  return builder.CreateTrunc(whole, type);
}

/// Any byte but 0 is a true bool.
Value* defineTruth(Builder& builder, Instruction& truncation) {
  Value* byte = truncation.getOperand(0);
  if (!truncation.getType()->isIntegerTy(1) || !byte->getType()->isIntegerTy(8)) return nullptr;
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(byte))
    load->setMetadata(llvm::LLVMContext::MD_range, nullptr);
  return builder.CreateIsNotNull(byte);
}

/// Zero has as many leading and trailing zeros as it has bits, and abs wraps.
void defineIntrinsic(llvm::IntrinsicInst& call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  if (id == Intrinsic::ctlz || id == Intrinsic::cttz || id == Intrinsic::abs)
    call.setArgOperand(1, llvm::ConstantInt::getFalse(call.getContext()));
}

/// Null if the instruction stays.
Value* definedForm(Instruction& instruction) {
  Builder builder(&instruction);
  if (instruction.isShift()) return defineShift(builder, instruction);
  if (instruction.isIntDivRem()) return defineDivision(builder, instruction);
  if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction))
    return defineConversion(builder, instruction, llvm::isa<llvm::FPToSIInst>(instruction));
  if (llvm::isa<llvm::TruncInst>(instruction)) return defineTruth(builder, instruction);
  auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (call == nullptr) return nullptr;
  // clang is told to write casts in this way, since it would fold a constant's to poison.
  const Intrinsic::ID id = call->getIntrinsicID();
  if (id == Intrinsic::fptosi_sat || id == Intrinsic::fptoui_sat)
    return defineConversion(builder, instruction, id == Intrinsic::fptosi_sat);
  defineIntrinsic(*call);
  return nullptr;
}

}  // namespace

void defineArithmetic(llvm::Module& module) { replaceInstructions(module, definedForm); }

}  // namespace lockstep::compiler
