// What cuBLASLt can do to a product before it is stored. Each kind of epilogue is a set of bits.
#include <cmath>
#include <numbers>

#include "interfaces/libraries/blas/dense.h"

namespace lockstep::libraries::blas {
namespace {

constexpr unsigned kUsesAuxiliary = CUBLASLT_EPILOGUE_GELU_AUX ^ CUBLASLT_EPILOGUE_GELU;
constexpr unsigned kSumsRows = CUBLASLT_EPILOGUE_DGELU_BGRAD ^ CUBLASLT_EPILOGUE_DGELU;

// The documented form of GELU, with tanh.
constexpr double kCubic = 0.044715;
constexpr double kSlope = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;

double gelu(double x) { return x / 2 * (1 + std::tanh(kSlope * (x + kCubic * x * x * x))); }

double slopeOfGelu(double x) {
  const double inner = std::tanh(kSlope * (x + kCubic * x * x * x));
  return (1 + inner) / 2 + x / 2 * (1 - inner * inner) * kSlope * (1 + 3 * kCubic * x * x);
}

/// ReLU keeps a bit for each element. The leading dimension and the stride count bits.
class Mask {
 public:
  Mask(const Product& product, const Batch& batch, ByteUse how)
      : rows_(product.m), stored_(product.epilogue.auxiliary) {
    stored_ = {stored_.address, CUDA_R_8I, stored_.leading / 8, stored_.stride / 8};
    bytes_ = batch.locate(stored_, (rows_ + 7) / 8, product.n, how);
  }

  bool at(size_t index) const { return (byteOf(index) & bitOf(index)) != std::byte{}; }
  void set(size_t index, bool value) const {
    byteOf(index) = value ? byteOf(index) | bitOf(index) : byteOf(index) & ~bitOf(index);
  }

 private:
  std::byte& byteOf(size_t index) const {
    return bytes_[index / rows_ * stored_.leading + index % rows_ / 8];
  }
  std::byte bitOf(size_t index) const { return std::byte{1} << index % rows_ % 8; }

  int64_t rows_;
  Stored stored_;
  std::byte* bytes_;
};

Stored biasOf(const Product& product, int rows) {
  Stored bias = product.epilogue.bias;
  bias.leading = rows;
  return bias;
}

template <class Wide>
void storeSumsOfRows(const std::vector<Wide>& values, int rows, const Product& product,
                     const Batch& batch) {
  std::vector<Wide> sums(rows);
  for (size_t index = 0; index < values.size(); ++index) sums[index % rows] += values[index];
  batch.store(sums, biasOf(product, rows), rows, 1);
}

}  // namespace

template <class Wide>
void applyEpilogue(const Product& product, const Batch& batch, std::vector<Wide>& values) {
  const int m = product.m, n = product.n;
  const Stored& auxiliary = product.epilogue.auxiliary;
  const auto has = [&](unsigned bits) { return (product.epilogue.kind & bits) == bits; };
  const auto forEach = [&](const auto& change) {
    for (size_t index = 0; index < values.size(); ++index) change(values[index], index);
  };
  if (has(CUBLASLT_EPILOGUE_BIAS))
    forEach([&, bias = batch.load<Wide>(biasOf(product, m), m, 1)](Wide& value, size_t index) {
      value += bias[index % m];
    });
  if (has(CUBLASLT_EPILOGUE_RELU_AUX))
    forEach([mask = Mask(product, batch, ByteUse::Write)](Wide value, size_t index) {
      mask.set(index, value > 0);
    });
  if (has(CUBLASLT_EPILOGUE_RELU))
    forEach([](Wide& value, size_t) { value = std::max<Wide>(value, 0); });
  if (has(CUBLASLT_EPILOGUE_GELU | kUsesAuxiliary)) batch.store(values, auxiliary, m, n);
  if (has(CUBLASLT_EPILOGUE_GELU)) forEach([](Wide& value, size_t) { value = gelu(value); });
  if (has(CUBLASLT_EPILOGUE_DRELU))
    forEach([mask = Mask(product, batch, ByteUse::Read)](Wide& value, size_t index) {
      value = mask.at(index) ? value : 0;
    });
  if (has(CUBLASLT_EPILOGUE_DGELU))
    forEach([inputs = batch.load<Wide>(auxiliary, m, n)](Wide& value, size_t index) {
      value *= slopeOfGelu(inputs[index]);
    });
  if (has(kSumsRows)) storeSumsOfRows(values, m, product, batch);
  if (has(CUBLASLT_EPILOGUE_BGRADA))
    storeSumsOfRows(batch.load<Wide>(after(product.onA, product.a), m, product.k), m, product,
                    batch);
  if (has(CUBLASLT_EPILOGUE_BGRADB))
    storeSumsOfRows(
        batch.load<Wide>(after(CUBLAS_OP_T, after(product.onB, product.b)), n, product.k), n,
        product, batch);
}

template void applyEpilogue(const Product&, const Batch&, std::vector<float>&);
template void applyEpilogue(const Product&, const Batch&, std::vector<double>&);

}  // namespace lockstep::libraries::blas
