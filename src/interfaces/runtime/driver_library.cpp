#include "interfaces/runtime/driver_library.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "support/elf_image.h"
#include "support/error.h"
#include "support/installation.h"
#include "support/offload_bundle.h"
#include "support/process.h"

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

void* openRocmRuntime() {
  const std::string chosen = environmentVariable("ROCM_PATH");
  for (const std::string& folder :
       {chosen.empty() ? "" : chosen + "/lib/", std::string(), std::string("/opt/rocm/lib/")}) {
    for (const char* name : {"libamdhip64.so.7", "libamdhip64.so.6"}) {
      void* runtime = ::dlopen((folder + name).c_str(), RTLD_LAZY | RTLD_LOCAL);
      // Ours has hipBLAS in it too.
      if (runtime != nullptr && ::dlsym(runtime, "hipblasCreate") == nullptr) return runtime;
    }
  }
  fail("ROCm 6 or later is not installed");
}

DriverLibrary openRocm() {
  void* const runtime = openRocmRuntime();
  DriverLibrary library = load(pluginPath("rocm"));
  library.isRocm = true;
  reinterpret_cast<void (*)(void*)>(::dlsym(library.handle, "cuLockstepUseRocm"))(runtime);
  int devices = 0;
  if (library.functions.cuInit(0) != CUDA_SUCCESS ||
      library.functions.cuDeviceGetCount(&devices) != CUDA_SUCCESS || devices == 0)
    fail("ROCm finds no GPU");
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

DriverLibrary openEither() {
  try {
    return openRealDriver();
  } catch (const Error& error) {
    try {
      return openRocm();
    } catch (const Error& other) {
      fail("{}, and {}", error.what(), other.what());
    }
  }
}

DriverLibrary openGpuFor(std::span<const void* const> images, bool prefersAmd) {
  const bool isForAmd = images.empty() ? prefersAmd : std::ranges::any_of(images, isAmdCodeObject);
  DriverLibrary library = isForAmd ? openRocm() : images.empty() ? openEither() : openRealDriver();
  requireRunnable(library, images);
  return library;
}

GpuDescription describeGpu(const DriverLibrary& library) {
  const DriverFunctions& driver = library.functions;
  const auto ask = [&](CUresult result) { library.check(result, "asking about the GPU"); };
  GpuDescription gpu;
  std::array<char, 256> name{};
  ask(driver.cuDeviceGetName(name.data(), name.size() - 1, 0));
  ask(driver.cuDeviceGetAttribute(&gpu.major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0));
  ask(driver.cuDeviceGetAttribute(&gpu.minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0));
  ask(driver.cuDriverGetVersion(&gpu.driverVersion));
  gpu.name = name.data();
  if (library.isRocm) gpu.amdTarget = targetInName(gpu.name);
  return gpu;
}

}  // namespace

bool isAmdCodeObject(const void* image) {
  return elfMachineAt(image) == EM_AMDGPU || isOffloadBundleAt(image);
}

std::string targetInName(std::string_view name) {
  const size_t open = name.rfind('(') + 1;
  return std::string(name.substr(open, name.size() - open - 1));
}

std::string DriverLibrary::title() const {
  return isVirtual ? "the virtual GPU" : isRocm ? "ROCm" : "NVIDIA's driver, " + path;
}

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

DriverLibrary openDriver(DeviceChoice choice, std::span<const void* const> images,
                         bool prefersAmd) {
  if (choice == DeviceChoice::Virtual) return openVirtualDriver();
  try {
    return openGpuFor(images, prefersAmd);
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
    return describeGpu(openEither());
  } catch (const Error& error) {
    if (whyNot != nullptr) *whyNot = error.what();
    return std::nullopt;
  }
}

std::optional<GpuDescription> findAmdGpu() try {
  return describeGpu(openRocm());
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace lockstep::runtime
