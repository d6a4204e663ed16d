// clang gives an access the alignment of the array of bytes that it was cast from, and then splits
// it. nvcc does not, so on its hardware a bad offset into dynamic shared memory is a fault.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

void align(llvm::Instruction& instruction) {
  llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
  if (pointer == nullptr || !llvm::getLoadStoreType(&instruction)->isSingleValueType()) return;
  while (auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer)) {
    if (step->getSourceElementType()->isStructTy()) return;  // It may be packed.
    pointer = step->getPointerOperand();
  }
  auto* global = llvm::dyn_cast<llvm::GlobalVariable>(pointer->stripPointerCasts());
  if (global == nullptr || global->getAddressSpace() != kSharedSpace || !global->isDeclaration())
    return;
  global->setAlignment(std::max(global->getAlign().valueOrOne(), llvm::Align(16)));
  llvm::Type* scalar = llvm::getLoadStoreType(&instruction)->getScalarType();
  llvm::setLoadStoreAlignment(&instruction,
                              std::max(llvm::getLoadStoreAlignment(&instruction),
                                       instruction.getDataLayout().getABITypeAlign(scalar)));
}

}  // namespace

void alignDynamicSharedAccesses(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) align(instruction);
  }
}

}  // namespace lockstep::compiler
