#include "tools/check/memory/host_stack.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <filesystem>
#include <span>

#include <algorithm>
#include "virtual_gpu/engine/caller.h"
#include "virtual_gpu/host/host.h"

namespace lockstep::check {
namespace {

/// Empty for an address in no file.
std::pair<std::string, uint64_t> objectAt(const void* address) {
  Dl_info symbol;
  link_map* object = nullptr;
  if (::dladdr1(address, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0)
    return {};
  std::error_code ignored;
  const std::string file = std::filesystem::canonical(
      *object->l_name != '\0' ? object->l_name : "/proc/self/exe", ignored);
  return {file, reinterpret_cast<uint64_t>(address) - object->l_addr};
}

std::string_view nameOf(std::string_view file) { return file.substr(file.rfind('/') + 1); }
bool isApi(std::string_view file) {
  constexpr std::array kNames{"libcuda",    "liblockstep-cuda.", "libcublas",
                              "libcurand.", "libcufft.",         "libnccl."};
  return std::ranges::any_of(kNames,
                             [&](const char* name) { return nameOf(file).starts_with(name); });
}
bool isOurClient(std::string_view file) {
  return nameOf(file).starts_with("liblockstep") || nameOf(file) == "lockstep";
}

}  // namespace

HostStack HostStack::capture() {
  HostStack stack;
  stack.script_ = engine::CallerScope::current();
  if (stack.script_.line != 0) return stack;
  stack.depth_ = ::backtrace(stack.returnAddresses_.data(), std::ssize(stack.returnAddresses_));
  return stack;
}

HostStack HostStack::captureFrom(const void* instruction) {
  HostStack stack = capture();
  const auto frames = std::span(stack.returnAddresses_).first(stack.depth_);
  const auto interrupted = std::ranges::find(frames, instruction);
  if (interrupted == frames.end()) return stack;
  // As a return address, it must point past the start of its instruction.
  *interrupted = static_cast<char*>(*interrupted) + 1;
  stack.depth_ =
      static_cast<int>(std::copy(interrupted, frames.end(), frames.begin()) - frames.begin());
  return stack;
}

std::vector<HostFrame> HostStack::frames() const {
  std::vector<HostFrame> found;
  for (const void* address : std::span(returnAddresses_).first(depth_)) {
    const auto [file, offset] = objectAt(address);
    if (file.empty() || isApi(file) || isOurClient(file) || nameOf(file).starts_with("libc.") ||
        nameOf(file).starts_with("libstdc++"))
      continue;
    // One byte back is inside the call.
    found.push_back({file, offset - 1});
  }
  return found;
}

void HostStack::addTo(FindingRecord& record, std::string role, bool evenIfUnknown) const {
  std::vector<HostFrame> stack = frames();
  if (stack.empty() && script_.line == 0 && !evenIfUnknown) return;
  std::vector<FindingPlace>& places = record.finding.locations;
  record.stacks.resize(places.size());
  record.stacks.push_back(std::move(stack));
  places.push_back({.file = script_.file, .line = script_.line, .role = std::move(role)});
}

bool HostStack::dropsResult() const {
  for (const void* address : std::span(returnAddresses_).first(depth_)) {
    const std::string file = objectAt(address).first;
    if (isApi(file)) continue;
    if (file.empty() || isOurClient(file) || nameOf(file).starts_with("libffi")) return false;
    const host::ResultUse use = host::useOfResult(static_cast<const uint8_t*>(address));
    if (use != host::ResultUse::Returned) return use == host::ResultUse::Dropped;
  }
  return false;
}

uint64_t HostStack::hash() const {
  const std::string_view addresses(reinterpret_cast<const char*>(returnAddresses_.data()),
                                   depth_ * sizeof(void*));
  return std::hash<std::string_view>()(depth_ != 0 ? addresses : script_.file) + script_.line;
}

}  // namespace lockstep::check
