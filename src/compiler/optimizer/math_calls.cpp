#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/optimizer/passes.h"
#include "support/error.h"

namespace lockstep::compiler {
namespace {

namespace Intrinsic = llvm::Intrinsic;
using Operands = llvm::SmallVector<llvm::Value*, 2>;

Intrinsic::ID intrinsicOf(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

/// The C function that does the instruction's work; empty if none is needed.
llvm::StringRef libraryNameOf(const llvm::Instruction& instruction) {
  if (instruction.getOpcode() == llvm::Instruction::FRem) return "fmod";
  switch (const Intrinsic::ID id = intrinsicOf(instruction)) {
    case Intrinsic::acos:
    case Intrinsic::asin:
    case Intrinsic::atan:
    case Intrinsic::atan2:
    case Intrinsic::cos:
    case Intrinsic::cosh:
    case Intrinsic::exp:
    case Intrinsic::exp10:
    case Intrinsic::exp2:
    case Intrinsic::log:
    case Intrinsic::log10:
    case Intrinsic::log2:
    case Intrinsic::pow:
    case Intrinsic::sin:
    case Intrinsic::sincos:
    case Intrinsic::sincospi:
    case Intrinsic::sinh:
    case Intrinsic::tan:
    case Intrinsic::tanh:
      return Intrinsic::getBaseName(id).rsplit('.').second;
    case Intrinsic::powi:
      return "pow";
    default:
      return {};
  }
}

/// Half types are computed in float. An integer operand, powi's, needs a double to be exact.
llvm::Value* callScalar(llvm::IRBuilder<>& builder, llvm::StringRef name, Operands operands) {
  llvm::Type* given = operands.front()->getType();
  const bool inDouble = given->isDoubleTy() || operands.back()->getType()->isIntegerTy();
  llvm::Type* type = inDouble ? builder.getDoubleTy() : builder.getFloatTy();
  for (llvm::Value*& operand : operands) {
    operand = operand->getType()->isIntegerTy() ? builder.CreateSIToFP(operand, type)
                                                : builder.CreateFPExt(operand, type);
  }
  const llvm::SmallVector<llvm::Type*, 2> parameters(operands.size(), type);
  const bool isFast =
      !inDouble && builder.GetInsertBlock()->getParent()->hasFnAttribute(kFastFunctionsMark) &&
      llvm::is_contained(
          {"exp", "exp10", "log", "log2", "log10", "sin", "cos", "tan", "tanh", "pow"}, name);
  const llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      fmt::format("{}{}{}", isFast ? "__nv_fast_" : "__lockstep_", name.str(), inDouble ? "" : "f"),
      llvm::FunctionType::get(type, parameters, false));
  return builder.CreateFPTrunc(builder.CreateCall(callee, operands), given);
}

llvm::Value* callPerElement(llvm::IRBuilder<>& builder, llvm::StringRef name,
                            const Operands& operands) {
  auto* type = llvm::dyn_cast<llvm::FixedVectorType>(operands.front()->getType());
  if (type == nullptr) return callScalar(builder, name, operands);
  llvm::Value* result = llvm::PoisonValue::get(type);
  for (unsigned index = 0; index < type->getNumElements(); ++index) {
    Operands elements = operands;
    for (llvm::Value*& element : elements) {
      if (element->getType()->isVectorTy()) element = builder.CreateExtractElement(element, index);
    }
    result = builder.CreateInsertElement(result, callScalar(builder, name, elements), index);
  }
  return result;
}

llvm::Value* makePair(llvm::IRBuilder<>& builder, llvm::Value* first, llvm::Value* second) {
  llvm::Value* pair =
      llvm::PoisonValue::get(llvm::StructType::get(first->getType(), second->getType()));
  return builder.CreateInsertValue(builder.CreateInsertValue(pair, first, 0), second, 1);
}

llvm::Value* callLibrary(llvm::Instruction& instruction, llvm::StringRef name) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const Operands operands(call != nullptr ? call->args() : instruction.operands());
  if (operands.front()->getType()->getScalarSizeInBits() > 64) {
    failAt(locationOf(instruction), "GPUs have no {} for a type wider than double", name.str());
  }
  llvm::IRBuilder<> builder(&instruction);
  if (!name.consume_front("sincos")) return callPerElement(builder, name, operands);
  llvm::Value* sine = callPerElement(builder, "sin" + name.str(), operands);
  return makePair(builder, sine, callPerElement(builder, "cos" + name.str(), operands));
}

llvm::Value* roundToInteger(llvm::Instruction& instruction, Intrinsic::ID rounding) {
  llvm::IRBuilder<> builder(&instruction);
  llvm::Value* rounded = builder.CreateUnaryIntrinsic(rounding, instruction.getOperand(0));
  return builder.CreateIntrinsic(instruction.getType(), Intrinsic::fptosi_sat, {rounded});
}

llvm::Value* splitOffFraction(llvm::Instruction& instruction) {
  llvm::IRBuilder<> builder(&instruction);
  llvm::Value* x = instruction.getOperand(0);
  llvm::Value* whole = builder.CreateUnaryIntrinsic(Intrinsic::trunc, x);
  // An infinity has no fraction, though the difference is NaN.
  llvm::Value* fraction = builder.CreateSelect(builder.CreateFCmpOEQ(x, whole),
                                               llvm::Constant::getNullValue(x->getType()),
                                               builder.CreateFSub(x, whole));
  return makePair(builder, builder.CreateCopySign(fraction, x), whole);
}

/// llc's own expansion for 16-bit floats goes wrong far out of range. A double holds the result.
llvm::Value* scaleInDouble(llvm::Instruction& instruction) {
  llvm::IRBuilder<> builder(&instruction);
  llvm::Type* type = instruction.getType();
  llvm::Value* wide =
      builder.CreateFPExt(instruction.getOperand(0), type->getWithNewType(builder.getDoubleTy()));
  return builder.CreateFPTrunc(builder.CreateLdexp(wide, instruction.getOperand(1)), type);
}

/// Null if llc does the instruction exactly.
llvm::Value* replacementFor(llvm::Instruction& instruction) {
  switch (intrinsicOf(instruction)) {
    case Intrinsic::lrint:
    case Intrinsic::llrint:
      return roundToInteger(instruction, Intrinsic::rint);
    case Intrinsic::lround:
    case Intrinsic::llround:
      return roundToInteger(instruction, Intrinsic::round);
    case Intrinsic::ldexp:
      return instruction.getType()->getScalarSizeInBits() == 16 ? scaleInDouble(instruction)
                                                                : nullptr;
    case Intrinsic::modf:
      return splitOffFraction(instruction);
    default:
      const llvm::StringRef name = libraryNameOf(instruction);
      return name.empty() ? nullptr : callLibrary(instruction, name);
  }
}

}  // namespace

void callMathLibrary(llvm::Module& module) { replaceInstructions(module, replacementFor); }

}  // namespace lockstep::compiler
