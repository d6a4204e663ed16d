// Indices, the barrier, printing and assertions, as calls of the portable operations.
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/ControlFlow/IR/ControlFlowOps.h>
#include <mlir/Dialect/GPU/IR/GPUDialect.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

#include "compiler/mlir/lowering.h"
#include "compiler/mlir/portable_builder.h"

namespace lockstep::compiler {
namespace {

namespace arith = mlir::arith;
namespace gpu = mlir::gpu;
namespace LLVM = mlir::LLVM;
using mlir::Value;

Value read(PortableBuilder& builder, llvm::StringRef name, gpu::Dimension axis) {
  return builder.resize(builder.call(name, 32, builder.number(static_cast<int64_t>(axis))), 64);
}

Value multiplyAdd(PortableBuilder& builder, Value left, Value right, Value addend) {
  return builder.make<arith::AddIOp>(builder.make<arith::MulIOp>(left, right), addend);
}

/// The number of the thread's wave in its block, or with `wantsCount` the number of waves.
Value countWaves(PortableBuilder& builder, bool wantsCount) {
  Value threads = builder.number(wantsCount ? 1 : 0, 64);
  for (const gpu::Dimension axis : {gpu::Dimension::z, gpu::Dimension::y, gpu::Dimension::x}) {
    const Value before = wantsCount ? builder.number(0, 64) : read(builder, "thread_index", axis);
    threads = multiplyAdd(builder, threads, read(builder, "block_size", axis), before);
  }
  const Value size = builder.resize(builder.call("wave_size", 32), 64);
  return wantsCount ? builder.make<arith::CeilDivUIOp>(threads, size)
                    : builder.make<arith::DivUIOp>(threads, size);
}

/// Null if the operation is no index.
Value indexFor(PortableBuilder& builder, mlir::Operation* operation) {
  const auto along = [&](llvm::StringRef name) {
    return [&builder, name](auto typed) { return read(builder, name, typed.getDimension()); };
  };
  return llvm::TypeSwitch<mlir::Operation*, Value>(operation)
      .Case<gpu::ThreadIdOp>(along("thread_index"))
      .Case<gpu::BlockIdOp>(along("block_index"))
      .Case<gpu::BlockDimOp>(along("block_size"))
      .Case<gpu::GridDimOp>(along("grid_size"))
      .Case([&](gpu::GlobalIdOp global) {
        const Value block = along("block_index")(global);
        const Value size = along("block_size")(global);
        return multiplyAdd(builder, block, size, along("thread_index")(global));
      })
      .Case([&](gpu::LaneIdOp) { return builder.call("lane_index", 32); })
      .Case([&](gpu::SubgroupSizeOp) { return builder.call("wave_size", 32); })
      .Case([&](gpu::SubgroupIdOp) { return countWaves(builder, false); })
      .Case([&](gpu::NumSubgroupsOp) { return countWaves(builder, true); })
      .Default(Value());
}

void print(PortableBuilder& builder, llvm::StringRef format, mlir::ValueRange values) {
  constexpr llvm::StringLiteral kName = "lockstep_printf";
  llvm::SmallVector<Value> operands{builder.text(format)};
  for (Value value : values) {
    const mlir::Type type = value.getType();
    if (type.isIndex()) value = builder.make<arith::IndexCastOp>(builder.getI64Type(), value);
    if (type.isSignedInteger() || type.isUnsignedInteger()) {
      const mlir::Type plain = builder.getIntegerType(type.getIntOrFloatBitWidth());
      value = mlir::UnrealizedConversionCastOp::create(builder, plain, value).getResult(0);
      if (type.isUnsignedInteger() && type.getIntOrFloatBitWidth() < 32)
        value = builder.resize(value, 32);
    }
    operands.push_back(value);
  }
  auto function = builder.symbols().lookup<LLVM::LLVMFuncOp>(kName);
  if (!function) {
    mlir::OpBuilder detached(builder.getContext());
    const auto type = LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(builder.getContext()),
                                                  operands.front().getType(), true);
    builder.symbols().insert(function =
                                 LLVM::LLVMFuncOp::create(detached, builder.getLoc(), kName, type));
  }
  // Without this, MLIR may merge blocks that differ only in the format, which must stay constant.
  LLVM::CallOp::create(builder, function, operands)
      ->setAttr("site", mlir::DistinctAttr::create(builder.getUnitAttr()));
}

/// By now a vector has been taken apart into numbers and punctuation.
bool print(PortableBuilder& builder, mlir::vector::PrintOp operation) {
  using Punctuation = mlir::vector::PrintPunctuation;
  if (const auto text = operation.getStringLiteral()) {
    print(builder, "%s",
          builder.text(mlir::cast<mlir::StringAttr>(operation.getStringLiteralAttr()).getValue()));
    return true;
  }
  std::string format;
  llvm::SmallVector<Value, 1> values;
  if (const Value value = operation.getSource()) {
    const mlir::Type type = value.getType();
    if (!type.isIntOrIndexOrFloat()) return false;
    const bool isWide = type.isIndex() || type.getIntOrFloatBitWidth() > 32;
    const bool isUnsigned = type.isIndex() || type.isUnsignedInteger();
    format = type.isFloat() ? "%g" : std::string(isWide ? "%ll" : "%") + (isUnsigned ? 'u' : 'd');
    values.push_back(value);
  }
  const Punctuation mark = operation.getPunctuation();
  format += mark == Punctuation::NewLine ? "\n"
            : mark == Punctuation::Comma ? ", "
            : mark == Punctuation::Open  ? "( "
            : mark == Punctuation::Close ? " )"
                                         : "";
  print(builder, format, values);
  return true;
}

void failUnless(PortableBuilder& builder, mlir::cf::AssertOp assertion) {
  const auto place = assertion.getLoc()->findInstanceOf<mlir::FileLineColLoc>();
  auto function = assertion->getParentOfType<mlir::FunctionOpInterface>();
  const Value fails = builder.make<arith::XOrIOp>(assertion.getArg(), builder.number(-1, 1));
  builder.setInsertionPointToStart(mlir::scf::IfOp::create(builder, fails, false).thenBlock());
  builder.call(
      "fail", 0,
      {builder.text(assertion.getMsg()), builder.text(place ? place.getFilename().getValue() : ""),
       builder.number(place ? place.getLine() : 0),
       builder.text(function ? function.getName() : "")});
}

bool lower(PortableBuilder& builder, mlir::Operation* operation) {
  if (const Value index = indexFor(builder, operation)) {
    operation->getResult(0).replaceAllUsesWith(
        builder.make<arith::IndexCastUIOp>(builder.getIndexType(), index));
  } else if (mlir::isa<gpu::BarrierOp>(operation)) {
    builder.call("barrier", 0);
  } else if (auto formatted = mlir::dyn_cast<gpu::PrintfOp>(operation)) {
    print(builder, formatted.getFormat(), formatted.getArgs());
  } else if (auto plain = mlir::dyn_cast<mlir::vector::PrintOp>(operation)) {
    return print(builder, plain);
  } else if (auto assertion = mlir::dyn_cast<mlir::cf::AssertOp>(operation)) {
    failUnless(builder, assertion);
  } else {
    return lowerWaveOperation(builder, operation);
  }
  return true;
}

}  // namespace

mlir::LogicalResult callPortableOperations(mlir::ModuleOp module) {
  module.getContext()->loadDialect<mlir::scf::SCFDialect>();
  std::vector<mlir::Operation*> operations;
  module.walk([&](mlir::Operation* operation) {
    // The first goes with its reduction, and the second is a matter of memory.
    if (mlir::isa<gpu::YieldOp, gpu::DynamicSharedMemoryOp>(operation)) return;
    if (mlir::isa<gpu::GPUDialect>(operation->getDialect()) ||
        mlir::isa<mlir::vector::PrintOp, mlir::cf::AssertOp>(operation)) {
      operations.push_back(operation);
    }
  });
  mlir::SymbolTable symbols(module);
  for (mlir::Operation* operation : operations) {
    PortableBuilder builder(operation, symbols);
    if (!lower(builder, operation)) {
      return operation->emitOpError("has no portable form, or none for this type");
    }
    operation->erase();
  }
  return mlir::success();
}

}  // namespace lockstep::compiler
