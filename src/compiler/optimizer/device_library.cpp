#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/MemoryBuffer.h>

#include "compiler/optimizer/passes.h"
#include "support/error.h"

namespace lockstep::compiler {
namespace {

/// Only the bodies that get linked are ever decoded.
std::unique_ptr<llvm::Module> openLazily(const std::string& path, llvm::LLVMContext& context) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) fail("cannot read '{}': {}; reinstall lockstep", path, buffer.getError().message());
  auto library = llvm::getOwningLazyBitcodeModule(std::move(*buffer), context);
  if (!library)
    fail("cannot read '{}': {}; reinstall lockstep", path, toString(library.takeError()));
  return std::move(*library);
}

void hide(llvm::Module& module, const llvm::StringSet<>& linked) {
  for (const llvm::StringRef name : linked.keys()) {
    llvm::GlobalValue* value = module.getNamedValue(name);
    if (value == nullptr || value->isDeclaration() || value->hasAppendingLinkage()) continue;
    value->setLinkage(llvm::GlobalValue::InternalLinkage);
    if (auto* object = llvm::dyn_cast<llvm::GlobalObject>(value)) object->setComdat(nullptr);
  }
}

}  // namespace

void linkDeviceLibrary(llvm::Module& module, const std::string& path) {
  if (llvm::none_of(module, isUndefined)) return;
  std::unique_ptr<llvm::Module> library = openLazily(path, module.getContext());
  // These describe the library's own build; the program's settings are the ones that count.
  for (llvm::NamedMDNode& node : llvm::make_early_inc_range(library->named_metadata())) {
    if (node.getName() != "llvm.printf.fmts") library->eraseNamedMetadata(&node);
  }
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded, hide);
}

}  // namespace lockstep::compiler
