#pragma once

#include "device/module.h"
#include "driver/context.h"

namespace lockstep::driver {

/// A module, or a library, which is a module that belongs to no context. With one device and one
/// address space, a library needs only one copy of its code, and a CUkernel is a CUfunction.
struct Module {
  Module(std::unique_ptr<ir::Module> contents, const Context* owner, std::string name,
         std::string_view image)
      : loaded(driver().device, std::move(contents), std::move(name), image), owner(owner) {}

  device::Module loaded;
  const Context* const owner;
};

void unloadModulesOf(const Context& context);

}  // namespace lockstep::driver
