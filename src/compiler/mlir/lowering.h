// The steps from MLIR's gpu dialect, and the dialects that its kernels use, to the LLVM dialect.
// Errors go to the context's handler.
#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace lockstep::compiler {

/// Runs all the steps. A module that has only the llvm, nvvm and rocdl dialects is left as it is.
mlir::LogicalResult lowerToLlvmDialect(mlir::ModuleOp module);

/// Whether a function has the attribute `gpu_kernel` or `gpu.kernel`.
bool isMarkedAsKernel(mlir::Operation* function);

/// Drops the host's code, moves the contents of each gpu.module to the top, and turns each gpu.func
/// into a func.func.
mlir::LogicalResult extractDeviceCode(mlir::ModuleOp module);

/// Turns the indices of clusters into nvvm's, and a kernel's tensor maps into addresses.
void prepareNvidiaOperations(mlir::ModuleOp module);

/// Numbers the memory spaces, and gives shared memory and the stack their fixed places.
mlir::LogicalResult placeMemory(mlir::ModuleOp module);

/// Turns a kernel's memref parameter into an address, followed by what its type leaves open.
mlir::LogicalResult unpackMemRefParameters(mlir::ModuleOp module);

/// Turns the gpu dialect's operations, and printing and assertions, into the portable operations.
mlir::LogicalResult callPortableOperations(mlir::ModuleOp module);

}  // namespace lockstep::compiler
