// PTX needs a variable declared before an initial value names it, and llc never declares one ahead.
// So a reference that closes a cycle goes to a stand-in, which the back end then renames.
#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "compiler/optimizer/llc_faults/passes.h"

namespace lockstep::compiler {
namespace {

using llvm::GlobalVariable;

llvm::SmallVector<GlobalVariable*> variablesNamedBy(GlobalVariable& variable) {
  llvm::SmallVector<GlobalVariable*> named;
  if (!variable.hasInitializer()) return named;
  llvm::SmallPtrSet<llvm::Constant*, 8> seen;
  for (llvm::SmallVector<llvm::Constant*> pending{variable.getInitializer()}; !pending.empty();) {
    llvm::Constant* part = pending.pop_back_val();
    if (!seen.insert(part).second) continue;
    if (auto* other = llvm::dyn_cast<GlobalVariable>(part)) named.push_back(other);
    if (llvm::isa<llvm::GlobalValue>(part)) continue;
    for (llvm::Value* operand : part->operand_values())
      pending.push_back(llvm::cast<llvm::Constant>(operand));
  }
  return named;
}

GlobalVariable* standInFor(GlobalVariable& variable) {
  // ptxas lets only a visible variable follow its declaration.
  if (variable.hasLocalLinkage()) variable.setName("__lockstep_in_cycle_");
  variable.setLinkage(llvm::GlobalValue::ExternalLinkage);
  llvm::Module& module = *variable.getParent();
  const std::string name = (variable.getName() + kAheadSuffix).str();
  return module.getOrInsertGlobal(name, variable.getValueType(), [&] {
    // The module owns it.
    return new GlobalVariable(module, variable.getValueType(), variable.isConstant(),
                              llvm::GlobalValue::ExternalLinkage, nullptr, name, nullptr,
                              llvm::GlobalValue::NotThreadLocal, variable.getAddressSpace());
  });
}

}  // namespace

void declareCyclicVariablesAhead(llvm::Module& module) {
  llvm::DenseMap<GlobalVariable*, bool> isOnPath;
  for (GlobalVariable* root : llvm::to_vector(llvm::make_pointer_range(module.globals()))) {
    if (!isOnPath.try_emplace(root, true).second) continue;
    std::vector<std::pair<GlobalVariable*, llvm::SmallVector<GlobalVariable*>>> path{
        {root, variablesNamedBy(*root)}};
    while (!path.empty()) {
      auto& [variable, unvisited] = path.back();
      if (unvisited.empty()) {
        isOnPath[variable] = false;
        path.pop_back();
      } else if (GlobalVariable* named = unvisited.pop_back_val();
                 isOnPath.try_emplace(named, true).second) {
        path.emplace_back(named, variablesNamedBy(*named));
      } else if (isOnPath[named]) {
        llvm::ValueToValueMapTy replacement;
        replacement[named] = standInFor(*named);
        variable->setInitializer(llvm::MapValue(variable->getInitializer(), replacement));
      }
    }
  }
}

}  // namespace lockstep::compiler
