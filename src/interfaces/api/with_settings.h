// The C++ API for the command, which has its own settings in place of the environment's.
#pragma once

#include "lockstep/compile.h"
#include "lockstep/device.h"
#include "virtual_gpu/settings/settings.h"

namespace lockstep::api {

/// The choice of device decides whether the default target is that of a real GPU.
Compiled compile(const std::vector<Source>& sources, Emit emit, const CompileOptions& options,
                 device::DeviceChoice choice);

Device openDevice(const device::Settings& settings, const std::string& image);

}  // namespace lockstep::api
