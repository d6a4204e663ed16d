#include "interfaces/libraries/blas/descriptors.h"

#include <cstring>
#include <span>

namespace lockstep::libraries::blas {
namespace {

template <class Value>
std::span<std::byte> bytesIn(Value& value) {
  return std::as_writable_bytes(std::span(&value, 1));
}

std::span<std::byte> fieldOf(cublasLtMatrixLayout_t descriptor,
                             cublasLtMatrixLayoutAttribute_t attribute) {
  auto& layout = contentsOf<Layout>(descriptor);
  switch (attribute) {
    case CUBLASLT_MATRIX_LAYOUT_TYPE:
      return bytesIn(layout.type);
    case CUBLASLT_MATRIX_LAYOUT_ORDER:
      return bytesIn(layout.order);
    case CUBLASLT_MATRIX_LAYOUT_ROWS:
      return bytesIn(layout.rows);
    case CUBLASLT_MATRIX_LAYOUT_COLS:
      return bytesIn(layout.columns);
    case CUBLASLT_MATRIX_LAYOUT_LD:
      return bytesIn(layout.leading);
    case CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT:
      return bytesIn(layout.batches);
    case CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET:
      return bytesIn(layout.stride);
    case CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET:
      return bytesIn(layout.planeOffset);
    case CUBLASLT_MATRIX_LAYOUT_BATCH_MODE:
      return bytesIn(layout.batchMode);
  }
  return {};
}

std::span<std::byte> fieldOf(cublasLtMatmulDesc_t descriptor,
                             cublasLtMatmulDescAttributes_t attribute) {
  auto& product = contentsOf<Multiplication>(descriptor);
  switch (attribute) {
    case CUBLASLT_MATMUL_DESC_COMPUTE_TYPE:
      return bytesIn(product.compute);
    case CUBLASLT_MATMUL_DESC_SCALE_TYPE:
      return bytesIn(product.factorType);
    case CUBLASLT_MATMUL_DESC_POINTER_MODE:
      return bytesIn(product.pointerMode);
    case CUBLASLT_MATMUL_DESC_TRANSA:
      return bytesIn(product.onA);
    case CUBLASLT_MATMUL_DESC_TRANSB:
      return bytesIn(product.onB);
    case CUBLASLT_MATMUL_DESC_TRANSC:
      return bytesIn(product.onC);
    case CUBLASLT_MATMUL_DESC_FILL_MODE:
      return bytesIn(product.fill);
    case CUBLASLT_MATMUL_DESC_EPILOGUE:
      return bytesIn(product.epilogue);
    case CUBLASLT_MATMUL_DESC_BIAS_POINTER:
      return bytesIn(product.bias);
    case CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE:
      return bytesIn(product.biasStride);
    case CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE:
      return bytesIn(product.biasType);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER:
      return bytesIn(product.auxiliary);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD:
      return bytesIn(product.auxiliaryLeading);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE:
      return bytesIn(product.auxiliaryStride);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE:
      return bytesIn(product.auxiliaryType);
    case CUBLASLT_MATMUL_DESC_ALPHA_VECTOR_BATCH_STRIDE:
      return bytesIn(product.alphaStride);
    case CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET:
      return bytesIn(product.processors);
    case CUBLASLT_MATMUL_DESC_FAST_ACCUM:
      return bytesIn(product.accumulatesFast);
    case CUBLASLT_MATMUL_DESC_AMAX_D_POINTER:
      return bytesIn(product.largest);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER:
      return bytesIn(product.otherScales[0]);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER:
      return bytesIn(product.otherScales[1]);
    case CUBLASLT_MATMUL_DESC_D_OUT_SCALE_POINTER:
      return bytesIn(product.otherScales[2]);
    case CUBLASLT_MATMUL_DESC_D_OUT_SCALE_MODE:
      return bytesIn(product.scaleModes.back());
    case CUBLASLT_MATMUL_DESC_A_SCALE_POINTER:
    case CUBLASLT_MATMUL_DESC_B_SCALE_POINTER:
    case CUBLASLT_MATMUL_DESC_C_SCALE_POINTER:
    case CUBLASLT_MATMUL_DESC_D_SCALE_POINTER:
      return bytesIn(product.scales[attribute - CUBLASLT_MATMUL_DESC_A_SCALE_POINTER]);
    case CUBLASLT_MATMUL_DESC_A_SCALE_MODE:
    case CUBLASLT_MATMUL_DESC_B_SCALE_MODE:
    case CUBLASLT_MATMUL_DESC_C_SCALE_MODE:
    case CUBLASLT_MATMUL_DESC_D_SCALE_MODE:
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_MODE:
      return bytesIn(product.scaleModes[attribute - CUBLASLT_MATMUL_DESC_A_SCALE_MODE]);
  }
  return {};
}

std::span<std::byte> fieldOf(cublasLtMatmulPreference_t descriptor,
                             cublasLtMatmulPreferenceAttributes_t attribute) {
  auto& preference = contentsOf<Preference>(descriptor);
  switch (attribute) {
    case CUBLASLT_MATMUL_PREF_SEARCH_MODE:
      return bytesIn(preference.search);
    case CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES:
      return bytesIn(preference.workspaceBytes);
    case CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK:
      return bytesIn(preference.reductions);
    case CUBLASLT_MATMUL_PREF_MAX_WAVES_COUNT:
      return bytesIn(preference.waves);
    case CUBLASLT_MATMUL_PREF_IMPL_MASK:
      return bytesIn(preference.implementations);
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES:
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES:
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES:
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES:
      return bytesIn(preference.alignments[attribute - CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES]);
  }
  return {};
}

cublasStatus_t setField(auto descriptor, auto attribute, const void* value, size_t bytes) {
  return kBlas.guarded([&] {
    const std::span<std::byte> field = fieldOf(descriptor, attribute);
    require(value != nullptr && !field.empty() && bytes == field.size());
    std::memcpy(field.data(), value, bytes);
  });
}

/// With no room, it only tells the size.
cublasStatus_t getField(auto descriptor, auto attribute, void* value, size_t bytes,
                        size_t* written) {
  return kBlas.guarded([&] {
    const std::span<std::byte> field = fieldOf(descriptor, attribute);
    require(!field.empty() &&
            (bytes == 0 ? written != nullptr : value != nullptr && bytes == field.size()));
    c_api::storeIfWanted(written, field.size());
    if (bytes != 0) std::memcpy(value, field.data(), bytes);
  });
}

template <class Opaque, class Contents>
cublasStatus_t initialise(Opaque* descriptor, size_t bytes, const Contents& contents) {
  return kBlas.guarded([&] {
    c_api::require(bytes >= sizeof contents, CUBLAS_STATUS_ALLOC_FAILED);
    new (&kBlas.deref(descriptor)) Contents(contents);
  });
}

template <class Opaque, class Contents>
cublasStatus_t create(Opaque** descriptor, const Contents& contents) {
  return kBlas.guarded([&] {
    require(descriptor != nullptr);
    initialise(*descriptor = new Opaque, sizeof(Opaque), contents);
  });
}

}  // namespace

extern "C" {

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type,
                                          uint64_t rows, uint64_t columns, int64_t leading) {
  return create(layout, Layout{.type = type, .rows = rows, .columns = columns, .leading = leading});
}

cublasStatus_t cublasLtMatrixLayoutInit_internal(cublasLtMatrixLayout_t layout, size_t bytes,
                                                 cudaDataType type, uint64_t rows, uint64_t columns,
                                                 int64_t leading) {
  return initialise(layout, bytes,
                    Layout{.type = type, .rows = rows, .columns = columns, .leading = leading});
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* product, cublasComputeType_t compute,
                                        cudaDataType scaleType) {
  return create(product, Multiplication{.compute = compute, .factorType = scaleType});
}

cublasStatus_t cublasLtMatmulDescInit_internal(cublasLtMatmulDesc_t product, size_t bytes,
                                               cublasComputeType_t compute,
                                               cudaDataType scaleType) {
  return initialise(product, bytes, Multiplication{.compute = compute, .factorType = scaleType});
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  return create(preference, Preference());
}

cublasStatus_t cublasLtMatmulPreferenceInit_internal(cublasLtMatmulPreference_t preference,
                                                     size_t bytes) {
  return initialise(preference, bytes, Preference());
}

#define DEFINE_DESCRIPTOR(Name, Attribute)                                                       \
  cublasStatus_t Name##Destroy(Name##_t descriptor) {                                            \
    return kBlas.guarded([&] { delete descriptor; });                                            \
  }                                                                                              \
  cublasStatus_t Name##SetAttribute(Name##_t descriptor, Attribute attribute, const void* value, \
                                    size_t bytes) {                                              \
    return setField(descriptor, attribute, value, bytes);                                        \
  }                                                                                              \
  cublasStatus_t Name##GetAttribute(Name##_t descriptor, Attribute attribute, void* value,       \
                                    size_t bytes, size_t* written) {                             \
    return getField(descriptor, attribute, value, bytes, written);                               \
  }
DEFINE_DESCRIPTOR(cublasLtMatrixLayout, cublasLtMatrixLayoutAttribute_t)
DEFINE_DESCRIPTOR(cublasLtMatmulDesc, cublasLtMatmulDescAttributes_t)
DEFINE_DESCRIPTOR(cublasLtMatmulPreference, cublasLtMatmulPreferenceAttributes_t)

}  // extern "C"
}  // namespace lockstep::libraries::blas
