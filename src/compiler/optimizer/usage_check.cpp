#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>

#include "compiler/optimizer/passes.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

template <class Visit>
void forEachInlineAssembly(const llvm::Module& module, Visit visit) {
  for (const llvm::Function& function : module) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr || !call->isInlineAsm()) continue;
      visit(llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString(), instruction);
    }
  }
}

/// PTX's mnemonics are made of dotted parts, bar a few; those of RDNA3 never have a dot.
bool looksLikePtx(llvm::StringRef assembly) {
  return llvm::any_of(split(assembly, '\n'), [](llvm::StringRef line) {
    line = line.trim();
    const llvm::StringRef word = line.substr(0, line.find_first_of(" \t;"));
    if (word.empty() || word.ends_with(":") || word.starts_with("//")) return false;
    return word.starts_with("{") || word.starts_with("$(") || word.starts_with("@") ||
           word.drop_front().contains('.') ||
           llvm::is_contained<std::initializer_list<llvm::StringRef>>(
               {".reg", ".pragma", "brkpt", "exit", "ret", "trap"}, word);
  });
}

}  // namespace

bool isUndefined(const llvm::GlobalValue& value) {
  const llvm::StringRef name = value.getName();
  if (!value.isDeclaration() || value.use_empty() || name.starts_with("llvm.")) return false;
  // Dynamic shared memory is declared and never defined.
  if (value.getAddressSpace() == kSharedSpace) return false;
  const bool isSystemCall = name == "vprintf" || name == "malloc" || name == "free" ||
                            name == "__assertfail" || name == "cudaGraphSetConditional" ||
                            name == "__lockstep_submit";
  return isAmd(*value.getParent()) || !isSystemCall;
}

UsageCheck::UsageCheck(const llvm::Module& module) {
  for (const llvm::GlobalValue& value : module.global_values()) {
    if (isUndefined(value)) places_.emplace(value.getName(), firstUseOf(value));
  }
  for (const llvm::Function& kernel : llvm::make_filter_range(module, isKernel)) {
    if (const llvm::DISubprogram* source = kernel.getSubprogram())
      places_.emplace(kernel.getName(),
                      SourceLocation{source->getFilename().str(), source->getLine()});
  }
  forEachInlineAssembly(module, [&](llvm::StringRef text, const llvm::Instruction& instruction) {
    places_.emplace(text, locationOf(instruction));
  });
}

SourceLocation UsageCheck::placeOf(const llvm::Module& module, llvm::StringRef text) const {
  const auto found = places_.find(text.str());
  return found != places_.end() ? found->second : SourceLocation{module.getModuleIdentifier()};
}

void UsageCheck::rejectInlinePtx(const llvm::Module& module, const std::string& gpu) const {
  forEachInlineAssembly(module, [&](llvm::StringRef text, const llvm::Instruction&) {
    if (!looksLikePtx(text)) return;
    failAt(
        placeOf(module, text),
        "inline PTX cannot be compiled for {}: '{}'; build for an NVIDIA target, or guard it with "
        "#ifdef __LOCKSTEP_NVIDIA__",
        gpu, text.trim().split('\n').first.str());
  });
}

void UsageCheck::rejectUndefinedSymbols(const llvm::Module& module) const {
  for (const llvm::GlobalValue& value : module.global_values()) {
    if (!isUndefined(value)) continue;
    failAt(placeOf(module, value.getName()),
           "device code uses '{}', which is not defined; if another source defines it, build them "
           "together with -rdc=true",
           llvm::demangle(value.getName()));
  }
}

}  // namespace lockstep::compiler
