// Finds lockstep's own files relative to the running code, so that the tree can be moved.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "support/process.h"

namespace lockstep {

/// lib/lockstep: our CUDA libraries and the plugins.
std::filesystem::path privateLibraryFolder();

/// share/lockstep: what users' code compiles against.
std::filesystem::path shareFolder();

/// The variables that make the virtual GPU a process's CUDA libraries, and Python's hooks act.
Environment virtualGpuEnvironment();

/// Changes whenever the program or shared object that holds the caller is replaced.
std::string ownBinaryStamp();

std::filesystem::path pluginPath(std::string_view name);

/// The address of `symbol` in the plugin `name`, which stays loaded. Plugins hold the parts that
/// need LLVM, whose loading would otherwise slow every start.
void* loadPluginSymbol(std::string_view name, const char* symbol);

template <class Function>
Function* loadPlugin(std::string_view name, const char* symbol) {
  return reinterpret_cast<Function*>(loadPluginSymbol(name, symbol));
}

}  // namespace lockstep

/// Marks the entry point of a plugin.
#define LOCKSTEP_PLUGIN_ENTRY extern "C" __attribute__((visibility("default")))
