// Each plan against the sum that defines the transform.
// RUN: lockstep check %s -lcufft
#include <cufft.h>

#include <complex>

#include "Inputs/arrays.h"

using Complex = std::complex<double>;

std::vector<Complex> byDefinition(const std::vector<Complex>& values, int rows, int columns) {
  std::vector<Complex> sums(values.size());
  for (int to = 0; to < rows * columns; ++to) {
    for (int from = 0; from < rows * columns; ++from) {
      const double turns = 1.0 * (to / columns) * (from / columns) / rows +
                           1.0 * (to % columns) * (from % columns) / columns;
      sums[to] += values[from] * std::polar(1.0, -2 * M_PI * turns);
    }
  }
  return sums;
}

void complexInPlace(int rows, int columns) {
  std::vector<Complex> values;
  for (int i = 0; i < rows * columns; ++i) values.emplace_back(i * 7 % 5, i % 3);
  Array<Complex> array(values);
  auto* data = reinterpret_cast<cufftDoubleComplex*>(array.data);
  cufftHandle plan;
  assert(!cufftPlan2d(&plan, rows, columns, CUFFT_Z2Z));
  assert(!cufftExecZ2Z(plan, data, data, CUFFT_FORWARD));
  const auto found = array.read(), expected = byDefinition(values, rows, columns);
  assert(!cufftExecZ2Z(plan, data, data, CUFFT_INVERSE) && !cufftDestroy(plan));
  const auto back = array.read();
  for (size_t i = 0; i < values.size(); ++i) {
    assert(std::abs(found[i] - expected[i]) < 1e-9);
    assert(std::abs(back[i] - values[i] * double(values.size())) < 1e-9);
  }
}

void realBatches(int size) {
  const int half = size / 2 + 1;
  std::vector<float> values;
  for (int i = 0; i < 2 * size; ++i) values.push_back(i * 5 % 7);
  Array<float> real(values);
  Array<cufftComplex> spectra(std::vector<cufftComplex>(2 * half, {0, 0}));
  cufftHandle forward, inverse;
  assert(!cufftPlan1d(&forward, size, CUFFT_R2C, 2) && !cufftPlan1d(&inverse, size, CUFFT_C2R, 2));
  assert(!cufftExecR2C(forward, real, spectra));
  const auto found = spectra.read();
  const auto expected = byDefinition({values.begin() + size, values.end()}, 1, size);
  for (int i = 0; i < half; ++i)
    assert(std::abs(Complex(found[half + i].x, found[half + i].y) - expected[i]) < 1e-4);
  assert(!cufftExecC2R(inverse, spectra, real));
  const auto back = real.read();
  for (int i = 0; i < 2 * size; ++i) assert(std::abs(back[i] - values[i] * size) < 1e-3);
}

int main() {
  complexInPlace(4, 6);
  complexInPlace(1, 211);
  complexInPlace(7, 1);
  realBatches(16);
  realBatches(9);
  cufftHandle plan;
  assert(cufftPlan1d(&plan, 0, CUFFT_C2C, 1) == CUFFT_INVALID_SIZE);
}
