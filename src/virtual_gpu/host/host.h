// All that the virtual GPU knows of the processor it runs on. Another kind of processor needs a
// folder like x86_64, and nothing elsewhere.
#pragma once

#include <array>
#include <utility>

#include LOCKSTEP_HOST_HEADER

namespace lockstep::host {

/// The best that the processor has, unless LOCKSTEP_SIMD names a lower one. Below kSimdLevels.
unsigned simdLevel();

/// For a function template that lockstep_simd_builds() has specialised once for each level:
/// `choose` is given a level as a std::integral_constant, and returns its function.
template <class Choose>
auto forSimdLevel(Choose choose) {
  const auto all = [&]<unsigned... Level>(std::integer_sequence<unsigned, Level...>) {
    return std::array{choose(std::integral_constant<unsigned, Level>())...};
  };
  return all(std::make_integer_sequence<unsigned, kSimdLevels>())[simdLevel()];
}

}  // namespace lockstep::host
