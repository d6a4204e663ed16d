#include "compiler/optimizer/check_lines.h"

#include <llvm/IR/DebugInfoMetadata.h>

#include "compiler/optimizer/note_builder.h"
#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

bool hasLine(const llvm::Instruction& instruction) {
  return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
}

/// The nearest instruction with a line that uses a load's value, or that gives a store its own.
const llvm::Instruction* findRelative(const llvm::Instruction& access) {
  constexpr size_t kFurthest = 32;
  llvm::SmallVector<const llvm::Value*> found{&access};
  for (size_t next = 0; next < std::min(found.size(), kFurthest); ++next) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(found[next]);
    if (instruction == nullptr) continue;
    if (hasLine(*instruction) && !llvm::isa<llvm::PHINode>(instruction)) return instruction;
    if (llvm::isa<llvm::LoadInst>(access)) {
      llvm::append_range(found, instruction->users());
    } else {
      llvm::append_range(found, instruction->operand_values());
    }
  }
  return nullptr;
}

bool storesOutsideTheStack(const llvm::Instruction& instruction) {
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
  return store != nullptr &&
         !llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(store->getPointerOperand()));
}

}  // namespace

bool isUsersCode(const llvm::Function& function) {
  return function.getSubprogram() != nullptr && !isInLibrary(*function.getSubprogram());
}

void keepStoresApart(llvm::Function& function) {
  for (llvm::BasicBlock& block : function) {
    const bool endsLoop = block.getTerminator()->hasMetadata(llvm::LLVMContext::MD_loop);
    if (!endsLoop && llvm::none_of(block, storesOutsideTheStack)) continue;
    // LLVM merges no inline assembly, and nothing across it. This one touches no memory of ours.
    NoteBuilder builder(block.getTerminator());
    llvm::CallInst* wedge = builder.CreateCall(
        llvm::InlineAsm::get(llvm::FunctionType::get(builder.getVoidTy(), false), "", "", true));
    wedge->setOnlyAccessesInaccessibleMemory();
    wedge->setDoesNotThrow();
    wedge->addFnAttr(llvm::Attribute::WillReturn);
  }
}

void settleLines(llvm::Function& function) {
  moveLibraryLinesToCallers(function);
  for (llvm::BasicBlock& block : function) {
    unsigned lastLine = 0;
    for (llvm::Instruction& instruction : block) {
      if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) ||
          NoteBuilder::isNote(instruction))
        continue;
      if (const llvm::Instruction* relative = findRelative(instruction))
        instruction.setDebugLoc(relative->getDebugLoc());
      const unsigned line = hasLine(instruction) ? instruction.getDebugLoc().getLine() : 0;
      if (std::exchange(lastLine, line) != line) NoteBuilder(&instruction).holdAccesses();
    }
  }
}

}  // namespace lockstep::compiler
