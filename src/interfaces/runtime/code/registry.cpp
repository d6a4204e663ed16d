#include "interfaces/runtime/code/registry.h"

#include <utility>

namespace lockstep::runtime {
namespace {

void load(Registry::Image& image, const DriverLibrary& driver) {
  if (image.library != nullptr || image.loadError != CUDA_SUCCESS) return;
  // The wrapper leads the virtual GPU to the PTX of a program that nvcc has linked.
  const void* code = driver.isVirtual ? image.wrapper : image.wrapper->image;
  image.loadError = driver.functions.cuLibraryLoadData(&image.library, code, nullptr, nullptr, 0,
                                                       nullptr, nullptr, 0);
}

void unload(Registry::Image& image) {
  if (image.library != nullptr) driver().cuLibraryUnload(std::exchange(image.library, nullptr));
}

}  // namespace

Registry& registry() {
  // Never destroyed: images are unregistered by exit handlers.
  static auto& instance = *new Registry;
  return instance;
}

Registry::Image& Registry::add(const FatBinaryWrapper& wrapper) {
  const std::scoped_lock lock(mutex_);
  return images_.emplace_back(&wrapper);
}

void Registry::remove(Image& image) {
  const std::scoped_lock lock(mutex_);
  for (const void* standIn : image.standIns) {
    references_.erase(standIn);
    for (auto* symbols : {&kernels_, &variables_}) {
      const auto found = symbols->find(standIn);
      if (found != symbols->end() && found->second.image == &image) symbols->erase(found);
    }
  }
  if (!image.hasManagedVariables) unload(image);
  images_.remove_if([&](const Image& other) { return &other == &image; });
}

void Registry::addKernel(Image& image, const void* standIn, const char* name) {
  const std::scoped_lock lock(mutex_);
  image.standIns.push_back(standIn);
  kernels_.try_emplace(standIn, &image, name);
}

void Registry::addVariable(Image& image, const void* standIn, const char* name) {
  const std::scoped_lock lock(mutex_);
  image.standIns.push_back(standIn);
  variables_.try_emplace(standIn, &image, name);
}

void Registry::addManagedVariable(Image& image, void** hostPointer, const char* name) {
  const std::scoped_lock lock(mutex_);
  image.hasManagedVariables = true;
  image.standIns.push_back(static_cast<const void*>(hostPointer));
  variables_.try_emplace(hostPointer, &image, name, nullptr, hostPointer);
}

void Registry::watchReference(const void* standIn, Refresh* refresh) {
  const std::scoped_lock lock(mutex_);
  references_[standIn] = refresh;
  hasReferences_ = true;
}

void Registry::refreshReferences() {
  if (!hasReferences_) return;
  std::unique_lock lock(mutex_);
  const auto references = references_;
  lock.unlock();
  for (const auto& [standIn, refresh] : references) {
    const cudaError_t error = refresh(standIn);
    require(error == cudaSuccess, error);
  }
}

CUlibrary Registry::loaded(Image& image) {
  load(image, driverLibrary());
  check(image.loadError);
  return image.library;
}

DeviceVariable Registry::locate(const Symbol& symbol) {
  const auto find =
      symbol.managedPointer != nullptr ? driver().cuLibraryGetManaged : driver().cuLibraryGetGlobal;
  DeviceVariable variable;
  const CUresult result =
      find(&variable.address, &variable.bytes, loaded(*symbol.image), symbol.name.c_str());
  require(result != CUDA_ERROR_NOT_FOUND, cudaErrorInvalidSymbol);
  check(result);
  return variable;
}

// Each of these asks for the driver before it locks, since choosing one reads the registry.

void Registry::bindManagedVariables(Image& image) {
  current();
  const std::scoped_lock lock(mutex_);
  for (const auto& [standIn, symbol] : variables_) {
    if (symbol.image != &image || symbol.managedPointer == nullptr) continue;
    *asAddress(symbol.managedPointer) = locate(symbol).address;
  }
}

CUkernel Registry::kernel(const void* standIn) {
  const DriverFunctions& functions = current();
  require(standIn != nullptr, cudaErrorInvalidDeviceFunction);
  const std::scoped_lock lock(mutex_);
  const auto found = kernels_.find(standIn);
  if (found == kernels_.end()) return static_cast<CUkernel>(const_cast<void*>(standIn));

  Symbol& symbol = found->second;
  if (symbol.kernel == nullptr) {
    const CUresult result =
        functions.cuLibraryGetKernel(&symbol.kernel, loaded(*symbol.image), symbol.name.c_str());
    require(result != CUDA_ERROR_NOT_FOUND, cudaErrorInvalidDeviceFunction);
    check(result);
  }
  return symbol.kernel;
}

CUfunction Registry::function(const void* kernel) {
  CUkernel handle = this->kernel(kernel);
  // NVIDIA's driver takes either kind of handle, but is not known to survive a wild one.
  auto* function = reinterpret_cast<CUfunction>(handle);
  if (handle == kernel && !driverLibrary().isVirtual) return function;
  const CUresult result = driver().cuKernelGetFunction(&function, handle);
  require(result != CUDA_ERROR_INVALID_HANDLE, cudaErrorInvalidDeviceFunction);
  check(result);
  return function;
}

const void* Registry::standInOf(CUfunction function) {
  const DriverFunctions& functions = current();
  const std::scoped_lock lock(mutex_);
  for (const auto& [standIn, symbol] : kernels_) {
    CUfunction candidate = nullptr;
    if (symbol.kernel != nullptr) functions.cuKernelGetFunction(&candidate, symbol.kernel);
    if (candidate == function) return standIn;
  }
  return function;
}

DeviceVariable Registry::variable(const void* standIn) {
  current();
  const std::scoped_lock lock(mutex_);
  if (const auto found = variables_.find(standIn); found != variables_.end()) {
    return locate(found->second);
  }
  // The host knows a managed variable by its real address.
  for (const auto& [key, symbol] : variables_) {
    if (symbol.managedPointer != nullptr && *symbol.managedPointer == standIn)
      return locate(symbol);
  }
  throw ApiError{cudaErrorInvalidSymbol};
}

void Registry::reset() {
  const std::scoped_lock lock(mutex_);
  for (Image& image : images_) {
    if (!image.hasManagedVariables) unload(image);
  }
  for (auto& [standIn, symbol] : kernels_) symbol.kernel = nullptr;
}

std::vector<const void*> Registry::images() {
  const std::scoped_lock lock(mutex_);
  std::vector<const void*> all;
  all.reserve(images_.size());
  for (const Image& image : images_) all.push_back(image.wrapper->image);
  return all;
}

void Registry::loadFirstImage(const DriverLibrary& library) {
  const std::scoped_lock lock(mutex_);
  if (!images_.empty()) load(images_.front(), library);
}

}  // namespace lockstep::runtime
