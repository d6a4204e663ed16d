// Makes one flat module of the device's code.
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/GPU/IR/GPUDialect.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>

#include "compiler/mlir/lowering.h"
#include "compiler/plugins.h"

namespace lockstep::compiler {
namespace {

namespace gpu = mlir::gpu;

/// Beside a gpu.module, all else is the host's unless it is a kernel or a kernel uses it.
void dropHostCode(mlir::ModuleOp module) {
  llvm::SetVector<mlir::Operation*> kept;
  for (mlir::Operation& operation : module.getOps()) {
    if (isMarkedAsKernel(&operation)) kept.insert(&operation);
  }
  for (size_t next = 0; next < kept.size(); ++next) {
    const auto uses = mlir::SymbolTable::getSymbolUses(kept[next]);
    if (!uses) continue;
    for (const mlir::SymbolTable::SymbolUse& use : *uses) {
      if (auto* used = module.lookupSymbol(use.getSymbolRef().getRootReference()))
        kept.insert(used);
    }
  }
  for (mlir::Operation& operation : llvm::make_early_inc_range(llvm::reverse(*module.getBody()))) {
    if (!kept.contains(&operation) && !mlir::isa<gpu::GPUModuleOp>(operation)) operation.erase();
  }
}

/// A name that several modules have is prefixed with each module's own.
mlir::LogicalResult flatten(mlir::ModuleOp module) {
  const auto parts = llvm::to_vector(module.getOps<gpu::GPUModuleOp>());
  llvm::StringMap<unsigned> uses;
  module.walk([&](mlir::SymbolOpInterface symbol) {
    const bool isModule = mlir::isa<mlir::ModuleOp, gpu::GPUModuleOp>(*symbol);
    if (!isModule && !symbol.isDeclaration()) ++uses[symbol.getName()];
  });
  llvm::SmallVector<mlir::Operation*> contents;
  for (gpu::GPUModuleOp part : parts) {
    mlir::SymbolTable table(part);
    for (mlir::SymbolOpInterface symbol : part.getOps<mlir::SymbolOpInterface>()) {
      if (symbol.isDeclaration() || uses[symbol.getName()] == 1) continue;
      std::string name = (part.getName() + "_" + symbol.getName()).str();
      while (!uses.try_emplace(name, 1).second) name += '_';
      if (failed(table.rename(symbol, name))) return symbol.emitOpError("cannot be renamed");
    }
    for (mlir::Operation& operation : llvm::make_early_inc_range(part.getOps())) {
      operation.remove();
      contents.push_back(&operation);
    }
    part.erase();
  }
  for (mlir::Operation* operation : contents) {
    auto symbol = mlir::dyn_cast<mlir::SymbolOpInterface>(operation);
    const bool isSpare = symbol && symbol.isDeclaration() &&
                         (uses.contains(symbol.getName()) || module.lookupSymbol(symbol.getName()));
    isSpare ? operation->erase() : module.push_back(operation);
  }
  return mlir::success();
}

/// The workgroup and private attributions become allocations, which `placeMemory` deals with.
void makePlainFunction(gpu::GPUFuncOp old) {
  mlir::OpBuilder builder(old);
  auto function =
      mlir::func::FuncOp::create(builder, old.getLoc(), old.getName(), old.getFunctionType());
  if (old.isKernel()) {
    function->setAttr(kKernelMark, builder.getUnitAttr());
  } else {
    function.setPrivate();
  }
  for (const mlir::NamedAttribute attribute : old->getDiscardableAttrs()) {
    if (attribute.getName().strref().starts_with("nvvm."))
      function->setAttr(attribute.getName(), attribute.getValue());
  }
  if (const mlir::DenseI32ArrayAttr cluster = old.getKnownClusterSizeAttr())
    function->setAttr("nvvm.cluster_dim", cluster);
  if (const mlir::ArrayAttr attributes = old.getArgAttrsAttr())
    function.setArgAttrsAttr(attributes);

  mlir::Block& entry = old.getBody().front();
  builder.setInsertionPointToStart(&entry);
  const auto allocate = [&]<class Allocation>(mlir::BlockArgument argument,
                                              mlir::Attribute wanted) {
    const auto type = mlir::cast<mlir::MemRefType>(argument.getType());
    const auto alignment = mlir::dyn_cast_if_present<mlir::IntegerAttr>(wanted);
    argument.replaceAllUsesWith(Allocation::create(builder, argument.getLoc(), type, alignment));
  };
  for (const auto& [index, argument] : llvm::enumerate(old.getWorkgroupAttributions())) {
    allocate.operator()<mlir::memref::AllocOp>(
        argument, old.getWorkgroupAttributionAttr(index, "llvm.align"));
  }
  for (const auto& [index, argument] : llvm::enumerate(old.getPrivateAttributions())) {
    allocate.operator()<mlir::memref::AllocaOp>(argument,
                                                old.getPrivateAttributionAttr(index, "llvm.align"));
  }
  const unsigned parameters = old.getFunctionType().getNumInputs();
  entry.eraseArguments(parameters, entry.getNumArguments() - parameters);

  function.getBody().takeBody(old.getBody());
  old.erase();
  function.walk([&](gpu::ReturnOp end) {
    builder.setInsertionPoint(end);
    mlir::func::ReturnOp::create(builder, end.getLoc(), end.getOperands());
    end.erase();
  });
}

mlir::LogicalResult checkAttributions(gpu::GPUFuncOp function) {
  const auto isFixed = [](mlir::BlockArgument argument) {
    const auto type = mlir::dyn_cast<mlir::MemRefType>(argument.getType());
    return type && type.hasStaticShape();
  };
  const auto isShared = [&](mlir::BlockArgument argument) {
    return isFixed(argument) && mlir::cast<mlir::MemRefType>(argument.getType()).getMemorySpace();
  };
  if (llvm::all_of(function.getWorkgroupAttributions(), isShared) &&
      llvm::all_of(function.getPrivateAttributions(), isFixed)) {
    return mlir::success();
  }
  return function.emitOpError(
      "needs a fixed shape for each attribution, and #gpu.address_space<workgroup> for a "
      "workgroup's");
}

}  // namespace

bool isMarkedAsKernel(mlir::Operation* function) {
  const mlir::Attribute mark = function->getAttr(kKernelMark);
  if (const auto text = mlir::dyn_cast_if_present<mlir::StringAttr>(mark)) return text != "false";
  if (const auto flag = mlir::dyn_cast_if_present<mlir::BoolAttr>(mark)) return flag.getValue();
  return mark || function->hasAttr("gpu.kernel");
}

mlir::LogicalResult extractDeviceCode(mlir::ModuleOp module) {
  module.getContext()->loadDialect<mlir::func::FuncDialect, mlir::memref::MemRefDialect>();
  if (!module.getOps<gpu::GPUModuleOp>().empty()) dropHostCode(module);
  if (failed(flatten(module))) return mlir::failure();
  for (gpu::GPUFuncOp function : llvm::make_early_inc_range(module.getOps<gpu::GPUFuncOp>())) {
    if (failed(checkAttributions(function))) return mlir::failure();
    makePlainFunction(function);
  }
  return mlir::success();
}

}  // namespace lockstep::compiler
