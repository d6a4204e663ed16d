#include "tools/check/host/residency.h"

#include <fcntl.h>
#include <unistd.h>

#include <vector>

#include "support/file_descriptor.h"

namespace lockstep::check {
namespace {

constexpr uint64_t kPageBytes = 4096;
constexpr uint64_t kPagesPerRead = 1 << 16;
/// In the kernel's pagemap: present, swapped, or shared with a file or another process.
constexpr uint64_t kHasContents = uint64_t{7} << 61;

bool readEntries(const FileDescriptor& map, uint64_t page, std::span<uint64_t> entries) {
  return ::pread(map.get(), entries.data(), entries.size_bytes(), static_cast<off_t>(8 * page)) ==
         static_cast<ssize_t>(entries.size_bytes());
}

}  // namespace

void defineTouchedPages(uint64_t address, uint64_t bytes, Definedness& contents) {
  const FileDescriptor map(::open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC));
  // A sandbox may give zeros, even for the stack.
  uint64_t ofStack = 0;
  if (!readEntries(map, reinterpret_cast<uint64_t>(&ofStack) / kPageBytes, {&ofStack, 1}) ||
      (ofStack & kHasContents) == 0)
    return contents.define(0, bytes);
  std::vector<uint64_t> entries;
  const uint64_t end = address + bytes;
  for (uint64_t page = (address + contents.definedPrefix()) / kPageBytes;
       page * kPageBytes < end;) {
    entries.resize(std::min(kPagesPerRead, divideRoundingUp(end, kPageBytes) - page));
    if (!readEntries(map, page, entries)) return contents.define(0, bytes);
    for (const uint64_t entry : entries) {
      const uint64_t from = std::max(page * kPageBytes, address);
      ++page;
      if ((entry & kHasContents) != 0)
        contents.define(from - address, std::min(page * kPageBytes, end) - from);
    }
  }
}

}  // namespace lockstep::check
