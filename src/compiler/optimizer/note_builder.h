#pragma once

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/Module.h>

#include "compiler/address_spaces.h"
#include "support/check_notes.h"

namespace lockstep::compiler {

/// The name of the structure that holds a variable and its red zone starts with this.
constexpr const char* kZonedType = "lockstep.zoned";

/// Inserts before an instruction, at that one's source line.
class NoteBuilder : public llvm::IRBuilder<> {
 public:
  explicit NoteBuilder(llvm::Instruction* before) : IRBuilder(before) {}

  void note(Note fixed, llvm::Value* first = nullptr, llvm::Value* second = nullptr) {
    llvm::Value* words = llvm::Constant::getNullValue(llvm::FixedVectorType::get(getInt64Ty(), 2));
    if (first != nullptr) words = CreateInsertElement(words, word(first), uint64_t{0});
    if (second != nullptr) words = CreateInsertElement(words, word(second), uint64_t{1});
    CreateAlignedStore(words, CreateIntToPtr(getInt64(fixed.address()), getPtrTy(kGlobalSpace)),
                       llvm::Align(16), /*isVolatile=*/true);
  }

  /// Keeps other accesses on their side of this place.
  void holdAccesses() {
    CreateCall(
        llvm::InlineAsm::get(llvm::FunctionType::get(getVoidTy(), false), "", "~{memory}", true));
  }

  /// A note that says something about the order of the accesses around it.
  void noteInPlace(Note fixed) {
    holdAccesses();
    note(fixed);
    holdAccesses();
  }

  llvm::Value* word(llvm::Value* value) {
    return value->getType()->isPointerTy() ? CreatePtrToInt(value, getInt64Ty())
                                           : CreateZExt(value, getInt64Ty());
  }

  /// A string in global memory.
  llvm::Value* nameOf(const llvm::Value& variable) {
    llvm::Module* module = GetInsertBlock()->getModule();
    const llvm::StringRef name = variable.getName().split('.').first;
    const std::string symbol = "__lockstep_name_" + name.str();
    if (llvm::GlobalVariable* made = module->getNamedGlobal(symbol)) return made;
    return CreateGlobalString(name, symbol, kGlobalSpace, module);
  }

  static bool isNote(const llvm::Instruction& instruction) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    if (store == nullptr || !store->isVolatile()) return false;
    // The optimiser may have merged the notes of two paths.
    llvm::SmallVector<const llvm::Value*, 2> addresses;
    llvm::getUnderlyingObjects(store->getPointerOperand(), addresses);
    const auto* address = llvm::dyn_cast<llvm::ConstantExpr>(addresses.front());
    return address != nullptr && address->getOpcode() == llvm::Instruction::IntToPtr;
  }
};

}  // namespace lockstep::compiler
