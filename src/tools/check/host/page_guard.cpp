#include "tools/check/host/page_guard.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "tools/check/host/faults.h"

namespace lockstep::check {
namespace {

using engine::MemoryKind;

constexpr uint64_t kPageBytes = PageGuard::kPageBytes;
/// Each one splits a mapping, and a process may have only so many.
constexpr size_t kMostSpans = 64;

bool protect(engine::Range pages, int access) {
  return ::mprotect(reinterpret_cast<void*>(pages.begin), pages.size, access) == 0;
}

/// A system call fails on a closed page, where an instruction would fault. So a page on which the
/// host has bytes of its own stays open if they may well be a buffer for input or output: in pinned
/// memory, or as part of a page's length of them.
std::vector<engine::Range> pagesFor(const engine::Allocation& allocation, const ByteSet& bytes) {
  const uint64_t first = allocation.address;
  const uint64_t last = first + allocation.size;
  const bool isManaged =
      allocation.kind == MemoryKind::Managed || allocation.kind == MemoryKind::ManagedModule;
  // Nothing else lies on the pages of memory that the device has allocated.
  const bool ownsPages = allocation.kind != MemoryKind::Registered;
  const uint64_t leastGap = isManaged ? kPageBytes : 1;

  std::vector<engine::Range> spans;
  const auto addSpan = [&](uint64_t begin, uint64_t end) {
    begin =
        ownsPages && begin - first < leastGap ? first & -kPageBytes : alignUp(begin, kPageBytes);
    end = ownsPages && last - end < leastGap ? alignUp(last, kPageBytes) : end & -kPageBytes;
    if (begin < end && spans.size() < kMostSpans) spans.push_back({begin, end - begin});
  };
  uint64_t begin = 0;
  uint64_t end = 0;
  bytes.forEachRun([&](uint64_t start, uint64_t size) {
    if (start >= last || start + size <= first) return;
    if (end != 0 && start - end >= leastGap) addSpan(begin, std::exchange(end, 0));
    if (end == 0) begin = std::max(start, first);
    end = std::min(start + size, last);
  });
  if (end != 0) addSpan(begin, end);
  return spans;
}

}  // namespace

bool PageGuard::close(const engine::Allocation& allocation, const ByteSet& written,
                      const ByteSet& accessed) {
  open(allocation.address);
  if (!allocation.writable || accessed.empty() || !FaultHandler::keepInPlace()) return false;
  uint64_t begin = ~uint64_t{0};
  uint64_t end = 0;
  for (const auto& [bytes, access] :
       {std::pair(&accessed, PROT_READ), std::pair(&written, PROT_NONE)}) {
    for (const engine::Range& pages : pagesFor(allocation, *bytes)) {
      if (!protect(pages, access)) continue;
      begin = std::min(begin, pages.begin);
      end = std::max(end, pages.begin + pages.size);
    }
  }
  if (end != 0) closed_[allocation.address] = {begin, end - begin};
  return end != 0;
}

void PageGuard::open(uint64_t address) {
  if (const auto entry = closed_.extract(address)) protect(entry.mapped(), PROT_READ | PROT_WRITE);
}

void PageGuard::closeFreed(const engine::Allocation& allocation) {
  const bool isOurs =
      allocation.kind == MemoryKind::Managed || allocation.kind == MemoryKind::Pinned;
  if (!isOurs || !FaultHandler::keepInPlace()) return;
  const uint64_t begin = allocation.address & -kPageBytes;
  const engine::Range pages{begin,
                            alignUp(allocation.address + allocation.size, kPageBytes) - begin};
  if (freed_.size() == kMostSpans) openFreed(freed_.front());
  if (protect(pages, PROT_NONE)) freed_.push_back(pages);
}

bool PageGuard::openFreed(engine::Range range) {
  return std::erase_if(freed_, [&](const engine::Range& pages) {
           const bool overlaps = pages.contains(range.begin, 1) || range.contains(pages.begin, 1);
           if (overlaps) protect(pages, PROT_READ | PROT_WRITE);
           return overlaps;
         }) != 0;
}

bool PageGuard::spans(uint64_t address) const {
  return std::ranges::any_of(closed_,
                             [&](const auto& entry) { return entry.second.contains(address, 1); });
}

bool PageGuard::openPage(uint64_t address) {
  return protect({address & -kPageBytes, kPageBytes}, PROT_READ | PROT_WRITE);
}

std::vector<uint64_t> PageGuard::regions() const {
  std::vector<uint64_t> addresses;
  addresses.reserve(closed_.size());
  for (const auto& [address, pages] : closed_) addresses.push_back(address);
  return addresses;
}

}  // namespace lockstep::check
