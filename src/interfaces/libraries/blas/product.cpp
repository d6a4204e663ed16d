#include "interfaces/libraries/blas/product.h"

#include <cstring>

#include "interfaces/libraries/blas/call.h"
#include "interfaces/libraries/blas/dense.h"

namespace lockstep::libraries::blas {
namespace {

bool isAmong(cudaDataType type, std::initializer_list<cudaDataType> types) {
  return std::ranges::count(types, type) != 0;
}

bool hasKnownTypes(const Product& product) {
  const cudaDataType input = product.a.type, output = product.d.type, factor = product.factorType;
  const std::initializer_list<cudaDataType> eightBits{CUDA_R_8F_E4M3, CUDA_R_8F_E5M2};
  if (isAmong(input, eightBits)) {
    return isAmong(product.b.type, eightBits) && factor == CUDA_R_32F &&
           isAmong(product.c.type, {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F}) &&
           (output == product.c.type || isAmong(output, eightBits));
  }
  if (product.b.type != input || product.c.type != output) return false;
  switch (product.compute) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC:
      return input == CUDA_R_16F && output == input && factor == input;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
      return isAmong(input, {CUDA_R_64F, CUDA_C_64F}) && output == input && factor == input;
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC:
      return input == CUDA_R_8I &&
             (output == CUDA_R_32I ? factor == output : output == input && factor == CUDA_R_32F);
    default:
      if (input == CUDA_C_32F) return output == input && factor == input;
      return factor == CUDA_R_32F &&
             isAmong(input, {CUDA_R_8I, CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F}) &&
             (output == CUDA_R_32F || (output == input && input != CUDA_R_8I));
  }
}

/// Whether BLAS can do it where the matrices lie.
bool isPlain(const Product& product) {
  const Epilogue& epilogue = product.epilogue;
  return isAmong(product.a.type, {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F}) &&
         epilogue.kind == CUBLASLT_EPILOGUE_DEFAULT && epilogue.scales == Epilogue().scales &&
         epilogue.largest == nullptr && !product.alpha.isForEachRow && !product.a.isRowMajor &&
         !product.b.isRowMajor && !product.c.isRowMajor && !product.d.isRowMajor;
}

template <class T>
Scalar<T> scalarOf(const Factor& factor) {
  Scalar<T> scalar{.address = addressOf(factor.onDevice)};
  std::memcpy(&scalar.value, factor.value.data(), sizeof(T));
  return scalar;
}

template <class T>
void multiplyInPlace(const Product& product, const Batch& batch) {
  const auto& [onA, onB, m, n, k] =
      std::tie(product.onA, product.onB, product.m, product.n, product.k);
  DeviceBytes& memory = batch.memory();
  const Scalar<T> alpha = scalarOf<T>(product.alpha), beta = scalarOf<T>(product.beta);
  const int depth = alpha.get(memory) != Number<T>{} ? k : 0;
  const auto at = [&](const Stored& stored, int rows, int columns, ByteUse how) {
    return reinterpret_cast<T*>(batch.locate(stored, rows, columns, how));
  };
  const T* const a = at(after(onA, product.a), m, depth, ByteUse::Read);
  const T* const b = at(after(onB, product.b), depth, n, ByteUse::Read);
  const T* const c = beta.get(memory) != Number<T>{} ? at(product.c, m, n, ByteUse::Read) : nullptr;
  T* const d = at(product.d, m, n, ByteUse::Write);
  for (int64_t column = 0; column < n && c != nullptr && c != d; ++column)
    std::copy_n(c + column * product.c.leading, m, d + column * product.d.leading);
  CBLAS(gemm)(CblasColMajor, toCblas(onA), toCblas(onB), m, n, depth, alpha.resolve(memory), a,
              static_cast<int>(product.a.leading), b, static_cast<int>(product.b.leading),
              beta.resolve(memory), d, static_cast<int>(product.d.leading));
}

/// One for each row.
template <class Wide>
std::vector<Wide> valuesOf(const Factor& factor, const Product& product, const Batch& batch) {
  if (factor.isForEachRow)
    return batch.load<Wide>({factor.onDevice, product.factorType, product.m, factor.stride},
                            product.m, 1);
  Wide value = 0;
  if (factor.onDevice != nullptr) {
    value = batch.load<Wide>({factor.onDevice, product.factorType, 1}, 1, 1).front();
  } else {
    widen(product.factorType, factor.value.data(), 1, std::span(&value, 1));
  }
  return std::vector(product.m, value);
}

template <class Wide>
std::vector<Wide> bareProduct(const Product& product, const Batch& batch) {
  using T = Wide;
  // In the order in which they lie, which is quick to read.
  const auto load = [&](Stored stored, int rows, int columns) {
    const bool isTurned = std::exchange(stored.isRowMajor, false);
    if (isTurned) std::swap(rows, columns);
    return std::tuple{batch.load<Wide>(stored, rows, columns), isTurned ? CblasTrans : CblasNoTrans,
                      std::max(rows, 1)};
  };
  const auto [a, onA, lda] = load(after(product.onA, product.a), product.m, product.k);
  const auto [b, onB, ldb] = load(after(product.onB, product.b), product.k, product.n);
  std::vector<Wide> values(size_t{1} * product.m * product.n);
  CBLAS(gemm)(CblasColMajor, onA, onB, product.m, product.n, product.k, 1, a.data(), lda, b.data(),
              ldb, 0, values.data(), product.m);
  return values;
}

template <class Wide>
void multiplyWidened(const Product& product, const Batch& batch) {
  const int m = product.m, n = product.n;
  const auto scale = [&](size_t index) -> Wide {
    const void* const address = product.epilogue.scales[index];
    return address != nullptr
               ? *use<const float>(batch.memory(), addressOf(address), 1, ByteUse::Read)
               : 1;
  };
  const auto isUsed = [](const std::vector<Wide>& factors) {
    return std::ranges::count(factors, 0) != std::ssize(factors);
  };
  const std::vector<Wide> alpha = valuesOf<Wide>(product.alpha, product, batch),
                          beta = valuesOf<Wide>(product.beta, product, batch);
  std::vector<Wide> values =
      isUsed(alpha) ? bareProduct<Wide>(product, batch) : std::vector<Wide>(size_t{1} * m * n);
  const std::vector<Wide> c = batch.load<Wide>(product.c, m, isUsed(beta) ? n : 0);
  const Wide ofProduct = scale(0) * scale(1), ofC = scale(2);
  for (size_t start = 0; start < values.size(); start += m) {
    for (int row = 0; row < m; ++row) {
      values[start + row] *= alpha[row] * ofProduct;
      if (beta[row] != 0) values[start + row] += beta[row] * ofC * c[start + row];
    }
  }
  applyEpilogue(product, batch, values);
  if (const void* const address = product.epilogue.largest) {
    float& largest = *use<float>(batch.memory(), addressOf(address), 1, ByteUse::Write);
    if (batch.index() == 0) largest = 0;
    for (const Wide value : values)
      largest = std::max(largest, static_cast<float>(std::abs(value)));
  }
  for (const Wide ofD = scale(3); Wide& value : values) value *= ofD;
  batch.store(values, product.d, m, n);
}

void multiplyOne(const Product& product, const Batch& batch) {
  const cudaDataType type = product.a.type;
  // A double holds any sum of products of bytes exactly.
  if (!isPlain(product))
    return type == CUDA_R_64F || type == CUDA_R_8I ? multiplyWidened<double>(product, batch)
                                                   : multiplyWidened<float>(product, batch);
  if (type == CUDA_R_32F) return multiplyInPlace<float>(product, batch);
  if (type == CUDA_R_64F) return multiplyInPlace<double>(product, batch);
  type == CUDA_C_32F ? multiplyInPlace<cuComplex>(product, batch)
                     : multiplyInPlace<cuDoubleComplex>(product, batch);
}

}  // namespace

Factor::Factor(const void* pointer, cudaDataType type, bool isOnHost, const char* function) {
  Call::requireScalar(pointer, isOnHost, function);
  if (isOnHost) std::memcpy(value.data(), pointer, bytesOf(type));
  onDevice = isOnHost ? nullptr : pointer;
}

void checkProduct(const Product& product, const char* function) {
  require(product.batches >= 0 && product.onA <= CUBLAS_OP_C && product.onB <= CUBLAS_OP_C);
  Batch::shapeOf(after(product.onA, product.a), product.m, product.k);
  Batch::shapeOf(after(product.onB, product.b), product.k, product.n);
  Batch::shapeOf(product.c, product.m, product.n);
  Batch::shapeOf(product.d, product.m, product.n);
  if (!hasKnownTypes(product)) {
    kBlas.refuse(fmt::format("{} with the data types {}, {} and {}, and the compute type {}",
                             function, static_cast<int>(product.a.type),
                             static_cast<int>(product.b.type), static_cast<int>(product.d.type),
                             static_cast<int>(product.compute)));
  }
  if (isComplex(product.a.type) && !isPlain(product))
    kBlas.refuse("complex products with an epilogue, scales or row-major matrices");
}

void multiply(const Product& product, DeviceBytes& memory) {
  if (product.m == 0 || product.n == 0) return;
  for (int index = 0; index < product.batches; ++index) multiplyOne(product, Batch(memory, index));
}

}  // namespace lockstep::libraries::blas
