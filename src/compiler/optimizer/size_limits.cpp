// The sizes past which ptxas refuses a module. The virtual GPU would too, but only here is the
// kernel's source line known, and nvcc fails as it builds.
#include <llvm/ADT/SetVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/optimizer/passes.h"
#include "support/error.h"
#include "target/target.h"

namespace lockstep::compiler {
namespace {

uint64_t bytesOf(const llvm::GlobalVariable& variable) {
  return variable.isDeclaration()
             ? 0
             : variable.getDataLayout().getTypeAllocSize(variable.getValueType()).getFixedValue();
}

uint64_t parameterBytes(const llvm::Function& kernel) {
  const llvm::DataLayout& layout = kernel.getDataLayout();
  uint64_t end = 0;
  for (const llvm::Argument& parameter : kernel.args()) {
    llvm::Type* type =
        parameter.hasByValAttr() ? parameter.getParamByValType() : parameter.getType();
    end = llvm::alignTo(end, layout.getABITypeAlign(type)) + layout.getTypeAllocSize(type);
  }
  return end;
}

/// Of the variables that the kernel and its callees name.
uint64_t sharedBytes(const llvm::Function& kernel) {
  llvm::SetVector<const llvm::Value*> reached;
  reached.insert(&kernel);
  const auto reachOperandsOf = [&](const llvm::User& user) {
    for (const llvm::Value* operand : user.operand_values()) {
      if (llvm::isa<llvm::GlobalObject, llvm::ConstantExpr>(operand)) reached.insert(operand);
    }
  };
  uint64_t bytes = 0;
  for (size_t next = 0; next < reached.size(); ++next) {
    if (const auto* function = llvm::dyn_cast<llvm::Function>(reached[next])) {
      if (function == &kernel || !isKernel(*function))
        llvm::for_each(llvm::instructions(*function), reachOperandsOf);
    } else if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(reached[next])) {
      bytes += variable->getAddressSpace() == kSharedSpace ? bytesOf(*variable) : 0;
    } else {
      reachOperandsOf(*llvm::cast<llvm::User>(reached[next]));
    }
  }
  return bytes;
}

uint64_t constantBytes(const llvm::Module& module) {
  uint64_t end = 0;
  for (const llvm::GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() == kConstantSpace)
      end = llvm::alignTo(end, variable.getAlign().valueOrOne()) + bytesOf(variable);
  }
  return end;
}

void moveToGlobalMemory(llvm::GlobalVariable& old) {
  // The module owns it.
  auto* moved = new llvm::GlobalVariable(*old.getParent(), old.getValueType(), true,
                                         old.getLinkage(), old.getInitializer(), "", &old,
                                         old.getThreadLocalMode(), kGlobalSpace);
  moved->copyAttributesFrom(&old);
  moved->takeName(&old);
  llvm::Type* generic = llvm::PointerType::get(old.getContext(), kGenericSpace);
  llvm::ConstantExpr::getAddrSpaceCast(&old, generic)
      ->replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(moved, generic));
  old.removeDeadConstantUsers();
}

}  // namespace

void relieveConstantMemory(llvm::Module& module) {
  if (constantBytes(module) <= kMostConstantBytes) return;
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    // The host can set only those that the source calls __constant__.
    if (variable.getAddressSpace() != kConstantSpace || !variable.hasDefinitiveInitializer())
      continue;
    moveToGlobalMemory(variable);
    if (variable.use_empty()) variable.eraseFromParent();
  }
}

void enforceSizeLimits(llvm::Module& module, const Target& target, const UsageCheck& usage) {
  if (const uint64_t bytes = constantBytes(module); bytes > kMostConstantBytes) {
    failAt({module.getModuleIdentifier()},
           "the __constant__ variables take {} bytes, and the limit is {}; make some __device__",
           bytes, kMostConstantBytes);
  }
  for (llvm::Function& kernel : llvm::make_filter_range(module, isKernel)) {
    const auto limit = [&](uint64_t bytes, uint64_t most, const char* what, const char* advice) {
      if (bytes <= most) return;
      failAt(usage.placeOf(module, kernel.getName()),
             "kernel '{}' has {} bytes of {}, and the limit for {} is {}; {}",
             llvm::demangle(kernel.getName()), bytes, what, target.name, most, advice);
    };
    limit(sharedBytes(kernel), target.mostStaticSharedBytes(), "static shared memory",
          "for more, use dynamic shared memory and cudaFuncAttributeMaxDynamicSharedMemorySize");
    const uint64_t parameters = parameterBytes(kernel);
    limit(parameters, target.mostParameterBytes(), "parameters", "pass a pointer instead");
    if (parameters > kMostSmallParameterBytes) kernel.addFnAttr(kLargeParametersMark);
  }
}

}  // namespace lockstep::compiler
