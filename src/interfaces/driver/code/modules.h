#pragma once

#include "interfaces/driver/context.h"
#include "virtual_gpu/device/code/module.h"

namespace lockstep::driver {

struct ModuleHandle;

/// What a CUfunction or a CUkernel stands for.
struct KernelHandle {
  ModuleHandle& module;
  device::Function& function;
};

/// A module, or a library, which is a module that belongs to no context. With one address
/// space, a library needs only one copy of its code, and a CUkernel is a CUfunction.
struct ModuleHandle {
  ModuleHandle(std::unique_ptr<ir::ModuleContents> contents, const Context* owner, std::string name,
               std::string_view image);

  device::LoadedModule loaded;
  const Context* const owner;
  std::vector<KernelHandle> kernels;  ///< By the index of their function.
};

/// It keeps its module loaded.
device::FunctionPointer functionOf(CUfunction handle);

void unloadModulesOf(Context& context);

}  // namespace lockstep::driver
