// lockstep_printf is the one portable operation that no library can hold: NVIDIA wants the values
// packed for vprintf, and AMD wants a record whose layout follows from the format.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/AMDGPUEmitPrintf.h>

#include "compiler/optimizer/passes.h"
#include "support/error.h"

namespace lockstep::compiler {
namespace {

/// C's default promotions, for front ends that do not make them.
llvm::Value* promote(llvm::IRBuilder<>& builder, llvm::Value* value) {
  llvm::Type* type = value->getType();
  if (type->isPointerTy()) return builder.CreateAddrSpaceCast(value, builder.getPtrTy());
  if (!type->isVectorTy() && type->getScalarSizeInBits() <= 64) {
    if (type->isFloatingPointTy()) return builder.CreateFPExt(value, builder.getDoubleTy());
    if (type->isIntegerTy()) {
      llvm::Type* wide = builder.getIntNTy(type->getIntegerBitWidth() > 32 ? 64 : 32);
      return builder.CreateIntCast(value, wide, !type->isIntegerTy(1));
    }
  }
  failAt(locationOf(*builder.GetInsertPoint()),
         "only pointers, and numbers of up to 64 bits, can be printed");
}

void callVprintf(llvm::IRBuilder<>& builder, llvm::ArrayRef<llvm::Value*> operands) {
  llvm::BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  const llvm::ArrayRef<llvm::Value*> values = operands.drop_front();
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::Value* value : values) types.push_back(value->getType());
  auto* record = llvm::StructType::get(builder.getContext(), types);
  llvm::Value* packed = llvm::ConstantPointerNull::get(builder.getPtrTy());
  if (!values.empty()) packed = new llvm::AllocaInst(record, 0, "", entry.begin());
  for (const auto& [index, value] : llvm::enumerate(values)) {
    builder.CreateStore(value, builder.CreateStructGEP(record, packed, index));
  }
  builder.CreateCall(entry.getModule()->getOrInsertFunction("vprintf", builder.getInt32Ty(),
                                                            builder.getPtrTy(), builder.getPtrTy()),
                     {operands.front(), packed});
}

void lower(llvm::CallInst& call) {
  llvm::StringRef format;
  if (call.arg_empty() || !call.getType()->isVoidTy() ||
      !call.getArgOperand(0)->getType()->isPointerTy() ||
      !llvm::getConstantStringInfo(call.getArgOperand(0)->stripPointerCasts(), format)) {
    failAt(locationOf(call), "lockstep_printf takes a constant format first, and returns nothing");
  }
  llvm::IRBuilder<> builder(&call);
  llvm::SmallVector<llvm::Value*> operands;
  for (llvm::Value* operand : call.args()) operands.push_back(promote(builder, operand));
  if (!isAmd(*call.getModule())) {
    callVprintf(builder, operands);
  } else if (!format.empty()) {
    // LLVM's emitter adds blocks after the current one, which must be open.
    llvm::BasicBlock* before = call.getParent();
    llvm::BasicBlock* after = before->splitBasicBlock(&call);
    before->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(before);
    llvm::emitAMDGPUPrintfCall(builder, operands, true);
    builder.CreateBr(after);
  }
  call.eraseFromParent();
}

}  // namespace

bool lowerPortablePrintf(llvm::Module& module) {
  llvm::Function* printf = module.getFunction("lockstep_printf");
  if (printf == nullptr || !printf->isDeclaration()) return false;
  for (llvm::User* user : llvm::make_early_inc_range(printf->users())) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call != nullptr && call->getCalledOperand() == printf) lower(*call);
  }
  return true;
}

}  // namespace lockstep::compiler
