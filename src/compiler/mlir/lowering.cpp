// All that is particular to GPUs becomes a call of a portable operation. MLIR's own conversions do
// the rest, so the result is the same for every target.
#include "compiler/mlir/lowering.h"

#include <mlir/Conversion/MathToLibm/MathToLibm.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/InitAllPasses.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Pass/PassRegistry.h>
#include <mlir/Transforms/DialectConversion.h>

#include <mutex>

namespace lockstep::compiler {
namespace {

constexpr const char* kOutline = "gpu-launch-sink-index-computations,gpu-kernel-outlining";

constexpr const char* kToLoops =
    "convert-linalg-to-loops,func.func(lower-vector-mask,lower-vector-multi-reduction),"
    "convert-vector-to-scf{full-unroll=true},convert-complex-to-standard,"
    "math-expand-ops{ops=clampf},convert-math-to-funcs{min-width-of-fpowi-exponent=33}";

constexpr const char* kToLlvm =
    "memref-expand,expand-strided-metadata,lower-affine,convert-vector-to-llvm,convert-scf-to-cf,"
    "convert-math-to-llvm,convert-complex-to-llvm,convert-index-to-llvm,convert-arith-to-llvm,"
    "finalize-memref-to-llvm,convert-func-to-llvm,convert-cf-to-llvm,convert-ub-to-llvm,"
    "convert-nvvm-to-llvm,reconcile-unrealized-casts";

bool isIn(mlir::Operation* operation, llvm::ArrayRef<llvm::StringRef> dialects) {
  return llvm::is_contained(dialects, operation->getName().getDialectNamespace());
}

bool isLowered(mlir::Operation* operation) {
  return isIn(operation, {"builtin", "llvm", "nvvm", "rocdl"});
}

/// The first operation that `isWanted`, or null.
mlir::Operation* firstIn(mlir::ModuleOp module,
                         llvm::function_ref<bool(mlir::Operation*)> isWanted) {
  mlir::Operation* found = nullptr;
  module.walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* operation) {
    if (found == nullptr && isWanted(operation)) found = operation;
  });
  return found;
}

mlir::LogicalResult runPasses(mlir::ModuleOp module, llvm::StringRef pipeline) {
  static std::once_flag registered;
  std::call_once(registered, mlir::registerAllPasses);
  mlir::PassManager passes = mlir::PassManager::on<mlir::ModuleOp>(module.getContext());
  std::string problem;
  llvm::raw_string_ostream stream(problem);
  if (failed(mlir::parsePassPipeline(pipeline, passes, stream))) return module.emitError(problem);
  return passes.run(module);
}

mlir::LogicalResult lowerNvidiaOperations(mlir::ModuleOp module) {
  prepareNvidiaOperations(module);
  const auto isNvgpu = [](mlir::Operation* operation) { return isIn(operation, {"nvgpu"}); };
  return firstIn(module, isNvgpu) != nullptr ? runPasses(module, "convert-nvgpu-to-nvvm")
                                             : mlir::success();
}

mlir::LogicalResult rejectHigherLevels(mlir::ModuleOp module) {
  mlir::Operation* found = firstIn(module, [](mlir::Operation* operation) {
    return !isLowered(operation) &&
           !isIn(operation, {"gpu", "func", "arith", "math", "scf", "cf", "memref", "vector",
                             "affine", "index", "ub", "complex", "linalg"});
  });
  if (found != nullptr) {
    return found->emitOpError("is of a dialect that lockstep does not lower; use mlir-opt first");
  }
  found = firstIn(module, [](mlir::Operation* operation) {
    return llvm::any_of(operation->getOperandTypes(), llvm::IsaPred<mlir::TensorType>);
  });
  if (found != nullptr) return found->emitOpError("uses a tensor; bufferize with mlir-opt first");
  // As a plain loop, every thread would run all of its iterations.
  found = firstIn(module, [](mlir::Operation* operation) {
    return isIn(operation, {"scf"}) && operation->hasAttr("mapping");
  });
  if (found == nullptr) return mlir::success();
  return found->emitOpError("is mapped to threads; distribute it with mlir-opt first");
}

/// LLVM has no intrinsic for these, or MLIR would use a formula that is inaccurate near zero.
mlir::LogicalResult callMathLibrary(mlir::ModuleOp module) {
  mlir::MLIRContext* context = module.getContext();
  for (const char* dialect : {"arith", "func", "llvm", "vector"})
    context->getOrLoadDialect(dialect);
  mlir::ConversionTarget target(*context);
  target.markUnknownOpDynamicallyLegal([](mlir::Operation* operation) {
    return !isIn(operation, {"math"}) ||
           !llvm::is_contained<llvm::StringRef>(
               {"acosh", "asinh", "atanh", "cbrt", "erf", "erfc", "expm1", "log1p"},
               operation->getName().stripDialect());
  });
  mlir::RewritePatternSet patterns(context);
  mlir::populateMathToLibmConversionPatterns(patterns);
  return mlir::applyPartialConversion(module, target, std::move(patterns));
}

mlir::LogicalResult rejectLeftovers(mlir::ModuleOp module) {
  mlir::Operation* found = firstIn(module, std::not_fn(isLowered));
  if (found == nullptr) return mlir::success();
  return found->emitOpError("has no conversion to LLVM in this form");
}

}  // namespace

mlir::LogicalResult lowerToLlvmDialect(mlir::ModuleOp module) {
  if (firstIn(module, std::not_fn(isLowered)) == nullptr) return mlir::success();
  return mlir::success(
      succeeded(runPasses(module, kOutline)) && succeeded(extractDeviceCode(module)) &&
      succeeded(lowerNvidiaOperations(module)) && succeeded(rejectHigherLevels(module)) &&
      succeeded(runPasses(module, kToLoops)) && succeeded(callMathLibrary(module)) &&
      succeeded(callPortableOperations(module)) && succeeded(placeMemory(module)) &&
      succeeded(unpackMemRefParameters(module)) && succeeded(runPasses(module, kToLlvm)) &&
      succeeded(rejectLeftovers(module)));
}

}  // namespace lockstep::compiler
