#include "virtual_gpu/host/host.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "support/error.h"

namespace lockstep::host {
namespace {

SimdLevel bestLevel() {
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512vl");
  return !avx2 ? kBaseline : avx512 ? kAvx512 : kAvx2;
}

}  // namespace

unsigned simdLevel() {
  const char* setting = std::getenv("LOCKSTEP_SIMD");
  const std::string_view wanted = setting != nullptr ? setting : "";
  if (wanted.empty() || wanted == "avx512") return bestLevel();
  if (wanted == "avx2") return std::min(bestLevel(), kAvx2);
  if (wanted == "baseline") return kBaseline;
  fail("LOCKSTEP_SIMD is '{}'; set it to avx512, avx2 or baseline, or unset it", wanted);
}

}  // namespace lockstep::host
