// What only NVIDIA's GPUs have: clusters, and the nvgpu dialect.
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/GPU/IR/GPUDialect.h>
#include <mlir/Dialect/LLVMIR/NVVMDialect.h>
#include <mlir/Dialect/NVGPU/IR/NVGPUDialect.h>

#include "compiler/mlir/lowering.h"

namespace lockstep::compiler {
namespace {

namespace gpu = mlir::gpu;
namespace NVVM = mlir::NVVM;

template <class X, class Y, class Z>
auto registerOf(mlir::ImplicitLocOpBuilder& builder) {
  return [&builder](auto operation) -> mlir::Value {
    const mlir::Type word = builder.getI32Type();
    if (operation.getDimension() == gpu::Dimension::x) return X::create(builder, word);
    if (operation.getDimension() == gpu::Dimension::y) return Y::create(builder, word);
    return Z::create(builder, word);
  };
}

void readClusterRegister(mlir::Operation* operation) {
  mlir::ImplicitLocOpBuilder builder(operation->getLoc(), operation);
  const mlir::Value word =
      llvm::TypeSwitch<mlir::Operation*, mlir::Value>(operation)
          .Case<gpu::ClusterIdOp>(
              registerOf<NVVM::ClusterIdXOp, NVVM::ClusterIdYOp, NVVM::ClusterIdZOp>(builder))
          .Case<gpu::ClusterDimOp>(
              registerOf<NVVM::ClusterDimXOp, NVVM::ClusterDimYOp, NVVM::ClusterDimZOp>(builder))
          .Case<gpu::ClusterBlockIdOp>(
              registerOf<NVVM::BlockInClusterIdXOp, NVVM::BlockInClusterIdYOp,
                         NVVM::BlockInClusterIdZOp>(builder))
          .Case<gpu::ClusterDimBlocksOp>(
              registerOf<NVVM::ClusterDimBlocksXOp, NVVM::ClusterDimBlocksYOp,
                         NVVM::ClusterDimBlocksZOp>(builder))
          .Default(mlir::Value());
  if (!word) return;
  operation->getResult(0).replaceAllUsesWith(
      mlir::arith::IndexCastUIOp::create(builder, builder.getIndexType(), word));
  operation->erase();
}

/// MLIR's conversion expects to have seen the map being made, in the host's code.
void passTensorMapsByAddress(mlir::func::FuncOp kernel) {
  mlir::Block& entry = kernel.front();
  auto builder = mlir::ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &entry);
  for (mlir::BlockArgument parameter : entry.getArguments()) {
    const mlir::Type type = parameter.getType();
    if (!mlir::isa<mlir::nvgpu::TensorMapDescriptorType>(type)) continue;
    parameter.setType(mlir::LLVM::LLVMPointerType::get(kernel.getContext()));
    auto cast = mlir::UnrealizedConversionCastOp::create(builder, type, parameter);
    parameter.replaceAllUsesExcept(cast.getResult(0), cast);
  }
  kernel.setType(builder.getFunctionType(entry.getArgumentTypes(), kernel.getResultTypes()));
}

}  // namespace

void prepareNvidiaOperations(mlir::ModuleOp module) {
  module.getContext()->loadDialect<NVVM::NVVMDialect, mlir::arith::ArithDialect>();
  module.walk(readClusterRegister);
  for (const mlir::func::FuncOp function : module.getOps<mlir::func::FuncOp>()) {
    if (isMarkedAsKernel(function) && !function->getRegion(0).empty())
      passTensorMapsByAddress(function);
  }
}

}  // namespace lockstep::compiler
