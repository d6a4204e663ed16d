#include "support/installation.h"

#include <dlfcn.h>
#include <link.h>

#include "support/error.h"
#include "support/text.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

/// The program or shared object that this copy of the code is linked into.
fs::path ownBinary() {
  Dl_info info{};
  link_map* object = nullptr;
  const bool found = ::dladdr1(reinterpret_cast<void*>(&ownBinary), &info,
                               reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) != 0;
  std::error_code ignored;
  return fs::canonical(found && *object->l_name != '\0' ? object->l_name : "/proc/self/exe",
                       ignored);
}

fs::path findPrefix() {
  const fs::path binary = ownBinary();
  for (fs::path folder = binary.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    std::error_code ignored;
    if (fs::is_directory(folder / "lib/lockstep", ignored)) return folder;
    if (folder == folder.root_path()) break;
  }
  fail("cannot find lib/lockstep in any folder above '{}'; reinstall lockstep", binary.string());
}

const fs::path& prefix() {
  // Never destroyed, since one thread may launch a kernel while another exits.
  static const fs::path& found = *new fs::path(findPrefix());
  return found;
}

}  // namespace

fs::path privateLibraryFolder() { return prefix() / "lib/lockstep"; }

fs::path shareFolder() { return prefix() / "share/lockstep"; }

Environment virtualGpuEnvironment() {
  // In a wheel, the whole tree lies inside the Python package.
  const fs::path package =
      fs::exists(prefix() / "__init__.py") ? prefix() : privateLibraryFolder() / "python/lockstep";
  Environment environment{{"LOCKSTEP_DEVICE", "virtual"}};
  // The second is the name that older Vulkan loaders know.
  for (const char* variable : {"VK_DRIVER_FILES", "VK_ICD_FILENAMES"})
    environment[variable] = privateLibraryFolder() / "vulkan_icd.json";
  environment["TRITON_LIBHIP_PATH"] = privateLibraryFolder() / "libamdhip64.so";
  const auto prepend = [&](const char* variable, const std::string& folder) {
    const std::string inherited = environmentVariable(variable);
    if (split(inherited, ':').front() == folder) return;
    environment[variable] = folder + (inherited.empty() ? "" : ":") + inherited;
  };
  prepend("LD_LIBRARY_PATH", privateLibraryFolder());
  prepend("PYTHONPATH", package / "_startup");
  return environment;
}

std::string ownBinaryStamp() {
  // Kept from the first call, since the file may be replaced while its old code still runs.
  static const std::string& stamp = *new std::string([] {
    std::error_code ignored;
    const fs::path binary = ownBinary();
    return fmt::format("{} {} {}", binary.string(), fs::file_size(binary, ignored),
                       fs::last_write_time(binary, ignored).time_since_epoch().count());
  }());
  return stamp;
}

fs::path pluginPath(std::string_view name) {
  return privateLibraryFolder() / fmt::format("liblockstep-{}.so", name);
}

void* loadPluginSymbol(std::string_view name, const char* symbol) {
  void* library = ::dlopen(pluginPath(name).c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
  void* address = library != nullptr ? ::dlsym(library, symbol) : nullptr;
  if (address != nullptr) return address;
  const std::string why = ::dlerror();
  const char* package = why.starts_with("libMLIR")   ? "libmlir-22"
                        : why.starts_with("libLLVM") ? "libllvm22"
                                                     : nullptr;
  fail("cannot load lockstep's {} component: {}{}", name, why,
       package != nullptr ? fmt::format("; on Debian: apt install {}", package) : "");
}

}  // namespace lockstep
