// What the public handles refer to.
#pragma once

#include "lockstep/device.h"
#include "runtime/driver_library.h"

namespace lockstep {

/// A hold on the primary context of device 0.
struct Device::Context {
  explicit Context(runtime::DriverLibrary opened);
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  runtime::DriverLibrary library;
  CUcontext handle = nullptr;
};

namespace api {

/// Makes the context current for a scope, and so leaves the caller's own use of CUDA alone.
class CurrentContext {
 public:
  explicit CurrentContext(const Device::Context& context) : library_(context.library) {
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
  std::string describe(CUresult result) const { return library_.describe(result); }

 private:
  const runtime::DriverLibrary& library_;
  bool pushed_;
};

}  // namespace api

struct Buffer::State {
  ~State();

  std::shared_ptr<const Device::Context> context;
  CUdeviceptr address = 0;
  size_t size = 0;
};

struct Module::State {
  ~State();

  std::shared_ptr<const Device::Context> context;
  CUmodule handle = nullptr;
};

}  // namespace lockstep
