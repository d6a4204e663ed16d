// hipRTC, over our NVRTC.
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#include <nvrtc.h>

#include <map>
#include <string>

#include "interfaces/libraries/rtc/hip_entry.h"

namespace {

// The two number their results alike.
hiprtcResult result(nvrtcResult twin) { return static_cast<hiprtcResult>(twin); }
nvrtcProgram twin(hiprtcProgram program) { return reinterpret_cast<nvrtcProgram>(program); }
nvrtcProgram* twin(hiprtcProgram* program) { return reinterpret_cast<nvrtcProgram*>(program); }

}  // namespace

extern "C" {

const char* hiprtcGetErrorString(hiprtcResult result) {
  static const auto& names = *new auto([] {
    std::map<int, std::string> all;
    for (int code = 0; code <= NVRTC_ERROR_INTERNAL_ERROR; ++code)
      all[code] =
          std::string(nvrtcGetErrorString(static_cast<nvrtcResult>(code))).replace(0, 2, "HIP");
    return all;
  }());
  return names.contains(result) ? names.at(result).c_str() : "Invalid HIPRTC error code";
}

hiprtcResult hiprtcVersion(int* major, int* minor) { return result(nvrtcVersion(major, minor)); }

hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* source, const char* name,
                                 int headerCount, const char* const* headers,
                                 const char* const* headerNames) {
  return result(nvrtcCreateProgram(twin(program), source, name, headerCount, headers, headerNames));
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram* program) {
  return result(nvrtcDestroyProgram(twin(program)));
}

hiprtcResult hiprtcAddNameExpression(hiprtcProgram program, const char* expression) {
  return result(nvrtcAddNameExpression(twin(program), expression));
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int optionCount,
                                  const char* const* options) {
  int device = 0;
  hipDeviceProp_t properties{};
  if (hipGetDevice(&device) == hipSuccess) hipGetDeviceProperties(&properties, device);
  return result(
      nvrtcLockstepCompileHip(twin(program), optionCount, options, properties.gcnArchName));
}

hiprtcResult hiprtcGetLoweredName(hiprtcProgram program, const char* expression,
                                  const char** name) {
  return result(nvrtcGetLoweredName(twin(program), expression, name));
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, size_t* bytes) {
  const nvrtcResult status = nvrtcGetProgramLogSize(twin(program), bytes);
  // Programs take any size for a sign of messages.
  if (status == NVRTC_SUCCESS && *bytes == 1) *bytes = 0;
  return result(status);
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char* log) {
  size_t bytes = 0;
  const hiprtcResult status = hiprtcGetProgramLogSize(program, &bytes);
  return bytes == 0 ? status : result(nvrtcGetProgramLog(twin(program), log));
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, size_t* bytes) {
  return result(nvrtcGetPTXSize(twin(program), bytes));
}

hiprtcResult hiprtcGetCode(hiprtcProgram program, char* code) {
  return result(nvrtcGetPTX(twin(program), code));
}

}  // extern "C"
