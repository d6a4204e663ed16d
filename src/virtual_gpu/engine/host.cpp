#include "virtual_gpu/engine/host.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "support/error.h"

namespace lockstep::engine {
namespace {

SimdLevel bestLevel() {
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
  return !avx2 ? SimdLevel::Baseline : avx512 ? SimdLevel::Avx512 : SimdLevel::Avx2;
}

}  // namespace

SimdLevel hostSimdLevel() {
  const char* setting = std::getenv("LOCKSTEP_SIMD");
  const std::string_view wanted = setting != nullptr ? setting : "";
  if (wanted.empty() || wanted == "avx512") return bestLevel();
  if (wanted == "avx2") return std::min(bestLevel(), SimdLevel::Avx2);
  if (wanted == "baseline") return SimdLevel::Baseline;
  fail("LOCKSTEP_SIMD is '{}'; set it to avx512, avx2 or baseline, or unset it", wanted);
}

}  // namespace lockstep::engine
