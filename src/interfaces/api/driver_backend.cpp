// Runs kernels through a CUDA driver, in the primary context of device 0.
#include <algorithm>
#include <mutex>

#include "interfaces/api/backend.h"
#include "support/error.h"
#include "support/kernel_names.h"
#include "support/text.h"

namespace lockstep::api {
namespace {

struct PrimaryContext {
  explicit PrimaryContext(runtime::DriverLibrary opened) : library(std::move(opened)) {
    library.check(library.functions.cuDevicePrimaryCtxRetain(&handle, 0), "opening the device");
  }
  ~PrimaryContext() { library.functions.cuDevicePrimaryCtxRelease(0); }
  PrimaryContext(const PrimaryContext&) = delete;
  PrimaryContext& operator=(const PrimaryContext&) = delete;

  runtime::DriverLibrary library;
  CUcontext handle = nullptr;
};

/// Makes the context current for a scope, and so leaves the caller's own use of CUDA alone.
class CurrentContext {
 public:
  explicit CurrentContext(const PrimaryContext& context) : library_(context.library) {
    // If this fails, so does the call that follows, with its own message.
    pushed_ = library_.functions.cuCtxPushCurrent(context.handle) == CUDA_SUCCESS;
  }
  ~CurrentContext() {
    CUcontext popped = nullptr;
    if (pushed_) library_.functions.cuCtxPopCurrent(&popped);
  }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;

  const runtime::DriverFunctions* operator->() const { return &library_.functions; }
  void check(CUresult result, std::string_view action) const { library_.check(result, action); }

 private:
  const runtime::DriverLibrary& library_;
  bool pushed_;
};

class DriverModule final : public BackendModule {
 public:
  DriverModule(const PrimaryContext& context, CUmodule handle);
  ~DriverModule() override { CurrentContext(context_)->cuModuleUnload(handle_); }

  std::vector<std::string> kernelSymbols() override { return symbols_; }
  KernelSignature signatureOf(size_t kernel) override;
  bool reserveSharedMemory(size_t kernel, uint32_t bytes) override;
  void launch(size_t kernel, const LaunchShape& shape,
              std::span<const Argument> arguments) override;

 private:
  uint32_t attributeOf(size_t kernel, CUfunction_attribute which) const;

  const PrimaryContext& context_;
  CUmodule handle_;
  std::vector<CUfunction> functions_;
  std::vector<std::string> symbols_;
  std::mutex sharedMemoryMutex_;
};

DriverModule::DriverModule(const PrimaryContext& context, CUmodule handle)
    : context_(context), handle_(handle) {
  constexpr std::string_view kAction = "listing the kernels";
  const CurrentContext driver(context_);
  unsigned count = 0;
  driver.check(driver->cuModuleGetFunctionCount(&count, handle), kAction);
  if (count == 0) return;
  functions_.resize(count);
  driver.check(driver->cuModuleEnumerateFunctions(functions_.data(), count, handle), kAction);
  for (CUfunction function : functions_) {
    const char* symbol = nullptr;
    driver.check(driver->cuFuncGetName(&symbol, function), kAction);
    symbols_.emplace_back(symbol);
  }
}

uint32_t DriverModule::attributeOf(size_t kernel, CUfunction_attribute which) const {
  const CurrentContext driver(context_);
  int value = 0;
  driver.check(driver->cuFuncGetAttribute(&value, which, functions_[kernel]),
               "asking about the kernel");
  return value;
}

KernelSignature DriverModule::signatureOf(size_t kernel) {
  const CurrentContext driver(context_);
  driver.check(driver->cuFuncLoad(functions_[kernel]),
               fmt::format("loading kernel '{}'", demangle(symbols_[kernel])));
  std::vector<size_t> sizes;
  for (size_t offset = 0, size = 0;; sizes.push_back(size)) {
    const CUresult result =
        driver->cuFuncGetParamInfo(functions_[kernel], sizes.size(), &offset, &size);
    if (result == CUDA_ERROR_INVALID_VALUE) break;
    driver.check(result, "asking for the kernel's parameters");
  }
  return {sizes, attributeOf(kernel, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
          attributeOf(kernel, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)};
}

/// More than 48 KiB has to be asked for.
bool DriverModule::reserveSharedMemory(size_t kernel, uint32_t bytes) {
  constexpr auto kLimit = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  const std::scoped_lock lock(sharedMemoryMutex_);
  if (bytes <= attributeOf(kernel, kLimit)) return true;
  return bytes <= INT32_MAX &&
         CurrentContext(context_)->cuFuncSetAttribute(functions_[kernel], kLimit,
                                                      static_cast<int>(bytes)) == CUDA_SUCCESS;
}

void DriverModule::launch(size_t kernel, const LaunchShape& shape,
                          std::span<const Argument> arguments) {
  const CurrentContext driver(context_);
  std::vector<void*> pointers(arguments.size());
  std::ranges::transform(arguments, pointers.begin(), [](const Argument& argument) {
    return const_cast<std::byte*>(argument.bytes().data());
  });
  const std::string name = demangle(symbols_[kernel]);
  const auto& [grid, block, sharedBytes] = shape;
  const CUresult started =
      driver->cuLaunchKernel(functions_[kernel], grid[0], grid[1], grid[2], block[0], block[1],
                             block[2], sharedBytes, nullptr, pointers.data(), nullptr);
  if (const CUresult ended = driver->cuCtxSynchronize(); ended != CUDA_SUCCESS) {
    throw KernelFault(
        fmt::format("kernel '{}' failed: {}", name, context_.library.describe(ended)));
  }
  driver.check(started, fmt::format("launching kernel '{}'", name));
}

class DriverBackend final : public Backend {
 public:
  explicit DriverBackend(runtime::DriverLibrary library) : context_(std::move(library)) {}

  bool isVirtual() const override { return context_.library.isVirtual; }

  void synchronize() override {
    const CurrentContext driver(context_);
    const CUresult result = driver->cuCtxSynchronize();
    if (result == CUDA_ERROR_NOT_INITIALIZED)
      fail(
          "a process that is forked after the device has been used cannot use it; spawn it "
          "instead");
    if (result != CUDA_SUCCESS)
      throw KernelFault("earlier work on the device failed: " + context_.library.describe(result));
  }

  uint64_t allocateZeroed(size_t bytes) override {
    const CurrentContext driver(context_);
    CUdeviceptr address = 0;
    driver.check(driver->cuMemAlloc(&address, bytes), fmt::format("allocating {} bytes", bytes));
    const CUresult cleared = driver->cuMemsetD8(address, 0, bytes);
    if (cleared != CUDA_SUCCESS) release(address);
    driver.check(cleared, "clearing a buffer");
    return address;
  }

  void release(uint64_t address) noexcept override { CurrentContext(context_)->cuMemFree(address); }

  void write(uint64_t address, std::span<const std::byte> bytes) override {
    const CurrentContext driver(context_);
    driver.check(driver->cuMemcpyHtoD(address, bytes.data(), bytes.size()),
                 "copying to the device");
  }

  void read(uint64_t address, std::span<std::byte> bytes) override {
    const CurrentContext driver(context_);
    driver.check(driver->cuMemcpyDtoH(bytes.data(), address, bytes.size()),
                 "copying from the device");
  }

  std::unique_ptr<BackendModule> load(const std::string& image, const std::string& name) override {
    const CurrentContext driver(context_);
    std::array<char, 4096> log{};
    std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
    CUmodule handle = nullptr;
    const CUresult result = driver->cuModuleLoadDataEx(&handle, image.c_str(), options.size(),
                                                       options.data(), values.data());
    if (result != CUDA_SUCCESS && log.front() != '\0') {
      fail("cannot load {}: {}", name, trim(log.data()));
    }
    driver.check(result, "loading " + name);
    return std::make_unique<DriverModule>(context_, handle);
  }

 private:
  PrimaryContext context_;
};

}  // namespace

std::unique_ptr<Backend> makeDriverBackend(runtime::DriverLibrary library) {
  return std::make_unique<DriverBackend>(std::move(library));
}

}  // namespace lockstep::api
