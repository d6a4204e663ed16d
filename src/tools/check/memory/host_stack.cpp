#include "tools/check/memory/host_stack.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <filesystem>
#include <span>

#include "virtual_gpu/engine/caller.h"

namespace lockstep::check {

HostStack HostStack::capture() {
  HostStack stack;
  stack.script_ = engine::CallerScope::current();
  if (stack.script_.line != 0) return stack;
  stack.depth_ = ::backtrace(stack.returnAddresses_.data(), std::ssize(stack.returnAddresses_));
  return stack;
}

std::vector<HostFrame> HostStack::frames() const {
  std::vector<HostFrame> found;
  for (void* address : std::span(returnAddresses_).first(depth_)) {
    Dl_info symbol;
    link_map* object = nullptr;
    if (::dladdr1(address, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0)
      continue;
    std::error_code ignored;
    const std::filesystem::path file = std::filesystem::canonical(
        *object->l_name != '\0' ? object->l_name : "/proc/self/exe", ignored);
    const std::string name = file.filename();
    if (name.starts_with("libcuda") || name.starts_with("libc.") || name.starts_with("libstdc++") ||
        name.starts_with("liblockstep") || name == "lockstep") {
      continue;
    }
    // One byte back is inside the call.
    found.push_back({file, reinterpret_cast<uint64_t>(address) - object->l_addr - 1});
  }
  return found;
}

}  // namespace lockstep::check
