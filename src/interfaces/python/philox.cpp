// Philox4x32-10 (Salmon and others, 2011), the generator behind PyTorch's CUDA random numbers.
#include <array>

#include "interfaces/python/bindings.h"

namespace lockstep::python {
namespace {

using namespace nb::literals;
using Words = std::array<uint32_t, 4>;

Words philox(Words counter, uint64_t seed) {
  std::array key{static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32)};
#pragma unroll
  for (int round = 0; round < 10; ++round) {
    const uint64_t first = uint64_t{0xD2511F53} * counter[0];
    const uint64_t second = uint64_t{0xCD9E8D57} * counter[2];
    counter = {
        static_cast<uint32_t>(second >> 32) ^ counter[1] ^ key[0], static_cast<uint32_t>(second),
        static_cast<uint32_t>(first >> 32) ^ counter[3] ^ key[1], static_cast<uint32_t>(first)};
    key = {key[0] + 0x9E3779B9, key[1] + 0xBB67AE85};
  }
  return counter;
}

/// Fills uint32_t[calls][4][threads]. Each thread has a sequence of its own, as in cuRAND.
void fillWithWords(uint64_t address, uint64_t seed, uint64_t firstCall, uint64_t calls,
                   uint32_t threads) {
  auto* out = reinterpret_cast<uint32_t*>(address);
  for (uint64_t call = firstCall; call < firstCall + calls; ++call, out += size_t{4} * threads) {
    for (uint32_t thread = 0; thread < threads; ++thread) {
      const Words words =
          philox({static_cast<uint32_t>(call), static_cast<uint32_t>(call >> 32), thread, 0}, seed);
      for (size_t word = 0; word < words.size(); ++word) out[word * threads + thread] = words[word];
    }
  }
}

}  // namespace

void bindPhilox(nb::module_& module) {
  module.def("fill_with_philox", fillWithWords, "address"_a, "seed"_a, "first_call"_a, "calls"_a,
             "threads"_a);
}

}  // namespace lockstep::python
