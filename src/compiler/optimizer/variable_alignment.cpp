// A program that reads an array of floats through a float4* counts on the array being aligned for
// that. Whether it is depends on the order of the variables, which is not the same here as with
// nvcc. So each variable gets the alignment of its widest access, and only a bad offset faults.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

constexpr uint64_t kWidestAccess = 16;

void alignVariablesBehind(const llvm::Value* pointer, llvm::MaybeAlign wanted) {
  const llvm::Align alignment = std::min(wanted.valueOrOne(), llvm::Align(kWidestAccess));
  if (alignment == 1) return;
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  for (const llvm::Value* object : objects) {
    if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(const_cast<llvm::Value*>(object))) {
      local->setAlignment(std::max(local->getAlign(), alignment));
    } else if (auto* global =
                   llvm::dyn_cast<llvm::GlobalVariable>(const_cast<llvm::Value*>(object))) {
      if (global->getAlign().valueOrOne() < alignment) global->setAlignment(alignment);
    }
  }
}

/// The accesses of another function, or through a stored pointer, cannot be followed.
void alignEscapingArray(const llvm::Value* pointer, const llvm::DataLayout& layout) {
  if (!pointer->getType()->isPointerTy()) return;
  const llvm::Value* object = llvm::getUnderlyingObject(pointer, /*MaxLookup=*/0);
  const auto* local = llvm::dyn_cast<llvm::AllocaInst>(object);
  const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(object);
  llvm::Type* type = local != nullptr    ? local->getAllocatedType()
                     : global != nullptr ? global->getValueType()
                                         : nullptr;
  if (type == nullptr || !type->isSized() || (global != nullptr && global->isConstant())) return;
  const uint64_t bytes = layout.getTypeAllocSize(type);
  alignVariablesBehind(object, llvm::commonAlignment(llvm::Align(kWidestAccess), bytes));
}

void alignFor(const llvm::Instruction& instruction) {
  if (const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction)) {
    alignVariablesBehind(pointer, llvm::getLoadStoreAlignment(&instruction));
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
      alignEscapingArray(store->getValueOperand(), instruction.getDataLayout());
  } else if (const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    alignVariablesBehind(block->getRawDest(), block->getDestAlign());
    if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(block))
      alignVariablesBehind(copy->getRawSource(), copy->getSourceAlign());
  } else if (llvm::isa<llvm::CallInst, llvm::PtrToIntInst>(instruction) &&
             !llvm::isa<llvm::LifetimeIntrinsic>(instruction)) {
    for (const llvm::Value* operand : instruction.operand_values())
      alignEscapingArray(operand, instruction.getDataLayout());
  }
}

}  // namespace

void alignVariablesForAccesses(llvm::Module& module) {
  for (const llvm::Function& function : module) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) alignFor(instruction);
  }
}

}  // namespace lockstep::compiler
