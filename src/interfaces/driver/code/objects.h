#pragma once

#include "interfaces/driver/driver.h"

namespace lockstep::driver {

struct KernelHandle;
struct Link;
struct ModuleHandle;

/// What the handles of device code stand for.
struct CodeObjects {
  HandleTable<CUmodule, ModuleHandle> modules;
  HandleTable<CUfunction, KernelHandle> functions;
  HandleTable<CUlinkState, Link> links;
};

inline CodeObjects& codeObjects() { return objectsOf<CodeObjects>(); }

}  // namespace lockstep::driver
