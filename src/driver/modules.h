#pragma once

#include "device/module.h"
#include "driver/context.h"

namespace lockstep::driver {

struct Module;

/// What a CUfunction or a CUkernel stands for.
struct Kernel {
  Module& module;
  device::Function& function;
};

/// A module, or a library, which is a module that belongs to no context. With one device and one
/// address space, a library needs only one copy of its code, and a CUkernel is a CUfunction.
struct Module {
  Module(std::unique_ptr<ir::Module> contents, const Context* owner, std::string name,
         std::string_view image);

  device::Module loaded;
  const Context* const owner;
  std::vector<Kernel> kernels;  ///< By the index of their function.
};

/// It keeps its module loaded.
device::FunctionPointer functionOf(CUfunction handle);

void unloadModulesOf(Context& context);

}  // namespace lockstep::driver
