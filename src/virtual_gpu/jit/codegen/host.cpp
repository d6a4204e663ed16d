#include "virtual_gpu/jit/codegen/host.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <vector>

#include "virtual_gpu/engine/host.h"

namespace lockstep::jit {

Host detectHost() {
  const engine::SimdLevel level = engine::hostSimdLevel();
  if (level == engine::SimdLevel::Baseline) return {.cpu = "x86-64"};
  const llvm::StringMap<bool> present = llvm::sys::getHostCPUFeatures();
  if (level == engine::SimdLevel::Avx2 && present.lookup("avx512f")) {
    return {.cpu = "x86-64-v3", .hasAvx2 = true};
  }
  std::vector<std::string> features;
  for (const auto& feature : present) {
    features.push_back((feature.getValue() ? "+" : "-") + feature.getKey().str());
  }
  std::ranges::sort(features);
  const llvm::StringRef cpu = llvm::sys::getHostCPUName();
  const bool hasAvx512 = level == engine::SimdLevel::Avx512;
  return {cpu.str(), llvm::join(features, ","), true, hasAvx512,
          hasAvx512 && !cpu.starts_with("znver")};
}

}  // namespace lockstep::jit
