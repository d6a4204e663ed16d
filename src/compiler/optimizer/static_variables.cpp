// clang takes a static device variable that no host code names to be the kernels' own. Where there
// is no host code, a program reaches it through the driver, under the plain name that nvcc gives
// it.
#include <llvm/Demangle/Demangle.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {

void exposeStaticVariables(llvm::Module& module) {
  constexpr unsigned kSharedSpace = 3;
  std::vector<llvm::GlobalValue*> exposed;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (!variable.hasLocalLinkage() || !variable.getName().starts_with("_ZL") ||
        variable.getAddressSpace() == kSharedSpace)
      continue;
    // A `const` one looks like a __constant__ one, but has values, or is an empty class.
    const bool awaitsValues = variable.getInitializer()->isNullValue() &&
                              module.getDataLayout().getTypeAllocSize(variable.getValueType()) > 1;
    const std::string name = llvm::demangle(variable.getName());
    if ((variable.isConstant() && !awaitsValues) || module.getNamedValue(name) != nullptr) continue;
    variable.setName(name);
    variable.setExternallyInitialized(true);
    exposed.push_back(&variable);
  }
  llvm::appendToCompilerUsed(module, exposed);
}

}  // namespace lockstep::compiler
