#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/optimizer/passes.h"
#include "support/library_files.h"

namespace lockstep::compiler {
namespace {

/// LLVM has no setter for the emission kind, so this is a copy with that one field changed.
llvm::DICompileUnit* withOnlyDirectives(const llvm::DICompileUnit& unit) {
  return llvm::DICompileUnit::getDistinct(
      unit.getContext(), unit.getSourceLanguage(), unit.getFile(), unit.getProducer(),
      unit.isOptimized(), unit.getFlags(), unit.getRuntimeVersion(), "",
      llvm::DICompileUnit::DebugDirectivesOnly, nullptr, nullptr, nullptr, nullptr, nullptr, 0,
      false, false, llvm::DICompileUnit::DebugNameTableKind::None, false, "", "");
}

}  // namespace

void keepOnlyLineDirectives(llvm::Module& module) {
  const auto hasOnlyDirectives = [](const llvm::DICompileUnit* unit) {
    return unit->isDebugDirectivesOnly();
  };
  if (llvm::all_of(module.debug_compile_units(), hasOnlyDirectives)) return;
  llvm::stripNonLineTableDebugInfo(module);

  llvm::DebugInfoFinder finder;
  finder.processModule(module);
  llvm::NamedMDNode* list = module.getOrInsertNamedMetadata("llvm.dbg.cu");
  list->clearOperands();
  for (const llvm::DICompileUnit* unit : finder.compile_units()) {
    llvm::DICompileUnit* replacement = withOnlyDirectives(*unit);
    list->addOperand(replacement);
    for (llvm::DISubprogram* subprogram : finder.subprograms()) {
      if (subprogram->getUnit() == unit) subprogram->replaceUnit(replacement);
    }
  }
}

bool isInLibrary(const llvm::DIScope& scope) {
  const llvm::StringRef file = scope.getFilename();
  return isLibraryFile(file.starts_with("/") ? file.str()
                                             : (scope.getDirectory() + "/" + file).str());
}

void moveLibraryLinesToCallers(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const llvm::DILocation* place = instruction.getDebugLoc().get();
    while (place != nullptr && (place->getLine() == 0 || isInLibrary(*place->getScope())))
      place = place->getInlinedAt();
    if (place != nullptr) instruction.setDebugLoc(place);
  }
}

SourceLocation locationOf(const llvm::Instruction& instruction) {
  const llvm::DILocation* line = instruction.getDebugLoc().get();
  if (line == nullptr || line->getLine() == 0)
    return {instruction.getModule()->getModuleIdentifier()};
  return {line->getFilename().str(), line->getLine(), line->getColumn()};
}

SourceLocation firstUseOf(const llvm::GlobalValue& value) {
  SourceLocation first{value.getParent()->getModuleIdentifier()};
  for (const llvm::User* user : value.users()) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user);
    const SourceLocation place = instruction != nullptr ? locationOf(*instruction) : first;
    if (place.line != 0 && (first.line == 0 || place.line < first.line)) first = place;
  }
  return first;
}

}  // namespace lockstep::compiler
