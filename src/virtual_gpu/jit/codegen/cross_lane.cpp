
#include "virtual_gpu/jit/codegen/operations.h"

namespace lockstep::jit {
namespace {

Value* permuteWords(KernelFunction& function, Value* words, Value* sources) {
  if (function.host.permutedLanes != 0)
    return host::permuteWords(function.builder, function.host, words, sources);
  function.storeRow(0, words);
  function.storeRow(1, sources);
  function.call(Helper::Permute);
  return function.loadResults(words->getType());
}

/// Applies an operation on words to a vector of any type, a word at a time.
Value* byWords(KernelFunction& function, Value* vector,
               const std::function<Value*(Value*)>& apply) {
  llvm::IRBuilder<>& builder = function.builder;
  llvm::Type* type = vector->getType();
  const auto word = [&](Value* from) {
    return builder.CreateZExtOrTrunc(
        apply(builder.CreateZExtOrTrunc(from, type->getWithNewBitWidth(32))), type);
  };
  Value* low = word(vector);
  if (type->getScalarSizeInBits() <= 32) return low;
  return builder.CreateOr(low, builder.CreateShl(word(builder.CreateLShr(vector, 32)), 32));
}

}  // namespace

Values emitCrossLane(KernelFunction& function, ValueTable& values, NodeId id) {
  llvm::IRBuilder<>& builder = function.builder;
  const Node& node = function.graph[id];
  const NodeId a = node.operands[0];
  llvm::Type* words = function.vectorType(builder.getInt32Ty());
  llvm::Type* doubleWords = function.vectorType(builder.getInt64Ty());
  switch (node.op) {
    case Op::Ballot:
      return {values.mask(a)};
    case Op::LaneBit:
      return {function.toLanes(values.scalar(a))};
    case Op::Permute: {
      const NodeId lane = node.operands[1];
      if (function.analysis.isUniform(a)) return {values.scalar(a)};
      if (function.analysis.isUniform(lane)) return {values.inLane(a, values.scalar(lane))};
      Value* sources = values.vector(lane);
      return {byWords(function, values.vector(a),
                      [&](Value* part) { return permuteWords(function, part, sources); })};
    }
    case Op::PermuteTo:
      function.storeRow(0, values.vector(a));
      function.storeRow(1, values.vector(node.operands[1]));
      function.call(Helper::PermuteTo, values.scalar(node.operands[2]));
      return {function.loadResults(words)};
    case Op::Match:
      function.storeRow(0, builder.CreateZExt(values.vector(a), doubleWords));
      function.call(Helper::Match);
      return {builder.CreateTrunc(function.loadResults(doubleWords),
                                  function.vectorType(function.maskType()))};
    default:
      function.storeRow(0, values.vector(a));
      function.storeRow(1, builder.CreateZExt(values.vector(node.operands[1]), doubleWords));
      function.call(Helper::Reduce, builder.getInt64(node.immediate));
      return {function.loadResults(words)};
  }
}

}  // namespace lockstep::jit
