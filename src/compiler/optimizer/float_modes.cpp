// What -ftz, -prec-div and -prec-sqrt ask for, as the marks on each function have it.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

using llvm::Instruction;
using llvm::Value;

constexpr const char* kDenormalMode = "denormal-fp-math-f32";
constexpr const char* kFlushingMode = "preserve-sign,preserve-sign";

void allowApproximation(Instruction& instruction) {
  if (!isAmd(*instruction.getModule())) return instruction.setHasApproxFunc(true);
  constexpr float kUlps = 2.5F;
  instruction.setMetadata(llvm::LLVMContext::MD_fpmath,
                          llvm::MDBuilder(instruction.getContext()).createFPMath(kUlps));
}

Value* approximated(Instruction& instruction) {
  if (!instruction.getType()->getScalarType()->isFloatTy()) return nullptr;
  const llvm::Function& function = *instruction.getFunction();
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::sqrt &&
      function.hasFnAttribute(kInexactRootMark))
    allowApproximation(instruction);
  if (instruction.getOpcode() != Instruction::FDiv ||
      !function.hasFnAttribute(kInexactDivisionMark))
    return nullptr;
  if (isAmd(*function.getParent()) || function.hasFnAttribute(kFastDivisionMark)) {
    allowApproximation(instruction);
  } else if (instruction.getType()->isFloatTy() &&
             !llvm::isa<llvm::Constant>(instruction.getOperand(1))) {
    return llvm::IRBuilder<>(&instruction)
        .CreateIntrinsic(llvm::Intrinsic::nvvm_div_full,
                         {instruction.getOperand(0), instruction.getOperand(1)});
  }
  return nullptr;
}

/// NVIDIA's intrinsics ignore the function's mode; each has a twin that flushes.
void useFlushingTwin(llvm::IntrinsicInst& call) {
  const llvm::StringRef name = llvm::Intrinsic::getBaseName(call.getIntrinsicID());
  const auto isFloat = [](const Value* value) { return value->getType()->isFloatTy(); };
  // A conversion to a half gives zero for a subnormal float, or rounds it away from zero as told.
  if (!name.starts_with("llvm.nvvm.") || name.contains("f2h") ||
      (!isFloat(&call) && llvm::none_of(call.args(), isFloat)))
    return;
  const std::string twin =
      name.ends_with(".f") ? name.drop_back(2).str() + ".ftz.f" : name.str() + ".ftz";
  const llvm::Intrinsic::ID id = llvm::Intrinsic::lookupIntrinsicID(twin);
  if (id == llvm::Intrinsic::not_intrinsic || id == call.getIntrinsicID()) return;
  call.setCalledFunction(llvm::Intrinsic::getOrInsertDeclaration(
      call.getModule(), id, call.getType(), call.getFunctionType()->params()));
}

/// The library takes numbers apart as integers, which no mode flushes.
void flushArguments(llvm::CallInst& call) {
  constexpr uint32_t kSign = 0x80000000;
  constexpr uint32_t kExponent = 0x7f800000;
  llvm::IRBuilder<> builder(&call);
  for (llvm::Use& argument : call.args()) {
    if (!argument->getType()->isFloatTy()) continue;
    Value* bits = builder.CreateBitCast(argument, builder.getInt32Ty());
    Value* isTiny = builder.CreateIsNull(builder.CreateAnd(bits, kExponent));
    argument.set(builder.CreateBitCast(
        builder.CreateSelect(isTiny, builder.CreateAnd(bits, kSign), bits), builder.getFloatTy()));
  }
}

}  // namespace

void applyFloatModes(llvm::Module& module) {
  replaceInstructions(module, approximated);
  for (llvm::Function& function : module) {
    if (function.hasFnAttribute(kFlushMark)) function.addFnAttr(kDenormalMode, kFlushingMode);
  }
}

void flushLibraryArguments(llvm::Module& module) {
  for (llvm::Function& callee : module) {
    const llvm::StringRef name = callee.getName();
    // These give exact results about the number itself, with nvcc too.
    const bool isExact = llvm::any_of(std::array{"logb", "frexp", "wave_", "atomic_"},
                                      [&](const char* part) { return name.contains(part); });
    if (!callee.isDeclaration() || !name.starts_with("__lockstep_") || isExact) continue;
    for (llvm::User* user : callee.users()) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (call != nullptr && call->getFunction()->hasFnAttribute(kFlushMark)) flushArguments(*call);
    }
  }
}

void spreadFlushing(llvm::Module& module) {
  const auto flushes = [](const llvm::Function& function) {
    return function.hasFnAttribute(kFlushMark);
  };
  const bool allKernelsFlush = llvm::all_of(module, [&](const llvm::Function& function) {
    return !isKernel(function) || flushes(function);
  });
  if (llvm::none_of(module, flushes)) return;
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || !(allKernelsFlush || flushes(function))) continue;
    function.addFnAttr(kDenormalMode, kFlushingMode);
    for (llvm::BasicBlock& block : function) {
      for (Instruction& instruction : block) {
        if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) useFlushingTwin(*call);
      }
    }
  }
}

}  // namespace lockstep::compiler
