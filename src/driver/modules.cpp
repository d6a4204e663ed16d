// Loading and linking device code, and looking things up in it.
#include "driver/modules.h"

#include <algorithm>
#include <cstdio>

#include "device/image.h"
#include "support/files.h"
#include "support/messages.h"

namespace lockstep::driver {

/// The options for NVIDIA's compiler. Only those about its logs mean anything here.
class Options {
 public:
  Options() = default;
  Options(unsigned count, const CUjit_option* names, void** values) {
    require(count == 0 || (names != nullptr && values != nullptr));
    for (unsigned index = 0; index < count; ++index) values_[names[index]] = &values[index];
  }

  void report(const char* error) const {
    writeLog(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
    writeLog(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, error);
    if (values_.contains(CU_JIT_WALL_TIME)) *values_.at(CU_JIT_WALL_TIME) = nullptr;
  }

 private:
  void writeLog(CUjit_option buffer, CUjit_option size, const char* text) const {
    if (!values_.contains(buffer) || !values_.contains(size)) return;
    auto* log = static_cast<char*>(*values_.at(buffer));
    const auto room = static_cast<uint32_t>(device::addressOf(*values_.at(size)));
    if (log == nullptr || room == 0) return;
    const int length = std::snprintf(log, room, "%s", text);
    *values_.at(size) = device::hostPointer(std::min<uint32_t>(length, room));
  }

  std::map<CUjit_option, void**> values_;
};

struct Link {
  Options options;
  std::vector<std::string> files;
  std::string image;
};

namespace {

constexpr std::string_view kNameOfImage = "<device code>";

/// Runs a step that reads code. If that fails, the reason goes to standard error and to the log.
template <class Step>
auto reading(const Options& options, CUresult otherwise, Step step) {
  try {
    return step();
  } catch (const Error& error) {
    noteError(error);
    options.report(error.what());
    throw ApiError{otherwise};
  }
}

device::Code requireRunnable(device::Code code, const Options& options) {
  reading(options, CUDA_ERROR_NO_BINARY_FOR_GPU, [&] {
    if (!code.empty()) return;
    fail(
        "the device code is only machine code for NVIDIA's GPUs (SASS), and the virtual GPU needs "
        "PTX; rebuild with nvcc's -arch=sm_NN or code=compute_NN, or with -lineinfo, which keeps "
        "the PTX in a cubin (in Numba, lineinfo=True)");
  });
  return code;
}

device::Code codeAt(const void* image, const Options& options) {
  require(image != nullptr);
  const Target* target = driver().device.settings().target;
  return requireRunnable(reading(options, CUDA_ERROR_INVALID_IMAGE,
                                 [&] { return device::extractCodeAt(image, target); }),
                         options);
}

device::Code codeIn(std::string_view image, const Options& options) {
  const Target* target = driver().device.settings().target;
  return requireRunnable(reading(options, CUDA_ERROR_INVALID_IMAGE,
                                 [&] { return device::extractCode(image, target); }),
                         options);
}

std::string contentsOf(const char* path, const Options& options) {
  require(path != nullptr);
  return reading(options, CUDA_ERROR_FILE_NOT_FOUND, [&] { return readFile(path); });
}

device::Code codeInFile(const char* path, const Options& options) {
  return codeIn(contentsOf(path, options), options);
}

CUresult errorFor(const device::Code& code) {
  return code.ptx.empty() ? CUDA_ERROR_INVALID_IMAGE : CUDA_ERROR_INVALID_PTX;
}

CUmodule load(const device::Code& code, std::string_view name, const Context* owner,
              const Options& options) {
  const auto module = reading(options, errorFor(code), [&] {
    const std::string& image = code.ptx.size() == 1 ? code.ptx.front() : code.codeObject;
    return std::make_shared<Module>(device::readCode(code, name), owner, std::string(name), image);
  });
  options.report("");
  for (device::Function& function : module->loaded.functions()) {
    driver().functions.add({module, &function});
  }
  return driver().modules.add(module);
}

/// Launches that are still queued keep the module until they have run.
void removeFunctionsOf(Module& module) {
  auto& functions = driver().functions;
  for (const device::Function& function : module.loaded.functions()) {
    functions.remove(functions.handleOf(function));
  }
}

void addToLink(Link& link, CUjitInputType type, std::string_view input) {
  if (type != CU_JIT_INPUT_PTX && type != CU_JIT_INPUT_CUBIN && type != CU_JIT_INPUT_FATBINARY) {
    refuse("linking host objects, archives or NVVM IR; link PTX");
  }
  device::Code code = codeIn(input, link.options);
  if (code.ptx.empty()) refuse("linking RDNA3 code objects");
  std::ranges::move(code.ptx, std::back_inserter(link.files));
}

CUmodule asModule(CUlibrary library) { return reinterpret_cast<CUmodule>(library); }

}  // namespace

void unloadModulesOf(const Context& context) {
  const auto isOwned = [&](const Module& module) { return module.owner == &context; };
  for (const auto& module : driver().modules.removeIf(isOwned)) removeFunctionsOf(*module);
}

extern "C" {

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count,
                            CUjit_option* names, void** values) {
  return guarded([&] {
    const Context& owner = currentContext();
    const Options options(count, names, values);
    require(module != nullptr);
    *module = load(codeAt(image, options), kNameOfImage, &owner, options);
  });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

CUresult cuModuleLoadFatBinary(CUmodule* module, const void* image) {
  return cuModuleLoadData(module, image);
}

CUresult cuModuleLoad(CUmodule* module, const char* path) {
  return guarded([&] {
    const Context& owner = currentContext();
    require(module != nullptr && path != nullptr);
    *module = load(codeInFile(path, {}), path, &owner, {});
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return guarded([&] { removeFunctionsOf(*driver().modules.remove(module)); });
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
  return guarded([&] { deref(mode) = CU_MODULE_LAZY_LOADING; });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return guarded([&] {
    require(name != nullptr);
    const device::Function* found = driver().modules.get(module)->loaded.findFunction(name);
    require(found != nullptr, CUDA_ERROR_NOT_FOUND);
    deref(function) = driver().functions.handleOf(*found);
  });
}

CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule module) {
  return guarded([&] { deref(count) = driver().modules.get(module)->loaded.functions().size(); });
}

CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned count, CUmodule handle) {
  return guarded([&] {
    const std::shared_ptr<Module> module = driver().modules.get(handle);
    const auto& all = module->loaded.functions();
    require(functions != nullptr || count == 0);
    for (size_t index = 0; index < std::min<size_t>(count, all.size()); ++index) {
      functions[index] = driver().functions.handleOf(all[index]);
    }
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule module, const char* name) {
  return guarded([&] {
    require(name != nullptr);
    const auto variable = driver().modules.get(module)->loaded.findVariable(name);
    require(variable.has_value(), CUDA_ERROR_NOT_FOUND);
    storeIfWanted(address, variable->begin);
    storeIfWanted(bytes, variable->size);
  });
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction handle) {
  return guarded([&] {
    const device::Module& loaded = driver().functions.get(handle)->module();
    for (const auto& candidate : driver().modules.all()) {
      if (&candidate->loaded == &loaded) deref(module) = driver().modules.handleOf(*candidate);
    }
  });
}

CUresult cuKernelGetLibrary(CUlibrary* library, CUkernel kernel) {
  return cuFuncGetModule(reinterpret_cast<CUmodule*>(library),
                         reinterpret_cast<CUfunction>(kernel));
}

CUresult cuLibraryLoadData(CUlibrary* library, const void* image, CUjit_option* names,
                           void** values, unsigned count, CUlibraryOption* /*libraryOptions*/,
                           void** /*libraryOptionValues*/, unsigned /*libraryOptionCount*/) {
  return guarded([&] {
    const Options options(count, names, values);
    require(library != nullptr);
    *library =
        reinterpret_cast<CUlibrary>(load(codeAt(image, options), kNameOfImage, nullptr, options));
  });
}

CUresult cuLibraryLoadFromFile(CUlibrary* library, const char* path, CUjit_option* names,
                               void** values, unsigned count, CUlibraryOption* /*libraryOptions*/,
                               void** /*libraryOptionValues*/, unsigned /*libraryOptionCount*/) {
  return guarded([&] {
    const Options options(count, names, values);
    require(library != nullptr && path != nullptr);
    *library = reinterpret_cast<CUlibrary>(load(codeInFile(path, options), path, nullptr, options));
  });
}

CUresult cuLibraryUnload(CUlibrary library) { return cuModuleUnload(asModule(library)); }

CUresult cuLibraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name) {
  return cuModuleGetFunction(reinterpret_cast<CUfunction*>(kernel), asModule(library), name);
}

CUresult cuLibraryGetKernelCount(unsigned* count, CUlibrary library) {
  return cuModuleGetFunctionCount(count, asModule(library));
}

CUresult cuLibraryEnumerateKernels(CUkernel* kernels, unsigned count, CUlibrary library) {
  return cuModuleEnumerateFunctions(reinterpret_cast<CUfunction*>(kernels), count,
                                    asModule(library));
}

CUresult cuLibraryGetModule(CUmodule* module, CUlibrary library) {
  return guarded([&] {
    driver().modules.get(asModule(library));
    deref(module) = asModule(library);
  });
}

CUresult cuLibraryGetGlobal(CUdeviceptr* address, size_t* bytes, CUlibrary library,
                            const char* name) {
  return cuModuleGetGlobal(address, bytes, asModule(library), name);
}

// The host can reach all device memory, so any variable will serve as a managed one.
CUresult cuLibraryGetManaged(CUdeviceptr* address, size_t* bytes, CUlibrary library,
                             const char* name) {
  return cuLibraryGetGlobal(address, bytes, library, name);
}

CUresult cuLinkCreate(unsigned count, CUjit_option* names, void** values, CUlinkState* link) {
  return guarded([&] {
    require(link != nullptr);
    *link = driver().links.add(std::make_shared<Link>(Options(count, names, values)));
  });
}

CUresult cuLinkAddData(CUlinkState link, CUjitInputType type, void* data, size_t bytes,
                       const char* /*name*/, unsigned /*count*/, CUjit_option* /*names*/,
                       void** /*values*/) {
  return guarded([&] {
    require(data != nullptr);
    addToLink(*driver().links.get(link), type, {static_cast<const char*>(data), bytes});
  });
}

CUresult cuLinkAddFile(CUlinkState handle, CUjitInputType type, const char* path,
                       unsigned /*count*/, CUjit_option* /*names*/, void** /*values*/) {
  return guarded([&] {
    const std::shared_ptr<Link> link = driver().links.get(handle);
    addToLink(*link, type, contentsOf(path, link->options));
  });
}

CUresult cuLinkComplete(CUlinkState handle, void** image, size_t* bytes) {
  return guarded([&] {
    const std::shared_ptr<Link> link = driver().links.get(handle);
    require(!link->files.empty());
    reading(link->options, CUDA_ERROR_INVALID_PTX,
            [&] { device::readCode({.ptx = link->files}, kNameOfImage); });
    link->options.report("");
    link->image = device::joinPtx(link->files);
    deref(image) = link->image.data();
    storeIfWanted(bytes, link->image.size() + 1);
  });
}

CUresult cuLinkDestroy(CUlinkState link) {
  return guarded([&] { driver().links.remove(link); });
}

}  // extern "C"
}  // namespace lockstep::driver
