// Handles and their settings, and the copies of vectors and matrices.
#include <cuda_runtime_api.h>

#include "interfaces/driver/handle_table.h"
#include "interfaces/libraries/blas/call.h"

namespace lockstep::libraries::blas {
namespace {

using Handles = driver::HandleTable<cublasHandle_t, cublasContext>;

Handles& handles() {
  // Never destroyed: the program's own destructors may still use theirs.
  static auto& table = *new Handles;
  return table;
}

template <auto kMember, class Value>
void set(Call& call, Value value) {
  call.settings().*kMember = value;
}

template <auto kMember, class Value>
void get(Call& call, Value* value) {
  kBlas.deref(value) = call.settings().*kMember;
}

void getVersion(Call& /*call*/, int* version) { kBlas.deref(version) = CUBLAS_VERSION; }

/// The host needs none.
void setWorkspace(Call& /*call*/, void* workspace, size_t /*bytes*/) {
  require(addressOf(workspace) % 256 == 0);
}

cublasStatus_t copyMatrix(int rows, int columns, int bytes, const void* from, int fromLeading,
                          void* to, int toLeading, std::optional<CUstream> stream) {
  const cublasStatus_t status = kBlas.guarded([&] {
    require(rows >= 0 && columns >= 0 && bytes > 0 && fromLeading > 0 && toLeading > 0);
    const size_t size = bytes;
    CUDA_MEMCPY3D copy{.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                       .srcDevice = addressOf(from),
                       .srcPitch = fromLeading * size,
                       .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                       .dstDevice = addressOf(to),
                       .dstPitch = toLeading * size,
                       .WidthInBytes = rows * size,
                       .Height = static_cast<size_t>(columns),
                       .Depth = 1};
    if (fromLeading == rows && toLeading == rows)
      copy.WidthInBytes *= std::exchange(copy.Height, 1);
    check(stream ? current().cuMemcpy3DAsync(&copy, *stream) : current().cuMemcpy3D(&copy));
  });
  return status == CUBLAS_STATUS_EXECUTION_FAILED ? CUBLAS_STATUS_MAPPING_ERROR : status;
}

struct StatusText {
  cublasStatus_t status;
  const char* name;
  const char* meaning;
};

StatusText textOf(cublasStatus_t status) {
#define TEXT(name, meaning)                               \
  {                                                       \
    CUBLAS_STATUS_##name, "CUBLAS_STATUS_" #name, meaning \
  }
  constexpr auto kTexts = std::to_array<StatusText>({
      TEXT(SUCCESS, "success"),
      TEXT(NOT_INITIALIZED, "there is no handle"),
      TEXT(ALLOC_FAILED, "out of memory"),
      TEXT(INVALID_VALUE, "invalid argument"),
      TEXT(ARCH_MISMATCH, "the device lacks a feature"),
      TEXT(MAPPING_ERROR, "a copy failed"),
      TEXT(EXECUTION_FAILED, "the operation failed"),
      TEXT(INTERNAL_ERROR, "internal error"),
      TEXT(NOT_SUPPORTED, "not supported"),
      TEXT(LICENSE_ERROR, "a licence is missing"),
  });
#undef TEXT
  const auto* found = std::ranges::find(kTexts, status, &StatusText::status);
  return found != kTexts.end() ? *found : StatusText{status, "<unknown>", "<unknown>"};
}

}  // namespace

void prepareOpenBlas() {
  [[maybe_unused]] static const bool isPrepared = [] {
    openblas_set_num_threads(static_cast<int>(device::Settings::fromEnvironment().threads));
    return true;
  }();
}

Call::Call(cublasHandle_t handle, const char* name)
    : settings_(handles().find(handle)), name_(name) {
  c_api::require(settings_ != nullptr, CUBLAS_STATUS_NOT_INITIALIZED);
}

void Call::requireScalar(const void* pointer, bool isOnHost, const char* function) {
  require(pointer != nullptr);
  void* onHost = nullptr;
  CUdeviceptr onDevice = 0;
  std::array attributes{CU_POINTER_ATTRIBUTE_HOST_POINTER, CU_POINTER_ATTRIBUTE_DEVICE_POINTER};
  std::array<void*, 2> values{static_cast<void*>(&onHost), &onDevice};
  if (isOnHost)
    check(
        started().cuPointerGetAttributes(2, attributes.data(), values.data(), addressOf(pointer)));
  if (onDevice == 0 || onHost != nullptr) return;
  note("error: {}: a scalar lies in device memory, but the pointer mode says that it is the host's",
       function);
  require(false);
}

void Call::enqueue(std::function<void(DeviceBytes&)> work) const {
  if (settings_->device != currentDevice()) {
    note("error: {}: the handle is device {}'s, and the current device is {}", name_,
         settings_->device, currentDevice());
    throw ApiError{CUBLAS_STATUS_EXECUTION_FAILED};
  }
  requireOwnStream(settings_->stream, name_);
  check(hostWork().enqueue(settings_->stream, name_, std::move(work)));
  if (waits_) check(current().cuStreamSynchronize(settings_->stream));
}

DEFINE(cublasGetVersion_v2, getVersion)
DEFINE(cublasSetWorkspace_v2, setWorkspace)
#define DEFINE_SETTING(name, member)                                                    \
  DEFINE(cublasSet##name, set<&cublasContext::member, decltype(cublasContext::member)>) \
  DEFINE(cublasGet##name, get<&cublasContext::member, decltype(cublasContext::member)>)
DEFINE_SETTING(Stream_v2, stream)
DEFINE_SETTING(PointerMode_v2, pointerMode)
DEFINE_SETTING(MathMode, math)
DEFINE_SETTING(AtomicsMode, atomics)
DEFINE_SETTING(SmCountTarget, processors)

extern "C" {

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  const cublasStatus_t status = kBlas.guarded([&] {
    prepareOpenBlas();
    kBlas.deref(handle) = handles().add(std::make_shared<cublasContext>(currentDevice()));
  });
  return status == CUBLAS_STATUS_EXECUTION_FAILED ? CUBLAS_STATUS_NOT_INITIALIZED : status;
}

// As documented, it waits for the device.
cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  return kBlas.guarded([&] {
    c_api::require(handles().removeIfPresent(handle) != nullptr, CUBLAS_STATUS_NOT_INITIALIZED);
    started().cuCtxSynchronize();
  });
}

cublasStatus_t cublasGetProperty(libraryPropertyType property, int* value) {
  return giveProperty(kBlas, property, {CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH},
                      value);
}

size_t cublasGetCudartVersion() { return CUDART_VERSION; }
const char* cublasGetStatusName(cublasStatus_t status) { return textOf(status).name; }
const char* cublasGetStatusString(cublasStatus_t status) { return textOf(status).meaning; }

#define DEFINE_TRANSFERS(verb)                                                                    \
  cublasStatus_t cublas##verb##Vector(int n, int bytes, const void* from, int fromStep, void* to, \
                                      int toStep) {                                               \
    return copyMatrix(1, n, bytes, from, fromStep, to, toStep, std::nullopt);                     \
  }                                                                                               \
  cublasStatus_t cublas##verb##VectorAsync(int n, int bytes, const void* from, int fromStep,      \
                                           void* to, int toStep, cudaStream_t stream) {           \
    return copyMatrix(1, n, bytes, from, fromStep, to, toStep, stream);                           \
  }                                                                                               \
  cublasStatus_t cublas##verb##Matrix(int rows, int columns, int bytes, const void* from,         \
                                      int fromLeading, void* to, int toLeading) {                 \
    return copyMatrix(rows, columns, bytes, from, fromLeading, to, toLeading, std::nullopt);      \
  }                                                                                               \
  cublasStatus_t cublas##verb##MatrixAsync(int rows, int columns, int bytes, const void* from,    \
                                           int fromLeading, void* to, int toLeading,              \
                                           cudaStream_t stream) {                                 \
    return copyMatrix(rows, columns, bytes, from, fromLeading, to, toLeading, stream);            \
  }
DEFINE_TRANSFERS(Set)
DEFINE_TRANSFERS(Get)

}  // extern "C"
}  // namespace lockstep::libraries::blas
