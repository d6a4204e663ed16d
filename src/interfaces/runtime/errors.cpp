// The calling thread's last error, and the texts of errors.
#include <map>

#include "interfaces/runtime/runtime.h"
#include "support/cuda_error_text.h"
#include "support/messages.h"

namespace lockstep::runtime {
namespace {

thread_local cudaError_t lastError = cudaSuccess;

cudaError_t statusOfContext() noexcept try {
  CUfunc_cache unused{};
  return static_cast<cudaError_t>(driver().cuCtxGetCacheConfig(&unused));
} catch (const ApiError& error) {
  return static_cast<cudaError_t>(error.code);
}

void tellErrorRead() noexcept {
  if (lastError != cudaErrorNoDevice && hasDriver() && driverLibrary().tellErrorRead != nullptr)
    driverLibrary().tellErrorRead();
}

struct ErrorText {
  const char* name;
  std::string phrase;
};

const ErrorText& textOf(cudaError_t error) {
  constexpr int kUnknown = -1;
  static const auto& texts = *new std::map<int, ErrorText>{
      {kUnknown, {"unrecognized error code", "unrecognized error code"}},
#define __LOCKSTEP_ERROR(name, value) {value, {#name, describeCudaError(value, #name)}},
#include "lockstep/runtime_errors.inc"
#undef __LOCKSTEP_ERROR
  };
  return texts.at(texts.contains(error) ? error : kUnknown);
}

}  // namespace

cudaError_t record(cudaError_t error) {
  if (error != cudaSuccess && error != cudaErrorNotReady) lastError = error;
  return error;
}

cudaError_t errorOfCurrentException() {
  try {
    throw;
  } catch (const ApiError& error) {
    return static_cast<cudaError_t>(error.code);
  } catch (const std::bad_alloc&) {
    return cudaErrorMemoryAllocation;
  } catch (const std::exception& error) {
    noteError(error);
    return cudaErrorUnknown;
  }
}

void tellRefusal(RefusalKind kind, const ApiError& error) {
  if (error.isTold || !hasDriver() || driverLibrary().tellRefusal == nullptr) return;
  const std::string& why =
      error.why.empty() ? textOf(static_cast<cudaError_t>(error.code)).phrase : error.why;
  driverLibrary().tellRefusal(kind, error.code, why.c_str());
}

cudaError_t refuse(const char* feature) {
  note("error: lockstep's CUDA runtime does not support {}", feature);
  return record(cudaErrorNotSupported);
}

extern "C" {

// A fault's error stays for as long as the context that it left unusable, whoever ends that.
cudaError_t cudaPeekAtLastError() {
  if (lastError != cudaSuccess) tellErrorRead();
  if (isKernelFault(lastError) && statusOfContext() == cudaSuccess) lastError = cudaSuccess;
  return lastError;
}

cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  if (!isKernelFault(error) || statusOfContext() != error) lastError = cudaSuccess;
  return error;
}

const char* cudaGetErrorName(cudaError_t error) { return textOf(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return textOf(error).phrase.c_str(); }

}  // extern "C"
}  // namespace lockstep::runtime
