// The device code that the program's constructors have registered, with its kernels and variables.
#pragma once

#include <list>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include <atomic>
#include <map>
#include "interfaces/runtime/runtime.h"
#include "support/fat_binary_wrapper.h"

namespace lockstep::runtime {

struct DeviceVariable {
  CUdeviceptr address = 0;
  size_t bytes = 0;
};

/// Any thread may use it. An image is loaded when something in it is first used.
class Registry {
 public:
  struct Image {
    const FatBinaryWrapper* wrapper = nullptr;
    CUlibrary library = nullptr;
    CUresult loadError = CUDA_SUCCESS;
    /// The host holds addresses inside it, so it must outlast a reset.
    bool hasManagedVariables = false;
    std::vector<const void*> standIns{};
  };

  Image& add(const FatBinaryWrapper& wrapper);
  void remove(Image& image);

  // The program names a kernel or a variable by the address of its stand-in on the host.

  void addKernel(Image& image, const void* standIn, const char* name);
  void addVariable(Image& image, const void* standIn, const char* name);
  void addManagedVariable(Image& image, void** hostPointer, const char* name);

  /// Points the host's pointers at the image's managed variables.
  void bindManagedVariables(Image& image);

  /// In the current context. `kernel` may also be a CUkernel or a CUfunction.
  CUfunction function(const void* kernel);
  CUkernel kernel(const void* standIn);
  /// The reverse of function(), or `function` itself if it has no stand-in.
  const void* standInOf(CUfunction function);
  DeviceVariable variable(const void* standIn);

  /// As cuModuleLoadData takes them.
  std::vector<const void*> images();
  void loadFirstImage(const DriverLibrary& library);

  /// Unloads the images, so that their variables start afresh.
  void reset();

  /// Keeps a texture reference's object in step with its fields, before each launch.
  using Refresh = cudaError_t(const void* standIn);
  void watchReference(const void* standIn, Refresh* refresh);
  void refreshReferences();

 private:
  struct Symbol {
    Image* image = nullptr;
    std::string name;
    CUkernel kernel = nullptr;
    void** managedPointer = nullptr;
  };

  static CUlibrary loaded(Image& image);
  static DeviceVariable locate(const Symbol& symbol);

  std::mutex mutex_;
  std::map<const void*, Refresh*> references_;
  std::atomic<bool> hasReferences_ = false;
  std::list<Image> images_;
  std::unordered_map<const void*, Symbol> kernels_;
  std::unordered_map<const void*, Symbol> variables_;
};

Registry& registry();

/// From the handle that the program's constructors hold.
inline Registry::Image& imageOf(void** handle) {
  return *reinterpret_cast<Registry::Image*>(handle);
}

}  // namespace lockstep::runtime
