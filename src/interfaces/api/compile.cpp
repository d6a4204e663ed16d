#include "lockstep/compile.h"

#include "compiler/compiler.h"
#include "interfaces/api/default_target.h"
#include "interfaces/api/with_settings.h"

namespace lockstep {

Compiled compile(const std::vector<Source>& sources, Emit emit, const CompileOptions& options) {
  return compiler::compile(sources, emit, options,
                           []() -> const Target& { return api::detectTarget(); });
}

Compiled api::compile(const std::vector<Source>& sources, Emit emit, const CompileOptions& options,
                      device::DeviceChoice choice) {
  return compiler::compile(sources, emit, options,
                           [&]() -> const Target& { return detectTarget(choice); });
}

}  // namespace lockstep
