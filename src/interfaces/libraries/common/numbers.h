// Arrays of real numbers whose type is known only at run time.
#pragma once

#include <library_types.h>

#include <cstddef>
#include <cstdint>
#include <span>

namespace lockstep::libraries {

/// 0 for a type that is not supported. Complex types have a size, but cannot be converted.
unsigned bytesOf(cudaDataType type);

inline bool isComplex(cudaDataType type) { return type == CUDA_C_32F || type == CUDA_C_64F; }

// `Wide` is float or double, and `step` counts elements.

template <class Wide>
void widen(cudaDataType type, const std::byte* from, int64_t step, std::span<Wide> to);

/// Rounds to nearest. Integers and 8-bit floats saturate.
template <class Wide>
void narrow(std::span<const Wide> from, cudaDataType type, std::byte* to, int64_t step);

}  // namespace lockstep::libraries
