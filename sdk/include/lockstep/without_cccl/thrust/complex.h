// As much of Thrust as PyTorch's headers need, for gfx1100 and for machines without CCCL.
#pragma once

#include <complex>

namespace thrust {

template <class T>
struct complex : std::complex<T> {
  using std::complex<T>::complex;
};

using std::abs, std::polar, std::proj;
using std::acos, std::asin, std::atan, std::cos, std::sin, std::tan;
using std::acosh, std::asinh, std::atanh, std::cosh, std::sinh, std::tanh;
using std::exp, std::log, std::log10, std::pow, std::sqrt;

}  // namespace thrust
