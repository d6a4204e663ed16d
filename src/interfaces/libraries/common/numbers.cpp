#include "interfaces/libraries/common/numbers.h"

#include <cuda_fp8.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

namespace lockstep::libraries {
namespace {

/// Calls `visit` with a value of the type, if it is a real one that is supported.
template <class Visit>
void withType(cudaDataType type, Visit visit) {
  switch (type) {
    case CUDA_R_64F:
      return visit(double{});
    case CUDA_R_32F:
      return visit(float{});
    case CUDA_R_16F:
      return visit(__half{});
    case CUDA_R_16BF:
      return visit(__nv_bfloat16{});
    case CUDA_R_8F_E4M3:
      return visit(__nv_fp8_e4m3{});
    case CUDA_R_8F_E5M2:
      return visit(__nv_fp8_e5m2{});
    case CUDA_R_8I:
      return visit(int8_t{});
    case CUDA_R_32I:
      return visit(int32_t{});
    default:
      return;
  }
}

/// Of every bit pattern of a small float.
template <class Small, class Bits>
const std::vector<float>& valuesOf() {
  static const auto& values = *new std::vector<float>([] {
    std::vector<float> all(size_t{std::numeric_limits<Bits>::max()} + 1);
    for (size_t bits = 0; bits < all.size(); ++bits)
      all[bits] = static_cast<float>(std::bit_cast<Small>(static_cast<Bits>(bits)));
    return all;
  }());
  return values;
}

template <class Value>
Value elementAt(const std::byte* bytes, int64_t index) {
  Value value;
  std::memcpy(&value, bytes + index * static_cast<int64_t>(sizeof value), sizeof value);
  return value;
}

template <class Narrow, class Wide>
Narrow narrowed(Wide value) {
  if constexpr (std::is_integral_v<Narrow>) {
    using Limits = std::numeric_limits<Narrow>;
    return std::isnan(value) ? 0
                             : static_cast<Narrow>(std::clamp<double>(
                                   std::nearbyint(value), Limits::min(), Limits::max()));
  } else {
    return static_cast<Narrow>(value);
  }
}

}  // namespace

unsigned bytesOf(cudaDataType type) {
  unsigned bytes = type == CUDA_C_32F ? 8 : type == CUDA_C_64F ? 16 : 0;
  withType(type, [&](auto sample) { bytes = sizeof sample; });
  return bytes;
}

template <class Wide>
void widen(cudaDataType type, const std::byte* from, int64_t step, std::span<Wide> to) {
  withType(type, [&]<class Narrow>(Narrow) {
    if constexpr (std::is_arithmetic_v<Narrow>) {
      for (int64_t index = 0; index < std::ssize(to); ++index)
        to[index] = static_cast<Wide>(elementAt<Narrow>(from, index * step));
    } else {
      using Bits = std::conditional_t<sizeof(Narrow) == 1, uint8_t, uint16_t>;
      const std::vector<float>& values = valuesOf<Narrow, Bits>();
      for (int64_t index = 0; index < std::ssize(to); ++index)
        to[index] = values[elementAt<Bits>(from, index * step)];
    }
  });
}

template <class Wide>
void narrow(std::span<const Wide> from, cudaDataType type, std::byte* to, int64_t step) {
  withType(type, [&]<class Narrow>(Narrow) {
    for (int64_t index = 0; index < std::ssize(from); ++index) {
      const auto value = narrowed<Narrow>(from[index]);
      std::memcpy(to + index * step * static_cast<int64_t>(sizeof value), &value, sizeof value);
    }
  });
}

template void widen(cudaDataType, const std::byte*, int64_t, std::span<float>);
template void widen(cudaDataType, const std::byte*, int64_t, std::span<double>);
template void narrow(std::span<const float>, cudaDataType, std::byte*, int64_t);
template void narrow(std::span<const double>, cudaDataType, std::byte*, int64_t);

}  // namespace lockstep::libraries
