// A reference promises clang an object, so LLVM reads through it ahead of the test that guards the
// read. Kernels bind references to elements past the end of an array, and nvcc lets them.
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

llvm::AttributeList withoutPromises(llvm::LLVMContext& context, llvm::AttributeList list) {
  llvm::AttributeMask promises;
  promises.addAttribute(llvm::Attribute::Dereferenceable)
      .addAttribute(llvm::Attribute::DereferenceableOrNull)
      .addAttribute(llvm::Attribute::NonNull);
  for (const unsigned index : list.indexes())
    list = list.removeAttributesAtIndex(context, index, promises);
  return list;
}

}  // namespace

void distrustReferences(llvm::Module& module) {
  llvm::LLVMContext& context = module.getContext();
  for (llvm::Function& function : module) {
    if (function.isIntrinsic()) continue;
    function.setAttributes(withoutPromises(context, function.getAttributes()));
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call != nullptr && !llvm::isa<llvm::IntrinsicInst>(call))
        call->setAttributes(withoutPromises(context, call->getAttributes()));
    }
  }
}

}  // namespace lockstep::compiler
