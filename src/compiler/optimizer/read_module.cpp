#include <llvm/AsmParser/LLParser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/SourceMgr.h>

#include "compiler/optimizer/passes.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

std::unique_ptr<llvm::Module> parseText(const IrModule& input, const std::string& layout,
                                        llvm::LLVMContext& context) {
  auto module = std::make_unique<llvm::Module>(input.name, context);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(input.bytes, input.name), {});
  llvm::SMDiagnostic problem;
  // The usual entry point also upgrades debugging information, and aborts if the IR is invalid.
  llvm::LLParser parser(input.bytes, sources, problem, module.get(), nullptr, context);
  if (parser.Run(false, [&](llvm::StringRef, llvm::StringRef) { return layout; })) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    problem.print(nullptr, stream, false);
    throw Error::fromDiagnostics(std::string(trim(text)));
  }
  return module;
}

}  // namespace

std::unique_ptr<llvm::Module> parseBitcode(const IrModule& input, llvm::LLVMContext& context) {
  auto module = llvm::parseBitcodeFile({input.bytes, input.name}, context);
  if (!module) failAt({input.name}, "cannot read clang's output: {}", toString(module.takeError()));
  return std::move(*module);
}

std::unique_ptr<llvm::Module> readModule(const IrModule& input, const std::string& triple,
                                         llvm::LLVMContext& context) {
  const llvm::Triple wanted(triple);
  std::unique_ptr<llvm::Module> module =
      input.fromClang ? parseBitcode(input, context)
                      : parseText(input, wanted.computeDataLayout(), context);
  const llvm::Triple& found = module->getTargetTriple();
  if (!found.str().empty() && found.getArch() != wanted.getArch()) {
    failAt({input.name}, "this IR was made for {}, not {}; {}", found.str(), triple,
           found.isAMDGCN() || found.getArch() == llvm::Triple::nvptx64
               ? "choose a --target of that kind"
               : "produce it for a 64-bit GPU, or without a target triple");
  }
  module->setTargetTriple(wanted);
  return module;
}

}  // namespace lockstep::compiler
