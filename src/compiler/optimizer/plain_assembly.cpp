// To clang, asm that is neither volatile nor clobbers memory computes from its operands alone, so
// LLVM moves or merges it across stores and barriers. nvcc only removes it when it is unused.
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

bool mentionsAny(llvm::StringRef text, std::initializer_list<llvm::StringRef> words) {
  return llvm::any_of(words, [&](llvm::StringRef word) { return text.contains(word); });
}

/// Whether its result may differ from one time to the next. PTX has its addresses in brackets.
bool readsState(llvm::StringRef text, bool isAmd) {
  if (isAmd) return mentionsAny(text, {"_load", "_read", "_atomic", "_rtn", "s_getreg"});
  return mentionsAny(text, {"[", "%clock", "%globaltimer", "activemask", "addc", "subc", "madc"});
}

/// The call, if it is such asm.
llvm::CallInst* asPlainRead(llvm::Instruction& instruction) {
  auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr || !call->isInlineAsm()) return nullptr;
  const auto* assembly = llvm::cast<llvm::InlineAsm>(call->getCalledOperand());
  const llvm::StringRef text = assembly->getAsmString();
  const bool counts = readsState(text, isAmd(*call->getModule())) || text.contains(".cc");
  return counts && !assembly->hasSideEffects() ? call : nullptr;
}

}  // namespace

void holdPlainAssembly(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (llvm::CallInst* call = asPlainRead(instruction))
        call->removeFnAttr(llvm::Attribute::Memory);
    }
  }
}

void finishPlainAssembly(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::BasicBlock& block : llvm::reverse(function)) {
      for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::reverse(block))) {
        llvm::CallInst* call = asPlainRead(instruction);
        if (call == nullptr) continue;
        const auto* old = llvm::cast<llvm::InlineAsm>(call->getCalledOperand());
        // The carry flag is a result too, and so is memory that the asm says it writes.
        const bool hasOtherResult = old->getAsmString().contains(".cc") ||
                                    mentionsAny(old->getConstraintString(), {"~{memory}", "=*"});
        if (call->use_empty() && !hasOtherResult) {
          call->eraseFromParent();
        } else {
          call->setCalledOperand(llvm::InlineAsm::get(old->getFunctionType(), old->getAsmString(),
                                                      old->getConstraintString(), true));
        }
      }
    }
  }
}

}  // namespace lockstep::compiler
