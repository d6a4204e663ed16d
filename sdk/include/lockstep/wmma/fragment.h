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

enum layout_t { mem_row_major, mem_col_major };

}  // namespace wmma
}  // namespace nvcuda

namespace __lockstep {

template <class _T>
struct MatrixElement : Identity<_T> {};
template <>
struct MatrixElement<nvcuda::wmma::precision::tf32> : Identity<float> {};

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
    num_storage_elements = num_elements
  };

  element_type x[num_elements];
};

template <class _Fragment>
__LOCKSTEP_DEVICE void fill_fragment(_Fragment& target,
                                     const typename _Fragment::element_type& value) {
#pragma unroll
  for (auto& element : target.x) element = value;
}

// Rounds to ten fraction bits, with ties away from zero.
__LOCKSTEP_DEVICE float __float_to_tf32(float x) {
  return __finitef(x) ? __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1fffu) : x;
}

}  // namespace wmma
}  // namespace nvcuda
