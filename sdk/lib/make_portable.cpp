// make_portable INPUT OUTPUT [--any-target]
//
// Removes what ties a module to one GPU model, wave size or denormal mode: the library's functions
// take those from the program that they are linked into. --any-target is for libclc, and also
// unties it from its vendor.
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

namespace {

constexpr unsigned kGlobalSpace = 1;
constexpr unsigned kConstantSpace = 4;

void untieFromModel(llvm::Module& module) {
  llvm::AttributeMask tied;
  for (const char* name : {"frame-pointer", "target-cpu", "target-features", "denormal-fp-math",
                           "denormal-fp-math-f32", "uniform-work-group-size"})
    tied.addAttribute(name);
  for (llvm::Function& function : module) {
    function.removeFnAttrs(tied);
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) call->removeFnAttrs(tied);
      // OpenCL lets division and square roots be inexact.
      instruction.setMetadata(llvm::LLVMContext::MD_fpmath, nullptr);
    }
  }
  for (llvm::NamedMDNode& node : llvm::make_early_inc_range(module.named_metadata()))
    module.eraseNamedMetadata(&node);
  if (llvm::GlobalVariable* used = module.getNamedGlobal("llvm.compiler.used"))
    used->eraseFromParent();
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    if (!variable.getName().starts_with("__hip_cuid_")) continue;
    variable.removeDeadConstantUsers();
    variable.eraseFromParent();
  }
}

/// Always, whatever the target and optimisation level.
void fuseMultiplyAdds(llvm::Module& module) {
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (function.getIntrinsicID() != llvm::Intrinsic::fmuladd) continue;
    function.replaceAllUsesWith(llvm::Intrinsic::getOrInsertDeclaration(
        &module, llvm::Intrinsic::fma, function.getReturnType()));
    function.eraseFromParent();
  }
}

/// The constant bank is small, and slow when lanes differ. No pointer to a table is passed to a
/// function; the verifier would object if one were.
void moveTablesToGlobalMemory(llvm::Module& module) {
  for (llvm::GlobalVariable& table : llvm::make_early_inc_range(module.globals())) {
    if (table.getAddressSpace() != kConstantSpace) continue;
    llvm::convertUsersOfConstantsToInstructions(&table);
    table.mutateType(llvm::PointerType::get(module.getContext(), kGlobalSpace));
  }
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (instruction.getType() == llvm::PointerType::get(module.getContext(), kConstantSpace))
        instruction.mutateType(llvm::PointerType::get(module.getContext(), kGlobalSpace));
    }
  }
}

}  // namespace

int main(int count, char** words) {
  llvm::LLVMContext context;
  llvm::SMDiagnostic problem;
  const std::unique_ptr<llvm::Module> module =
      count >= 3 ? llvm::parseIRFile(words[1], problem, context) : nullptr;
  if (!module) {
    problem.print("make_portable", llvm::errs());
    return 1;
  }
  untieFromModel(*module);
  if (count > 3) {
    module->setTargetTriple({});
    module->setDataLayout("");
    fuseMultiplyAdds(*module);
    moveTablesToGlobalMemory(*module);
  }
  if (llvm::verifyModule(*module, &llvm::errs())) return 1;
  std::error_code error;
  llvm::raw_fd_ostream output(words[2], error);
  llvm::WriteBitcodeToFile(*module, output);
  return error ? 1 : 0;
}
