// Shuffles, broadcasts and reductions. The portable operations move words, so values are cut up.
#include <mlir/Dialect/GPU/IR/GPUDialect.h>
#include <mlir/Dialect/GPU/Utils/GPUUtils.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

#include "compiler/mlir/portable_builder.h"

namespace lockstep::compiler {
namespace {

namespace arith = mlir::arith;
namespace gpu = mlir::gpu;
using mlir::Value;

unsigned bitsOf(mlir::Type type) { return type.isIndex() ? 64 : type.getIntOrFloatBitWidth(); }

/// A scalar's bits, in a multiple of 32.
Value toWords(PortableBuilder& builder, Value value) {
  const mlir::Type type = value.getType();
  const mlir::Type integer = builder.getIntegerType(bitsOf(type));
  if (type.isIndex()) value = builder.make<arith::IndexCastOp>(integer, value);
  if (type.isFloat()) value = builder.make<arith::BitcastOp>(integer, value);
  return builder.resize(value, llvm::alignTo(bitsOf(type), 32));
}

Value fromWords(PortableBuilder& builder, Value words, mlir::Type type) {
  const Value value = builder.resize(words, bitsOf(type));
  if (type.isIndex()) return builder.make<arith::IndexCastOp>(type, value);
  return type.isFloat() ? builder.make<arith::BitcastOp>(type, value) : value;
}

/// Applies `change` to the words of a scalar, or to those of each element of a vector.
Value changeWords(PortableBuilder& builder, Value value, llvm::function_ref<Value(Value)> change) {
  const auto type = mlir::dyn_cast<mlir::VectorType>(value.getType());
  if (!type) return fromWords(builder, change(toWords(builder, value)), value.getType());
  llvm::SmallVector<Value> elements =
      mlir::vector::ToElementsOp::create(builder, value).getResults();
  for (Value& element : elements) element = changeWords(builder, element, change);
  return builder.make<mlir::vector::FromElementsOp>(type, elements);
}

Value readLane(PortableBuilder& builder, Value members, Value value, Value lane) {
  return changeWords(builder, value, [&](Value words) {
    const unsigned bits = bitsOf(words.getType());
    Value result = builder.number(0, bits);
    for (unsigned at = 0; at < bits; at += 32) {
      const Value shift = builder.number(at, bits);
      Value word = builder.resize(builder.make<arith::ShRUIOp>(words, shift), 32);
      word = builder.resize(builder.call("wave_shuffle", 32, {members, word, lane}), bits);
      result = builder.make<arith::OrIOp>(result, builder.make<arith::ShLIOp>(word, shift));
    }
    return result;
  });
}

/// MLIR defines the result for the first `width` lanes. Each further group of as many does the same
/// among its own, so a kernel that is written for 32 lanes also works with 64.
void shuffle(PortableBuilder& builder, mlir::Operation* operation, Value width,
             llvm::function_ref<Value(Value)> sourceOf) {
  width = builder.make<arith::MinUIOp>(width, builder.call("wave_size", 32));
  const Value lane = builder.call("lane_index", 32);
  const Value own = builder.make<arith::RemUIOp>(lane, width);
  const Value first = builder.make<arith::SubIOp>(lane, own);
  const Value source = sourceOf(own);
  const Value isValid = builder.make<arith::CmpIOp>(arith::CmpIPredicate::ult, source, width);
  const Value spare = builder.resize(builder.make<arith::SubIOp>(builder.number(64), width), 64);
  const Value members = builder.make<arith::ShLIOp>(
      builder.make<arith::ShRUIOp>(builder.number(-1, 64), spare), builder.resize(first, 64));
  const Value from =
      builder.make<arith::SelectOp>(isValid, builder.make<arith::AddIOp>(first, source), lane);
  operation->replaceAllUsesWith(
      mlir::ValueRange{readLane(builder, members, operation->getOperand(0), from), isValid});
}

void lower(PortableBuilder& builder, gpu::ShuffleOp operation) {
  shuffle(builder, operation, operation.getWidth(), [&](Value own) {
    const Value offset = operation.getOffset();
    switch (operation.getMode()) {
      case gpu::ShuffleMode::XOR:
        return builder.make<arith::XOrIOp>(own, offset);
      case gpu::ShuffleMode::UP:
        return builder.make<arith::SubIOp>(own, offset);
      case gpu::ShuffleMode::DOWN:
        return builder.make<arith::AddIOp>(own, offset);
      case gpu::ShuffleMode::IDX:
        break;
    }
    return offset;
  });
}

void lower(PortableBuilder& builder, gpu::RotateOp operation) {
  shuffle(builder, operation, builder.number(operation.getWidth()), [&](Value own) {
    const Value ahead = builder.make<arith::AddIOp>(own, builder.number(operation.getOffset()));
    return builder.make<arith::AndIOp>(ahead, builder.number(operation.getWidth() - 1));
  });
}

void lower(PortableBuilder& builder, gpu::SubgroupBroadcastOp operation) {
  const Value members = builder.call("wave_active", 64);
  Value lane = operation.getLane();
  if (!lane) {
    lane = builder.resize(
        builder.make<mlir::LLVM::CountTrailingZerosOp>(members.getType(), members, true), 32);
  }
  operation.replaceAllUsesWith(readLane(builder, members, operation.getSrc(), lane));
}

using Combine = llvm::function_ref<Value(Value, Value)>;

/// Calls lockstep_NAME_u32 or _u64 with the value's words, the operands, and a function of words.
void reduce(PortableBuilder& builder, mlir::Operation* operation, llvm::StringRef name,
            llvm::SmallVector<Value> before, llvm::ArrayRef<Value> after, Combine combine) {
  const mlir::Type element = mlir::getElementTypeOrSelf(operation->getOperand(0));
  const unsigned bits = llvm::alignTo(bitsOf(element), 32);
  const mlir::Type word = builder.getIntegerType(bits);
  auto function = builder.addFunction("combine", builder.getFunctionType({word, word}, word));
  mlir::Block* body = function.addEntryBlock();
  builder.setInsertionPointToStart(body);
  const Value left = fromWords(builder, body->getArgument(0), element);
  const Value right = fromWords(builder, body->getArgument(1), element);
  mlir::func::ReturnOp::create(builder, toWords(builder, combine(left, right)));

  builder.setInsertionPoint(operation);
  const Value address =
      builder.make<mlir::func::ConstantOp>(function.getFunctionType(), function.getName());
  const Value result = changeWords(builder, operation->getOperand(0), [&](Value words) {
    llvm::SmallVector<Value> operands = before;
    operands.push_back(words);
    llvm::append_range(operands, after);
    operands.push_back(address);
    return builder.call(name + "_u" + llvm::Twine(bits), bits, operands);
  });
  operation->getResult(0).replaceAllUsesWith(result);
}

Value combineBy(PortableBuilder& builder, gpu::AllReduceOperation kind, Value left, Value right) {
  return mlir::vector::makeArithReduction(builder, builder.getLoc(),
                                          gpu::convertReductionKind(kind), left, right);
}

void lower(PortableBuilder& builder, gpu::SubgroupReduceOp operation) {
  const Value members =
      operation.getUniform()
          ? builder.call("wave_ballot", 64, {builder.number(-1, 64), builder.number(1)})
          : builder.call("wave_active", 64);
  const uint32_t laneBits =
      (operation.getClusterSize().value_or(64) - 1) * operation.getClusterStride();
  reduce(
      builder, operation, "wave_reduce", {members}, {builder.number(laneBits % 64)},
      [&](Value left, Value right) { return combineBy(builder, operation.getOp(), left, right); });
}

void lower(PortableBuilder& builder, gpu::AllReduceOp operation) {
  reduce(builder, operation, "block_reduce", {}, {}, [&](Value left, Value right) -> Value {
    if (const auto kind = operation.getOp()) return combineBy(builder, *kind, left, right);
    const mlir::Type type = operation.getType();
    auto function = builder.addFunction("region", builder.getFunctionType({type, type}, type));
    function.getBody().takeBody(operation.getBody());
    function.walk([](gpu::YieldOp end) {
      mlir::OpBuilder before(end);
      mlir::func::ReturnOp::create(before, end.getLoc(), end.getOperands());
      end.erase();
    });
    return mlir::func::CallOp::create(builder, function, mlir::ValueRange{left, right})
        .getResult(0);
  });
}

template <class Operation>
bool lowerIf(PortableBuilder& builder, mlir::Operation* operation, unsigned mostBits) {
  auto typed = mlir::dyn_cast<Operation>(operation);
  if (!typed) return false;
  const mlir::Type element = mlir::getElementTypeOrSelf(operation->getOperand(0));
  if (!element.isSignlessIntOrIndexOrFloat() || bitsOf(element) > mostBits) return false;
  lower(builder, typed);
  return true;
}

}  // namespace

bool lowerWaveOperation(PortableBuilder& builder, mlir::Operation* operation) {
  return lowerIf<gpu::ShuffleOp>(builder, operation, 1024) ||
         lowerIf<gpu::RotateOp>(builder, operation, 1024) ||
         lowerIf<gpu::SubgroupBroadcastOp>(builder, operation, 1024) ||
         lowerIf<gpu::SubgroupReduceOp>(builder, operation, 64) ||
         lowerIf<gpu::AllReduceOp>(builder, operation, 64);
}

}  // namespace lockstep::compiler
