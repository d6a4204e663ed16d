#include "virtual_gpu/host/codegen.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <vector>

#include "virtual_gpu/host/host.h"

namespace lockstep::host {
namespace {

using llvm::Value;
using Values = llvm::SmallVector<Value*, 4>;

unsigned lanesOf(const Value* vector) {
  return llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements();
}

Processor detectProcessor() {
  const unsigned level = simdLevel();
  if (level == kBaseline) return {.cpu = "x86-64", .registerBytes = 16 * 16};
  Processor processor{.cpu = "x86-64-v3",
                      .registerBytes = 16 * 32,
                      .maskedStoreBytes = 4,
                      .convertsHalves = true,
                      .permutedLanes = 8};
  const llvm::StringMap<bool> present = llvm::sys::getHostCPUFeatures();
  if (level == kAvx2 && present.lookup("avx512f")) return processor;
  std::vector<std::string> features;
  for (const auto& feature : present) {
    features.push_back((feature.getValue() ? "+" : "-") + feature.getKey().str());
  }
  std::ranges::sort(features);
  processor.cpu = llvm::sys::getHostCPUName();
  processor.features = llvm::join(features, ",");
  if (level == kAvx2) return processor;
  processor.registerBytes = 32 * 64;
  processor.maskedStoreBytes = 1;
  processor.convertsWideIntegers = true;
  processor.permutedLanes = 16;
  // Intel's takes as long over 16 roots as 40 multiplications do.
  processor.hasSlowDivider = !processor.cpu.starts_with("znver");
  return processor;
}

}  // namespace

const Processor& thisProcessor() {
  // It is slow to ask in a virtual machine. It is never destroyed, as the JIT may outlive exit().
  static const Processor* const kProcessor = new Processor(detectProcessor());
  return *kProcessor;
}

// One instruction picks from 32 words on AVX-512, and from 8 on AVX2.
Value* permuteWords(llvm::IRBuilderBase& builder, const Processor& processor, Value* words,
                    Value* sources) {
  const unsigned lanes = lanesOf(words);
  const unsigned width = processor.permutedLanes;
  const unsigned reach = width == 16 ? 32 : 8;
  const auto piece = [&](Value* vector, unsigned first) {
    return builder.CreateShuffleVector(vector, llvm::createSequentialMask(first, width, 0));
  };
  Values results;
  for (unsigned first = 0; first < lanes; first += width) {
    Value* indices = piece(sources, first);
    Values candidates;
    for (unsigned from = 0; from < lanes; from += reach) {
      candidates.push_back(
          width == 16
              ? builder.CreateIntrinsic(llvm::Intrinsic::x86_avx512_vpermi2var_d_512,
                                        {piece(words, from), indices, piece(words, from + width)})
              : builder.CreateIntrinsic(llvm::Intrinsic::x86_avx2_permd,
                                        {piece(words, from), indices}));
    }
    for (unsigned bit = reach; candidates.size() > 1; bit *= 2) {
      Value* isOdd = builder.CreateIsNotNull(builder.CreateAnd(indices, bit));
      for (size_t at = 0; at < candidates.size() / 2; ++at) {
        candidates[at] = builder.CreateSelect(isOdd, candidates[2 * at + 1], candidates[2 * at]);
      }
      candidates.truncate(candidates.size() / 2);
    }
    results.push_back(candidates[0]);
  }
  return llvm::concatenateVectors(builder, results);
}

Value* estimateInverseRoots(llvm::IRBuilderBase& builder, Value* floats) {
  constexpr unsigned kWidth = 16;
  Values pieces;
  for (unsigned first = 0; first < lanesOf(floats); first += kWidth) {
    Value* piece =
        builder.CreateShuffleVector(floats, llvm::createSequentialMask(first, kWidth, 0));
    pieces.push_back(builder.CreateIntrinsic(llvm::Intrinsic::x86_avx512_rsqrt14_ps_512,
                                             {piece, piece, builder.getInt16(0xffff)}));
  }
  return pieces.size() == 1 ? pieces[0] : llvm::concatenateVectors(builder, pieces);
}

}  // namespace lockstep::host
