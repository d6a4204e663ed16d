// cuBLASLt's product. Its handles are cuBLAS's, as those may stand for its own.
#include <climits>

#include "interfaces/libraries/blas/call.h"
#include "interfaces/libraries/blas/descriptors.h"
#include "interfaces/libraries/blas/product.h"
#include "interfaces/libraries/common/numbers.h"

namespace lockstep::libraries::blas {
namespace {

constexpr const char* kName = "cublasLtMatmul";

using Layouts = std::array<cublasLtMatrixLayout_t, 4>;

cudaDataType typeOr(int32_t type, cudaDataType otherwise) {
  if (type == Multiplication::kAsOutput) return otherwise;
  require(static_cast<uint32_t>(type) <= CUDA_R_4F_E2M1);
  return static_cast<cudaDataType>(type);
}

Stored storedAs(const Layout& layout) {
  if (layout.order > CUBLASLT_ORDER_ROW) kBlas.refuse("tiled orders of matrices");
  if (layout.planeOffset != 0) kBlas.refuse("planar complex matrices");
  require(layout.rows <= INT_MAX && layout.columns <= INT_MAX && layout.leading <= INT_MAX);
  return {nullptr,
          typeOr(static_cast<int32_t>(layout.type), CUDA_R_32F),
          layout.leading,
          layout.stride,
          layout.batchMode == CUBLASLT_BATCH_MODE_POINTER_ARRAY,
          layout.order == CUBLASLT_ORDER_ROW};
}

bool isEpilogue(unsigned kind) {
  const unsigned withoutBias = kind & ~CUBLASLT_EPILOGUE_BIAS;
  constexpr std::array kForward{0, +CUBLASLT_EPILOGUE_RELU, +CUBLASLT_EPILOGUE_RELU_AUX,
                                +CUBLASLT_EPILOGUE_GELU, +CUBLASLT_EPILOGUE_GELU_AUX};
  constexpr std::array kOthers{CUBLASLT_EPILOGUE_DEFAULT,     CUBLASLT_EPILOGUE_DRELU,
                               CUBLASLT_EPILOGUE_DRELU_BGRAD, CUBLASLT_EPILOGUE_DGELU,
                               CUBLASLT_EPILOGUE_DGELU_BGRAD, CUBLASLT_EPILOGUE_BGRADA,
                               CUBLASLT_EPILOGUE_BGRADB};
  return std::ranges::count(kForward, withoutBias) + std::ranges::count(kOthers, kind) != 0;
}

Epilogue epilogueOf(const Multiplication& wanted, const Product& product) {
  require(isEpilogue(wanted.epilogue));
  if (wanted.otherScales != Multiplication().otherScales ||
      wanted.scaleModes != Multiplication().scaleModes)
    kBlas.refuse("scales for blocks, or for the auxiliary matrix");
  // No bias has only eight bits.
  const cudaDataType output = product.d.type;
  const cudaDataType usual = output == CUDA_R_8I    ? CUDA_R_32F
                             : bytesOf(output) == 1 ? product.c.type
                                                    : output;
  const Epilogue epilogue{wanted.epilogue,
                          {wanted.bias, typeOr(wanted.biasType, usual), 0, wanted.biasStride},
                          {wanted.auxiliary, typeOr(wanted.auxiliaryType, usual),
                           wanted.auxiliaryLeading, wanted.auxiliaryStride},
                          wanted.scales,
                          wanted.largest};
  require(bytesOf(epilogue.bias.type) != 0 && bytesOf(epilogue.auxiliary.type) != 0);
  return epilogue;
}

/// All but its addresses and factors.
Product describe(cublasLtMatmulDesc_t descriptor, const Layouts& layouts) {
  const auto& wanted = contentsOf<Multiplication>(descriptor);
  const Layout &a = contentsOf<Layout>(layouts[0]), &b = contentsOf<Layout>(layouts[1]),
               &d = contentsOf<Layout>(layouts[3]);
  const Layout& c = layouts[2] != nullptr ? contentsOf<Layout>(layouts[2]) : d;
  if (wanted.onC != CUBLAS_OP_N || wanted.fill != CUBLAS_FILL_MODE_FULL)
    kBlas.refuse("transposing C, or filling half of it");
  require(static_cast<uint32_t>(wanted.onA) <= CUBLAS_OP_C &&
          static_cast<uint32_t>(wanted.onB) <= CUBLAS_OP_C &&
          wanted.compute >= CUBLAS_COMPUTE_16F &&
          wanted.compute <= CUBLAS_COMPUTE_32F_EMULATED_16BFX9);
  const auto sizeOf = [](const Layout& layout, int32_t op) {
    return op == CUBLAS_OP_N ? std::pair(layout.rows, layout.columns)
                             : std::pair(layout.columns, layout.rows);
  };
  const auto [m, k] = sizeOf(a, wanted.onA);
  require(m == d.rows && sizeOf(b, wanted.onB) == std::pair(k, d.columns) && c.rows == d.rows &&
          c.columns == d.columns);
  require(a.batches == d.batches && b.batches == d.batches && c.batches == d.batches);
  Product product{static_cast<cublasOperation_t>(wanted.onA),
                  static_cast<cublasOperation_t>(wanted.onB),
                  static_cast<int>(m),
                  static_cast<int>(d.columns),
                  static_cast<int>(k),
                  d.batches,
                  storedAs(a),
                  storedAs(b),
                  storedAs(c),
                  storedAs(d),
                  static_cast<cublasComputeType_t>(wanted.compute),
                  typeOr(wanted.factorType, CUDA_R_32F)};
  product.epilogue = epilogueOf(wanted, product);
  product.alpha.isForEachRow = wanted.pointerMode >= CUBLASLT_POINTER_MODE_DEVICE_VECTOR;
  checkProduct(product, kName);
  return product;
}

void setFactors(Product& product, const Multiplication& wanted, const void* alpha,
                const void* beta) {
  const int32_t mode = wanted.pointerMode;
  require(mode >= 0 && mode <= CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_HOST);
  product.alpha = {alpha, product.factorType, mode == CUBLASLT_POINTER_MODE_HOST, kName};
  product.alpha.isForEachRow = mode >= CUBLASLT_POINTER_MODE_DEVICE_VECTOR;
  product.alpha.stride = wanted.alphaStride;
  if (mode == CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO) return;
  product.beta = {
      beta, product.factorType,
      mode != CUBLASLT_POINTER_MODE_DEVICE && mode != CUBLASLT_POINTER_MODE_DEVICE_VECTOR, kName};
  product.beta.isForEachRow = mode == CUBLASLT_POINTER_MODE_DEVICE_VECTOR;
}

void requireAuxiliary(const Product& product) {
  const auto& [kind, bias, auxiliary, scales, largest] = product.epilogue;
  if ((kind & (CUBLASLT_EPILOGUE_GELU_AUX ^ CUBLASLT_EPILOGUE_GELU)) == 0) return;
  const bool isMask = (kind & (CUBLASLT_EPILOGUE_RELU_AUX ^ CUBLASLT_EPILOGUE_DRELU)) != 0;
  require(auxiliary.address != nullptr && auxiliary.leading >= product.m &&
          auxiliary.leading % (isMask ? 128 : 8) == 0);
}

cublasHandle_t plain(cublasLtHandle_t handle) { return reinterpret_cast<cublasHandle_t>(handle); }

}  // namespace

extern "C" {

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  return cublasCreate_v2(reinterpret_cast<cublasHandle_t*>(handle));
}
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) { return cublasDestroy_v2(plain(handle)); }
cublasStatus_t cublasLtGetProperty(libraryPropertyType property, int* value) {
  return cublasGetProperty(property, value);
}
size_t cublasLtGetVersion() { return CUBLAS_VERSION; }
size_t cublasLtGetCudartVersion() { return cublasGetCudartVersion(); }
const char* cublasLtGetStatusName(cublasStatus_t status) { return cublasGetStatusName(status); }
const char* cublasLtGetStatusString(cublasStatus_t status) { return cublasGetStatusString(status); }

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t handle, cublasLtMatmulDesc_t product, cublasLtMatrixLayout_t layoutA,
    cublasLtMatrixLayout_t layoutB, cublasLtMatrixLayout_t layoutC, cublasLtMatrixLayout_t layoutD,
    cublasLtMatmulPreference_t preference, int wanted, cublasLtMatmulHeuristicResult_t results[],
    int* found) {
  return kBlas.guarded([&] {
    const Call call(plain(handle), kName);
    kBlas.deref(found) = 0;
    require(preference != nullptr && wanted > 0);
    describe(product, {layoutA, layoutB, layoutC, layoutD});
    kBlas.deref(results) = {.wavesCount = 1};
    *found = 1;
  });
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t product,
                              const void* alpha, const void* a, cublasLtMatrixLayout_t layoutA,
                              const void* b, cublasLtMatrixLayout_t layoutB, const void* beta,
                              const void* c, cublasLtMatrixLayout_t layoutC, void* d,
                              cublasLtMatrixLayout_t layoutD,
                              const cublasLtMatmulAlgo_t* /*algorithm*/, void* /*workspace*/,
                              size_t /*workspaceBytes*/, cudaStream_t stream) {
  return kBlas.guarded([&] {
    const Call call(plain(handle), kName);
    Product wanted = describe(product, {layoutA, layoutB, layoutC, layoutD});
    std::tie(wanted.a.address, wanted.b.address, wanted.c.address, wanted.d.address) =
        std::tuple{a, b, c, d};
    setFactors(wanted, contentsOf<Multiplication>(product), alpha, beta);
    requireAuxiliary(wanted);
    requireOwnStream(stream, kName);
    check(hostWork().enqueue(stream, kName,
                             [wanted](DeviceBytes& memory) { multiply(wanted, memory); }));
  });
}

}  // extern "C"
}  // namespace lockstep::libraries::blas
