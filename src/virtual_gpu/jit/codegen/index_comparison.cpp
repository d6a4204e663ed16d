// A test such as `i < n` on 64 bits takes twice the vector instructions that one on 32 bits does.
// If `i` has a pattern, the distance from each run's start to `n` is a scalar, and once it is
// clamped, the lanes' offsets can be compared with it in 32 bits.
#include <algorithm>

#include "virtual_gpu/jit/codegen/operations.h"

namespace lockstep::jit {
namespace {

constexpr int64_t kFar = INT32_MAX;

/// Whether each lane is a little above the start of its run, without wrapping round.
bool risesGently(const Pattern& pattern) {
  return !pattern.offsets.empty() && pattern.wraps.empty() && pattern.bounds.max >> 62 == 0 &&
         std::ranges::all_of(pattern.offsets,
                             [](int64_t offset) { return offset >= 0 && offset < kFar; });
}

}  // namespace

Value* emitIndexComparison(KernelFunction& function, ValueTable& values, const Node& node) {
  if (node.op != Op::LtU && node.op != Op::LeU) return nullptr;
  const bool limitIsFirst = function.analysis.isUniform(node.operands[0]);
  const NodeId index = node.operands[limitIsFirst ? 1 : 0];
  const NodeId limit = node.operands[limitIsFirst ? 0 : 1];
  const Pattern& pattern = function.analysis[index];
  if (function.graph[index].type != Type::B64 || !function.analysis.isUniform(limit) ||
      !risesGently(pattern)) {
    return nullptr;
  }

  llvm::IRBuilder<>& builder = function.builder;
  Value* end = builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, values.scalar(limit),
                                             builder.getInt64(INT64_MAX));
  Values distances;
  for (Value* start : values.parts(index)) {
    Value* distance = builder.CreateSub(end, start);
    distance = builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, distance, builder.getInt64(-1));
    distance =
        builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin, distance, builder.getInt64(kFar));
    distances.push_back(builder.CreateVectorSplat(
        pattern.run, builder.CreateTrunc(distance, builder.getInt32Ty())));
  }
  const std::vector<uint32_t> offsets(pattern.offsets.begin(), pattern.offsets.end());
  Value* left = llvm::ConstantDataVector::get(builder.getContext(), offsets);
  Value* right = function.join(distances);
  if (limitIsFirst) std::swap(left, right);
  return node.op == Op::LtU ? builder.CreateICmpSLT(left, right)
                            : builder.CreateICmpSLE(left, right);
}

}  // namespace lockstep::jit
