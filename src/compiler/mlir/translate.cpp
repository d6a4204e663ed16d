#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/LLVMIR/Transforms/Passes.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/InitAllDialects.h>
#include <mlir/InitAllExtensions.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Dialect/ROCDL/ROCDLToLLVMIRTranslation.h>
#include <mlir/Target/LLVMIR/Export.h>

#include "compiler/mlir/lowering.h"
#include "compiler/plugins.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

mlir::DialectRegistry supportedDialects() {
  mlir::DialectRegistry registry;
  // The host's code, which is dropped, may use any.
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  mlir::registerBuiltinDialectTranslation(registry);
  mlir::registerLLVMDialectTranslation(registry);
  mlir::registerNVVMDialectTranslation(registry);
  mlir::registerROCDLDialectTranslation(registry);
  return registry;
}

/// Translation would pass over a nested module without a word.
mlir::LogicalResult rejectNestedModules(mlir::ModuleOp module) {
  for (mlir::ModuleOp nested : module.getOps<mlir::ModuleOp>()) {
    return nested.emitError("a nested module cannot be compiled; move its contents up a level");
  }
  return mlir::success();
}

/// Null after an error, which goes to the context's handler.
std::unique_ptr<llvm::Module> translate(mlir::ModuleOp module, const std::string& name,
                                        const std::string& triple, llvm::LLVMContext& llvmContext) {
  mlir::MLIRContext* context = module.getContext();
  context->loadDialect<mlir::LLVM::LLVMDialect>();
  if (failed(rejectNestedModules(module)) || failed(lowerToLlvmDialect(module))) return nullptr;
  // The layout decides the alignment of accesses that state none.
  module->setAttr(mlir::LLVM::LLVMDialect::getDataLayoutAttrName(),
                  mlir::StringAttr::get(context, llvm::Triple(triple).computeDataLayout()));
  mlir::PassManager passes(context);
  passes.addPass(mlir::LLVM::createDIScopeForLLVMFuncOpPass());
  if (failed(passes.run(module))) return nullptr;

  // The optimizer verifies, once it has put the stack where the target wants it.
  std::unique_ptr<llvm::Module> result =
      mlir::translateModuleToLLVMIR(module, llvmContext, name, true);
  if (!result) return nullptr;
  // Translation drops the attributes that it does not know.
  for (mlir::LLVM::LLVMFuncOp function : module.getOps<mlir::LLVM::LLVMFuncOp>()) {
    if (!isMarkedAsKernel(function)) continue;
    llvm::Function& kernel = *result->getFunction(function.getName());
    kernel.addFnAttr(kKernelMark);
    if (const auto types = function->getAttrOfType<mlir::StringAttr>(kParametersMark))
      kernel.addFnAttr(kParametersMark, types.getValue());
  }
  return result;
}

std::string translateSource(const std::string& name, const std::string& source,
                            const std::string& triple) {
  mlir::MLIRContext context(supportedDialects(), mlir::MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(source, name), {});
  std::string diagnostics;
  llvm::raw_string_ostream diagnosticStream(diagnostics);
  const mlir::SourceMgrDiagnosticHandler handler(sources, &context, diagnosticStream);

  const auto module = mlir::parseSourceFile<mlir::ModuleOp>(sources, &context);
  llvm::LLVMContext llvmContext;
  const auto translated = module ? translate(*module, name, triple, llvmContext) : nullptr;
  if (!translated) throw Error::fromDiagnostics(std::string(trim(diagnostics)));
  std::string text;
  llvm::raw_string_ostream stream(text);
  translated->print(stream, nullptr);
  return text;
}

}  // namespace
}  // namespace lockstep::compiler

void lockstepTranslateMlir(const std::string& name, const std::string& source,
                           const std::string& triple, std::string& text) {
  text = lockstep::compiler::translateSource(name, source, triple);
}
