#include "interfaces/driver/code/code_reading.h"

#include <algorithm>
#include <cstdio>

#include "interfaces/driver/driver.h"
#include "support/bits.h"
#include "support/files.h"
#include "virtual_gpu/device/limits.h"

namespace lockstep::driver {
namespace {

isa::Code requireRunnable(isa::Code code, const Options& options) {
  if (const unsigned limit = options.maxRegisters(); limit != 0) code.maxRegisters = limit;
  reading(options, CUDA_ERROR_NO_BINARY_FOR_GPU, [&] {
    if (!code.empty()) return;
    fail(
        "the device code is only machine code for NVIDIA's GPUs (SASS), and the virtual GPU needs "
        "PTX; rebuild with nvcc's -arch=sm_NN or code=compute_NN, or with -lineinfo, which keeps "
        "the PTX in a cubin (in Numba, lineinfo=True)");
  });
  return code;
}

}  // namespace

Options::Options(unsigned count, const CUjit_option* names, void** values) {
  require(count == 0 || (names != nullptr && values != nullptr));
  for (unsigned index = 0; index < count; ++index) values_[names[index]] = &values[index];
}

unsigned Options::maxRegisters() const {
  const auto number = [&](CUjit_option name) -> uint32_t {
    return values_.contains(name) ? device::addressOf(*values_.at(name)) : 0;
  };
  const uint32_t threads = number(CU_JIT_THREADS_PER_BLOCK);
  return threads != 0 ? device::kRegistersPerProcessor / alignUp(threads, 128) / 8 * 8
                      : number(CU_JIT_MAX_REGISTERS);
}

void Options::report(const char* error) const {
  writeLog(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
  writeLog(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, error);
  if (values_.contains(CU_JIT_WALL_TIME)) *values_.at(CU_JIT_WALL_TIME) = nullptr;
}

void Options::writeLog(CUjit_option buffer, CUjit_option size, const char* text) const {
  if (!values_.contains(buffer) || !values_.contains(size)) return;
  auto* log = static_cast<char*>(*values_.at(buffer));
  const auto room = static_cast<uint32_t>(device::addressOf(*values_.at(size)));
  if (log == nullptr || room == 0) return;
  const int length = std::snprintf(log, room, "%s", text);
  *values_.at(size) = device::hostPointer(std::min<uint32_t>(length, room));
}

isa::Code codeAt(const void* image, const Options& options) {
  require(image != nullptr);
  const Target* target = theDevice().boundTarget();
  return requireRunnable(
      reading(options, CUDA_ERROR_INVALID_IMAGE, [&] { return isa::extractCodeAt(image, target); }),
      options);
}

isa::Code codeIn(std::string_view image, const Options& options) {
  const Target* target = theDevice().boundTarget();
  return requireRunnable(
      reading(options, CUDA_ERROR_INVALID_IMAGE, [&] { return isa::extractCode(image, target); }),
      options);
}

std::string contentsOf(const char* path, const Options& options) {
  require(path != nullptr);
  return reading(options, CUDA_ERROR_FILE_NOT_FOUND, [&] { return readFile(path); });
}

}  // namespace lockstep::driver
