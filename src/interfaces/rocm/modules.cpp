// Device code and launches. ROCm 6 has no libraries, and does not say what a module holds.
#include <map>
#include <mutex>

#include "interfaces/rocm/rocm.h"
#include "isa/images/image.h"

namespace lockstep::rocm {
namespace {

/// A module for each device that has asked for one.
struct Library {
  struct Kernel {
    Library* library;
    std::string name;
    std::map<int, CUfunction> functions = {};
  };

  const void* image;
  std::map<int, CUmodule> modules = {};
  std::map<std::string, Kernel> kernels = {};
};

struct State {
  std::recursive_mutex mutex;
  std::map<CUmodule, std::unique_ptr<ir::ModuleContents>> contents;
  std::map<CUfunction, const ir::KernelInfo*> kernels;
  std::map<CUlibrary, std::unique_ptr<Library>> libraries;
};

State& theState() {
  // Never destroyed: exit handlers unload libraries.
  static auto& state = *new State;
  return state;
}

template <class Body>
CUresult withState(Body body) {
  State& state = theState();
  const std::scoped_lock lock(state.mutex);
  return guarded([&] { body(state); });
}

int currentDevice() {
  int device = 0;
  ROCM(hipGetDevice, &device);
  return device;
}

CUmodule load(const void* image) {
  CUmodule module = nullptr;
  ROCM(hipModuleLoadData, &module, image);
  void* address = nullptr;
  size_t bytes = 0;
  if (guarded([&] {
        ROCM(hipModuleGetGlobal, &address, &bytes, module, "__lockstep_assertion_flag");
      }) == CUDA_SUCCESS) {
    unsigned* const flag = assertionFlag();
    ROCM(hipMemcpyHtoD, address, &flag, sizeof(void*));
  }
  return module;
}

CUmodule moduleOf(Library& library) {
  CUmodule& module = library.modules[currentDevice()];
  if (module == nullptr) module = load(library.image);
  return module;
}

template <class Map>
auto& at(Map& map, typename Map::key_type handle) {
  require(map.contains(handle), CUDA_ERROR_INVALID_HANDLE);
  return *map[handle];
}

}  // namespace

extern "C" {

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return guarded([&] { deref(module) = load(image); });
}

// Those who load in this way may ask for the kernels.
CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned /*count*/,
                            CUjit_option* /*options*/, void** /*values*/) {
  return withState([&](State& state) {
    deref(module) = load(image);
    const isa::Code code = isa::extractCodeAt(image, nullptr);
    state.contents[*module] = code.set->read(code, "the module");
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return withState([&](State& state) {
    state.contents.erase(module);
    ROCM(hipModuleUnload, module);
  });
}

CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule module) {
  return withState(
      [&](State& state) { deref(count) = at(state.contents, module).kernels().size(); });
}

CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned count, CUmodule module) {
  return withState([&](State& state) {
    const std::span<const ir::KernelInfo> kernels = at(state.contents, module).kernels();
    for (size_t index = 0; index < std::min<size_t>(count, kernels.size()); ++index) {
      ROCM(hipModuleGetFunction, functions + index, module, kernels[index].name.c_str());
      state.kernels[functions[index]] = &kernels[index];
    }
  });
}

CUresult cuFuncGetName(const char** name, CUfunction function) {
  return withState([&](State& state) { deref(name) = at(state.kernels, function).name.c_str(); });
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* bytes) {
  return withState([&](State& state) {
    const std::vector<ir::Parameter>& parameters = at(state.kernels, function).parameters;
    require(index < parameters.size());
    deref(offset) = parameters[index].offset;
    if (bytes != nullptr) *bytes = parameters[index].size;
  });
}

// On AMD's GPUs, all of shared memory is there without asking, and there is no cache to share it
// with.
CUresult cuFuncLoad(CUfunction /*function*/) { return CUDA_SUCCESS; }
CUresult cuFuncSetAttribute(CUfunction /*function*/, CUfunction_attribute /*attribute*/,
                            int /*value*/) {
  return CUDA_SUCCESS;
}
CUresult cuFuncSetCacheConfig(CUfunction /*function*/, CUfunc_cache /*preference*/) {
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return guarded([&] {
    deref(value) = 0;
    if (attribute <= CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
      ROCM(hipFuncGetAttribute, value, attribute, function);
  });
}

// The runtime's images last as long as their libraries.
CUresult cuLibraryLoadData(CUlibrary* handle, const void* image, CUjit_option* /*options*/,
                           void** /*values*/, unsigned /*count*/,
                           CUlibraryOption* /*libraryOptions*/, void** /*libraryValues*/,
                           unsigned /*libraryCount*/) {
  return withState([&](State& state) {
    auto library = std::make_unique<Library>(image);
    moduleOf(*library);
    deref(handle) = reinterpret_cast<CUlibrary>(library.get());
    state.libraries[*handle] = std::move(library);
  });
}

CUresult cuLibraryUnload(CUlibrary library) {
  return withState([&](State& state) {
    for (const auto& [device, module] : at(state.libraries, library).modules)
      cuModuleUnload(module);
    state.libraries.erase(library);
  });
}

CUresult cuLibraryGetGlobal(CUdeviceptr* address, size_t* bytes, CUlibrary library,
                            const char* name) {
  return withState([&](State& state) {
    ROCM(hipModuleGetGlobal, address, bytes, moduleOf(at(state.libraries, library)), name);
  });
}

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary handle, const char* name) {
  return withState([&](State& state) {
    Library& library = at(state.libraries, handle);
    deref(kernel) = reinterpret_cast<CUkernel>(
        &library.kernels.try_emplace(name, &library, name).first->second);
  });
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel handle) {
  return withState([&](State&) {
    auto& kernel = *reinterpret_cast<Library::Kernel*>(handle);
    CUfunction& known = kernel.functions[currentDevice()];
    if (known == nullptr)
      ROCM(hipModuleGetFunction, &known, moduleOf(*kernel.library), kernel.name.c_str());
    deref(function) = known;
  });
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ,
                        unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                        CUstream stream, void** arguments, void** extra) {
  return guarded([&] {
    requireNoFailedAssertion();
    // The two APIs have the same keys, but end the list differently.
    std::vector<void*> list;
    for (void** key = extra; key != nullptr && *key != CU_LAUNCH_PARAM_END; key += 2)
      list.insert(list.end(), key, key + 2);
    if (extra != nullptr) list.push_back(HIP_LAUNCH_PARAM_END);
    ROCM(hipModuleLaunchKernel, function, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes,
         stream, arguments, extra != nullptr ? list.data() : nullptr);
  });
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments,
                          void** extra) {
  bool isCooperative = false;
  for (const CUlaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) {
    if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) return CUDA_ERROR_NOT_SUPPORTED;
    isCooperative |=
        attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && attribute.value.cooperative != 0;
  }
  const auto launch = [&](auto start, auto... rest) {
    return start(function, config->gridDimX, config->gridDimY, config->gridDimZ, config->blockDimX,
                 config->blockDimY, config->blockDimZ, config->sharedMemBytes, config->hStream,
                 arguments, rest...);
  };
  return isCooperative ? launch(cuLaunchCooperativeKernel) : launch(cuLaunchKernel, extra);
}

}  // extern "C"
}  // namespace lockstep::rocm
