#include "interfaces/driver/api_error.h"

#include <map>
#include <new>
#include <string>

#include "support/cuda_error_text.h"
#include "support/messages.h"

namespace lockstep::driver {
namespace {

struct ErrorText {
  const char* name;
  std::string phrase;
};

const ErrorText* findErrorText(CUresult error) {
  // Never destroyed, since the program's own destructors may still ask.
  static const auto& texts = *new std::map<int, ErrorText>{
#define __LOCKSTEP_ERROR(name, value) {value, {#name, describeCudaError(value, #name)}},
#include "lockstep/driver_errors.inc"
#undef __LOCKSTEP_ERROR
  };
  const auto found = texts.find(error);
  return found != texts.end() ? &found->second : nullptr;
}

}  // namespace

void refuse(const char* feature) {
  note("error: the virtual GPU does not support {}", feature);
  throw ApiError{CUDA_ERROR_NOT_SUPPORTED};
}

CUresult resultOfCurrentException() {
  try {
    throw;
  } catch (const ApiError& error) {
    return static_cast<CUresult>(error.code);
  } catch (const std::bad_alloc&) {
    return CUDA_ERROR_OUT_OF_MEMORY;
  } catch (const Error& error) {
    noteError(error);
    return CUDA_ERROR_NOT_SUPPORTED;
  } catch (const std::exception& error) {
    noteError(error);
    return CUDA_ERROR_UNKNOWN;
  }
}

extern "C" CUresult cuGetErrorName(CUresult error, const char** name) {
  return guarded([&] {
    const ErrorText* found = findErrorText(error);
    deref(name) = found != nullptr ? found->name : nullptr;
    require(found != nullptr);
  });
}

extern "C" CUresult cuGetErrorString(CUresult error, const char** text) {
  return guarded([&] {
    const ErrorText* found = findErrorText(error);
    deref(text) = found != nullptr ? found->phrase.c_str() : nullptr;
    require(found != nullptr);
  });
}

}  // namespace lockstep::driver
