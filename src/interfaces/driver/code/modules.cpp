// Loading device code, and looking things up in it.
#include "interfaces/driver/code/modules.h"

#include <algorithm>

#include "interfaces/driver/code/code_reading.h"
#include "interfaces/driver/code/objects.h"
#include "interfaces/driver/memory/allocation.h"
#include "interfaces/driver/memory/managed.h"

namespace lockstep::driver {
namespace {

isa::Code codeInFile(const char* path, const Options& options) {
  return codeIn(contentsOf(path, options), options);
}

CUresult errorFor(const isa::Code& code) {
  return code.set->isText() ? CUDA_ERROR_INVALID_PTX : CUDA_ERROR_INVALID_IMAGE;
}

CUmodule load(const isa::Code& code, std::string_view name, const Context* owner,
              const Options& options) {
  const auto module = reading(options, errorFor(code), [&] {
    const auto image = code.files.size() == 1 ? code.files.front() : std::string_view();
    std::unique_ptr<ir::ModuleContents> contents = code.set->read(code, name);
    reading(options, CUDA_ERROR_NO_BINARY_FOR_GPU, [&] { theDevice().admit(contents->target()); });
    return std::make_shared<ModuleHandle>(std::move(contents), owner, std::string(name), image);
  });
  options.report("");
  for (KernelHandle& kernel : module->kernels) codeObjects().functions.add({module, &kernel});
  return codeObjects().modules.add(module);
}

/// Launches that are still queued keep the module until they have run.
void removeFunctionsOf(ModuleHandle& module) {
  auto& functions = codeObjects().functions;
  for (const KernelHandle& kernel : module.kernels) functions.remove(functions.handleOf(kernel));
}

engine::Range giveVariable(CUdeviceptr* address, size_t* bytes, CUmodule module, const char* name) {
  require(name != nullptr && (address != nullptr || bytes != nullptr));
  const std::shared_ptr<ModuleHandle> found = codeObjects().modules.get(module);
  Context& context =
      found->owner != nullptr ? *contexts().get(found->owner->handle()) : boundContext();
  const auto variable = found->loaded.findVariable(name, context.work());
  require(variable.has_value(), CUDA_ERROR_NOT_FOUND);
  storeIfWanted(address, variable->begin);
  storeIfWanted(bytes, variable->size);
  return *variable;
}

CUmodule asModule(CUlibrary library) { return reinterpret_cast<CUmodule>(library); }

}  // namespace

ModuleHandle::ModuleHandle(std::unique_ptr<ir::ModuleContents> contents, const Context* owner,
                           std::string name, std::string_view image)
    : loaded(theDevice(), std::move(contents), std::move(name), image), owner(owner) {
  for (device::Function& function : loaded.functions()) kernels.emplace_back(*this, function);
}

device::FunctionPointer functionOf(CUfunction handle) {
  const std::shared_ptr<KernelHandle> kernel = codeObjects().functions.get(handle);
  return {kernel, &kernel->function};
}

void unloadModulesOf(Context& context) {
  const auto isOwned = [&](const ModuleHandle& module) { return module.owner == &context; };
  for (const auto& module : codeObjects().modules.removeIf(isOwned)) removeFunctionsOf(*module);
  const bool isTheLast = contexts().all().size() == 1;
  for (const auto& module : codeObjects().modules.all())
    module->loaded.forget(context.work(), isTheLast);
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
  return guarded([&] {
    require(codeObjects().modules.get(module)->owner != nullptr, CUDA_ERROR_NOT_PERMITTED);
    removeFunctionsOf(*codeObjects().modules.remove(module));
  });
}

CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode* mode) {
  return guarded([&] { deref(mode) = CU_MODULE_LAZY_LOADING; });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name) {
  return guarded([&] {
    require(name != nullptr);
    const std::shared_ptr<ModuleHandle> module = codeObjects().modules.get(handle);
    const device::Function* found = module->loaded.findFunction(name);
    require(found != nullptr, CUDA_ERROR_NOT_FOUND);
    deref(function) = codeObjects().functions.handleOf(module->kernels[found->index()]);
  });
}

CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule module) {
  return guarded([&] { deref(count) = codeObjects().modules.get(module)->kernels.size(); });
}

CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned count, CUmodule handle) {
  return guarded([&] {
    const std::shared_ptr<ModuleHandle> module = codeObjects().modules.get(handle);
    const std::vector<KernelHandle>& all = module->kernels;
    require(functions != nullptr || count == 0);
    for (size_t index = 0; index < std::min<size_t>(count, all.size()); ++index) {
      functions[index] = codeObjects().functions.handleOf(all[index]);
    }
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule module, const char* name) {
  return guarded([&] { giveVariable(address, bytes, module, name); });
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
  return guarded([&] {
    deref(module) = codeObjects().modules.handleOf(codeObjects().functions.get(function)->module);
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

CUresult cuLibraryUnload(CUlibrary library) {
  return guarded([&] {
    const std::shared_ptr<ModuleHandle> module = codeObjects().modules.find(asModule(library));
    require(module != nullptr && module->owner == nullptr);
    removeFunctionsOf(*codeObjects().modules.remove(asModule(library)));
  });
}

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
    codeObjects().modules.get(asModule(library));
    deref(module) = asModule(library);
  });
}

CUresult cuLibraryGetGlobal(CUdeviceptr* address, size_t* bytes, CUlibrary library,
                            const char* name) {
  return cuModuleGetGlobal(address, bytes, asModule(library), name);
}

CUresult cuLibraryGetManaged(CUdeviceptr* address, size_t* bytes, CUlibrary library,
                             const char* name) {
  return guarded([&] {
    const engine::Range variable = giveVariable(address, bytes, asModule(library), name);
    require(allocationAt(variable.begin).kind == engine::MemoryKind::ManagedModule,
            CUDA_ERROR_NOT_FOUND);
    treatAsManaged(variable);
  });
}

}  // extern "C"
}  // namespace lockstep::driver
