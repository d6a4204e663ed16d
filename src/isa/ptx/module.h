// Reads PTX text into a module whose kernels can be lifted to wave IR.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "ir/module.h"

namespace lockstep::ptx {

/// One file of PTX. `name` is what messages call it.
struct Source {
  std::string_view text;
  std::string_view name;
  /// What -maxrregcount asked of its kernels, or 0.
  unsigned maxRegisters = 0;
};

/// Fails, with file, line and column, on malformed PTX and on what NVIDIA's driver would refuse. An
/// unsupported instruction, or a symbol that nothing defines, fails only in lift(), for the kernels
/// that reach it. The text is copied.
std::unique_ptr<ir::ModuleContents> readModule(std::string_view text, std::string_view name);

/// Links several files into one module: each `.extern` finds a `.visible` or `.weak` definition.
std::unique_ptr<ir::ModuleContents> linkModules(std::span<const Source> sources);

}  // namespace lockstep::ptx
