#include "interfaces/runtime/driver_library.h"

#include <dlfcn.h>

#include <array>
#include <filesystem>

#include "support/elf_image.h"
#include "support/error.h"
#include "support/installation.h"

#define LOCKSTEP_QUOTE(text) #text
#define LOCKSTEP_SYMBOL_OF(name) LOCKSTEP_QUOTE(name)

namespace lockstep::runtime {
namespace {

using device::DeviceChoice;

constexpr const char* kLibraryName = "libcuda.so.1";

/// The first with the library API, through which the runtime loads its code.
constexpr int kOldestDriver = 12000;

template <class... Parameters>
CUresult absent(Parameters...) {
  return CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER;
}

template <class... Parameters>
void bind(CUresult (*&function)(Parameters...), void* address) {
  using Function = CUresult (*)(Parameters...);
  function = address != nullptr ? reinterpret_cast<Function>(address) : absent<Parameters...>;
}

void* findSymbol(void* library, const std::string& symbol, bool perThread) {
  if (perThread) {
    for (const char* suffix : {"_ptsz", "_ptds"}) {
      if (void* address = ::dlsym(library, (symbol + suffix).c_str())) return address;
    }
  }
  if (void* address = ::dlsym(library, symbol.c_str())) return address;
  // Drivers before 12.8 have only the first version, whose interface is the same.
  return symbol == "cuEventElapsedTime_v2" ? ::dlsym(library, "cuEventElapsedTime") : nullptr;
}

DriverFunctions bindAll(void* library, bool perThread) {
  DriverFunctions functions;
#define LOCKSTEP_DRIVER_FUNCTION(name) \
  bind(functions.name, findSymbol(library, LOCKSTEP_SYMBOL_OF(name), perThread));
#include "interfaces/runtime/driver_functions.inc"
#undef LOCKSTEP_DRIVER_FUNCTION
  return functions;
}

DriverLibrary load(const std::string& name) {
  void* handle = ::dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
  if (handle == nullptr) fail("{}", ::dlerror());
  Dl_info info{};
  if (::dladdr(::dlsym(handle, "cuInit"), &info) == 0) fail("{} is not a CUDA driver", name);
  return {.functions = bindAll(handle, false),
          .perThreadFunctions = bindAll(handle, true),
          .handle = handle,
          .path = info.dli_fname};
}

std::filesystem::path virtualDriverPath() { return privateLibraryFolder() / kLibraryName; }

DriverLibrary openVirtualDriver() {
  DriverLibrary library = load(virtualDriverPath());
  library.isVirtual = true;
  library.tellRefusal = reinterpret_cast<TellRefusal*>(::dlsym(library.handle, kTellRefusal));
  library.tellErrorRead = reinterpret_cast<TellErrorRead*>(::dlsym(library.handle, kTellErrorRead));
  return library;
}

DriverLibrary openRealDriver() {
  DriverLibrary library = load(kLibraryName);
  std::error_code ignored;
  if (std::filesystem::equivalent(library.path, virtualDriverPath(), ignored)) {
    fail("this process's {} is the virtual GPU", kLibraryName);
  }
  library.check(library.functions.cuInit(0), "starting NVIDIA's driver");
  int devices = 0;
  library.check(library.functions.cuDeviceGetCount(&devices), "counting GPUs");
  if (devices == 0) fail("NVIDIA's driver finds no GPU");
  return library;
}

/// Only the driver knows which architectures and PTX versions it accepts, so it is asked.
CUresult tryLoading(const DriverFunctions& driver, std::span<const void* const> images) {
  for (const void* image : images) {
    CUmodule module = nullptr;
    if (const CUresult result = driver.cuModuleLoadData(&module, image)) return result;
    driver.cuModuleUnload(module);
  }
  return CUDA_SUCCESS;
}

void requireRunnable(const DriverLibrary& library, std::span<const void* const> images) {
  const DriverFunctions& driver = library.functions;
  int version = 0;
  library.check(driver.cuDriverGetVersion(&version), "asking for the driver's version");
  if (version < kOldestDriver) fail("NVIDIA's driver is older than CUDA 12");
  if (images.empty()) return;

  CUcontext context = nullptr;
  library.check(driver.cuDevicePrimaryCtxRetain(&context, 0), "opening the GPU");
  library.check(driver.cuCtxPushCurrent(context), "opening the GPU");
  const CUresult result = tryLoading(driver, images);
  driver.cuCtxPopCurrent(&context);
  // A context that will be used is kept, since making one is slow.
  if (result != CUDA_SUCCESS) driver.cuDevicePrimaryCtxRelease(0);
  library.check(result, "loading the program's device code on the GPU");
}

DriverLibrary openGpuFor(std::span<const void* const> images) {
  for (const void* image : images) {
    if (isAmdCodeObject(image)) fail("code for AMD GPUs runs only on the virtual GPU");
  }
  DriverLibrary library = openRealDriver();
  requireRunnable(library, images);
  return library;
}

}  // namespace

bool isAmdCodeObject(const void* image) { return elfMachineAt(image) == EM_AMDGPU; }

std::string DriverLibrary::describe(CUresult result) const {
  const char* name = nullptr;
  const char* text = nullptr;
  functions.cuGetErrorName(result, &name);
  functions.cuGetErrorString(result, &text);
  if (name == nullptr || text == nullptr) return fmt::format("error {}", static_cast<int>(result));
  return fmt::format("{} ({})", name, text);
}

void DriverLibrary::check(CUresult result, std::string_view action) const {
  if (result != CUDA_SUCCESS) fail("{} failed: {}", action, describe(result));
}

DriverLibrary openDriver(DeviceChoice choice, std::span<const void* const> images) {
  if (choice == DeviceChoice::Virtual) return openVirtualDriver();
  try {
    return openGpuFor(images);
  } catch (const Error& error) {
    if (choice == DeviceChoice::Gpu) {
      fail("cannot use a real GPU: {}; choose the device 'virtual' or 'auto' to run without one",
           error.what());
    }
    DriverLibrary library = openVirtualDriver();
    library.whyNotGpu = error.what();
    return library;
  }
}

std::optional<GpuDescription> findRealGpu(std::string* whyNot) {
  try {
    const DriverLibrary library = openRealDriver();
    const DriverFunctions& driver = library.functions;
    const auto ask = [&](CUresult result) { library.check(result, "asking about the GPU"); };
    GpuDescription gpu;
    std::array<char, 256> name{};
    ask(driver.cuDeviceGetName(name.data(), name.size() - 1, 0));
    ask(driver.cuDeviceGetAttribute(&gpu.major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0));
    ask(driver.cuDeviceGetAttribute(&gpu.minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0));
    ask(driver.cuDriverGetVersion(&gpu.driverVersion));
    gpu.name = name.data();
    return gpu;
  } catch (const Error& error) {
    if (whyNot != nullptr) *whyNot = error.what();
    return std::nullopt;
  }
}

}  // namespace lockstep::runtime
