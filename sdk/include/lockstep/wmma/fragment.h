// The fragment type, and the functions that are the same on both targets.
#pragma once

#include "../../cuda_bf16.h"
#include "../../cuda_fp16.h"

namespace nvcuda {
namespace wmma {

struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;

namespace precision {
struct tf32;
}

namespace experimental {
namespace precision {
struct s4;
struct u4;
struct b1;
}  // namespace precision

enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND = 2 };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
}  // namespace experimental

enum layout_t { mem_row_major, mem_col_major };

}  // namespace wmma
}  // namespace nvcuda

namespace __lockstep {

template <class _T>
struct MatrixElement : Identity<_T> {};
template <>
struct MatrixElement<nvcuda::wmma::precision::tf32> : Identity<float> {};

template <>
struct MatrixElement<nvcuda::wmma::experimental::precision::s4> : Identity<int> {};
template <>
struct MatrixElement<nvcuda::wmma::experimental::precision::u4> : Identity<unsigned> {};
template <>
struct MatrixElement<nvcuda::wmma::experimental::precision::b1> : Identity<unsigned> {};

template <class _T>
constexpr int elementsPerWord() {
  namespace precision = nvcuda::wmma::experimental::precision;
  return __is_same(_T, precision::b1)                                   ? 32
         : __is_same(_T, precision::s4) || __is_same(_T, precision::u4) ? 8
                                                                        : 1;
}

template <class _Use, int _M, int _N, int _K, class _T>
constexpr int elementsPerLane() {
  if (__is_same(_Use, nvcuda::wmma::accumulator)) return _M * _N / kWarpSize;
#ifdef __LOCKSTEP_AMDGCN__
  return _K;
#else
  if (__is_same(_T, __half)) return 16;
  return (__is_same(_Use, nvcuda::wmma::matrix_a) ? _M : _N) * _K / kWarpSize;
#endif
}

}  // namespace __lockstep

namespace nvcuda {
namespace wmma {

template <class _Use, int _M, int _N, int _K, class _T, class _Layout = void>
class __align__(8) fragment {
 public:
  using element_type = typename __lockstep::MatrixElement<_T>::type;
  using storage_element_type = element_type;
  enum {
    num_elements = __lockstep::elementsPerLane<_Use, _M, _N, _K, _T>(),
    num_storage_elements = num_elements / __lockstep::elementsPerWord<_T>()
  };

  storage_element_type x[num_storage_elements];
};

template <class _Fragment>
__LOCKSTEP_DEVICE void fill_fragment(_Fragment& target, typename _Fragment::element_type value) {
  constexpr int kBits = 32 * _Fragment::num_storage_elements / _Fragment::num_elements;
  if constexpr (kBits < 32) value = (value & ((1u << kBits) - 1)) * (~0u / ((1u << kBits) - 1));
#pragma unroll
  for (auto& element : target.x) element = value;
}

// Rounds to ten fraction bits, with ties away from zero.
__LOCKSTEP_DEVICE float __float_to_tf32(float x) {
  return __finitef(x) ? __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1fffu) : x;
}

}  // namespace wmma
}  // namespace nvcuda
