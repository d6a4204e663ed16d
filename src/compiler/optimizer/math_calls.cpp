#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/optimizer/passes.h"
#include "support/error.h"

namespace lockstep::compiler {
namespace {

namespace Intrinsic = llvm::Intrinsic;
using Operands = llvm::SmallVector<llvm::Value*, 2>;

/// The C function that does the instruction's work; empty if llc does it exactly.
llvm::StringRef libraryNameOf(const llvm::Instruction& instruction) {
  if (instruction.getOpcode() == llvm::Instruction::FRem) return "fmod";
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  switch (call != nullptr ? call->getIntrinsicID() : Intrinsic::not_intrinsic) {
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
    case Intrinsic::sinh:
    case Intrinsic::tan:
    case Intrinsic::tanh:
      return Intrinsic::getBaseName(call->getIntrinsicID()).rsplit('.').second;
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
  const llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      fmt::format("__lockstep_{}{}", name.str(), inDouble ? "" : "f"),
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

llvm::Value* callLibrary(llvm::Instruction& instruction, llvm::StringRef name) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const Operands operands(call != nullptr ? call->args() : instruction.operands());
  if (operands.front()->getType()->getScalarSizeInBits() > 64) {
    failAt(locationOf(instruction), "GPUs have no {} for a type wider than double", name.str());
  }
  llvm::IRBuilder<> builder(&instruction);
  if (name != "sincos") return callPerElement(builder, name, operands);
  llvm::Value* pair = llvm::PoisonValue::get(instruction.getType());
  pair = builder.CreateInsertValue(pair, callPerElement(builder, "sin", operands), 0);
  return builder.CreateInsertValue(pair, callPerElement(builder, "cos", operands), 1);
}

}  // namespace

void callMathLibrary(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction :
         llvm::make_early_inc_range(llvm::instructions(function))) {
      const llvm::StringRef name = libraryNameOf(instruction);
      if (name.empty()) continue;
      instruction.replaceAllUsesWith(callLibrary(instruction, name));
      instruction.eraseFromParent();
    }
  }
}

}  // namespace lockstep::compiler
