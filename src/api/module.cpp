#include <algorithm>

#include "api/context.h"
#include "api/kernel_names.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep {
namespace {

using api::CurrentContext;

struct Kernel {
  CUfunction function;
  std::string name;
};

Kernel findKernel(const CurrentContext& driver, CUmodule module, std::string_view wanted) {
  constexpr std::string_view kAction = "listing the kernels";
  unsigned count = 0;
  driver.check(driver->cuModuleGetFunctionCount(&count, module), kAction);
  std::vector<CUfunction> functions(count);
  if (count != 0)
    driver.check(driver->cuModuleEnumerateFunctions(functions.data(), count, module), kAction);
  std::vector<std::string> symbols;
  for (CUfunction function : functions) {
    const char* symbol = nullptr;
    driver.check(driver->cuFuncGetName(&symbol, function), kAction);
    symbols.emplace_back(symbol);
  }
  const size_t index = api::selectKernel(symbols, wanted);
  Kernel kernel{functions[index], api::displayName(symbols[index])};
  driver.check(driver->cuFuncLoad(kernel.function),
               fmt::format("loading kernel '{}'", kernel.name));
  return kernel;
}

std::vector<size_t> parameterSizes(const CurrentContext& driver, const Kernel& kernel) {
  std::vector<size_t> sizes;
  for (size_t offset = 0, size = 0;; sizes.push_back(size)) {
    const CUresult result =
        driver->cuFuncGetParamInfo(kernel.function, sizes.size(), &offset, &size);
    if (result == CUDA_ERROR_INVALID_VALUE) return sizes;
    driver.check(result, "asking for the kernel's parameters");
  }
}

void checkArguments(const Kernel& kernel, const std::vector<size_t>& sizes,
                    const std::vector<Argument>& arguments) {
  if (arguments.size() != sizes.size()) {
    std::vector<std::string> list(sizes.size());
    std::ranges::transform(sizes, list.begin(), [](size_t size) { return std::to_string(size); });
    fail("kernel '{}' takes {} argument{}{}, not {}", kernel.name, sizes.size(),
         sizes.size() == 1 ? "" : "s",
         sizes.empty() ? "" : fmt::format(" (of {} bytes)", join(list, ", ")), arguments.size());
  }
  for (size_t index = 0; index < sizes.size(); ++index) {
    if (arguments[index].bytes().size() == sizes[index]) continue;
    fail(
        "argument {} of kernel '{}' must have {} bytes, not {}; a buffer is passed as an address "
        "of 8",
        index, kernel.name, sizes[index], arguments[index].bytes().size());
  }
}

uint32_t attributeOf(const CurrentContext& driver, const Kernel& kernel,
                     CUfunction_attribute which) {
  int value = 0;
  driver.check(driver->cuFuncGetAttribute(&value, which, kernel.function),
               "asking about the kernel");
  return value;
}

/// The driver would refuse all of these with the same "invalid value".
void checkShape(const CurrentContext& driver, const Kernel& kernel, const LaunchShape& shape) {
  const auto checkAxes = [&](const char* what, const std::array<uint32_t, 3>& extent,
                             CUdevice_attribute x) {
    for (int axis = 0; axis < 3; ++axis) {
      int most = 0;
      driver.check(
          driver->cuDeviceGetAttribute(&most, static_cast<CUdevice_attribute>(x + axis), 0),
          "asking about the device");
      if (extent[axis] != 0 && extent[axis] <= static_cast<uint32_t>(most)) continue;
      fail("the {}'s extent in {} must be from 1 to {}, not {}", what, "xyz"[axis], most,
           extent[axis]);
    }
  };
  checkAxes("grid", shape.grid, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
  checkAxes("block", shape.block, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
  const uint32_t threads = shape.block[0] * shape.block[1] * shape.block[2];
  const uint32_t most = attributeOf(driver, kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  if (threads > most) {
    fail("kernel '{}' allows {} threads in a block, not {}", kernel.name, most, threads);
  }
}

/// More than 48 KiB has to be asked for.
void reserveSharedMemory(const CurrentContext& driver, const Kernel& kernel, uint32_t bytes) {
  constexpr auto kLimit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  if (bytes <= attributeOf(driver, kernel, kLimit)) return;
  if (bytes > INT32_MAX || driver->cuFuncSetAttribute(kernel.function, kLimit,
                                                      static_cast<int>(bytes)) != CUDA_SUCCESS) {
    fail("the device cannot give kernel '{}' {} bytes of dynamic shared memory", kernel.name,
         bytes);
  }
}

}  // namespace

Module::State::~State() {
  if (handle != nullptr) CurrentContext(*context)->cuModuleUnload(handle);
}

void Module::launch(std::string_view kernelName, const LaunchShape& shape,
                    const std::vector<Argument>& arguments) const {
  const CurrentContext driver(*state_->context);
  const Kernel kernel = findKernel(driver, state_->handle, kernelName);
  checkArguments(kernel, parameterSizes(driver, kernel), arguments);
  checkShape(driver, kernel, shape);
  reserveSharedMemory(driver, kernel, shape.sharedBytes);

  std::vector<void*> pointers(arguments.size());
  std::ranges::transform(arguments, pointers.begin(), [](const Argument& argument) {
    return const_cast<std::byte*>(argument.bytes().data());
  });
  const auto& [grid, block, sharedBytes] = shape;
  const CUresult started =
      driver->cuLaunchKernel(kernel.function, grid[0], grid[1], grid[2], block[0], block[1],
                             block[2], sharedBytes, nullptr, pointers.data(), nullptr);
  if (const CUresult ended = driver->cuCtxSynchronize(); ended != CUDA_SUCCESS) {
    throw KernelFault(fmt::format("kernel '{}' failed: {}", kernel.name, driver.describe(ended)));
  }
  driver.check(started, fmt::format("launching kernel '{}'", kernel.name));
}

}  // namespace lockstep
