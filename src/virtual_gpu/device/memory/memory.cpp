#include "virtual_gpu/device/memory/memory.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <fstream>
#include <mutex>

#include "support/check_notes.h"
#include "support/debug_info.h"
#include "support/text.h"
#include "virtual_gpu/device/scheduling/threads.h"
#include "virtual_gpu/engine/device_observer.h"

namespace lockstep::device {
namespace {

constexpr size_t kRememberedFrees = 256;
constexpr size_t kSpaciousAllocations = 1024;
constexpr uint64_t kSpaciousBytes = 8 << 20;
constexpr uint64_t kHugePageBytes = AddressSpace::kHugePageBytes;

/// An address further than this from every allocation is not blamed on one.
constexpr uint64_t kNearby = uint64_t{1} << 32;

/// Each thread remembers the ranges that it has found, until any range of any device closes.
struct KnownRange {
  engine::Range range;
  uint64_t closings = 0;
  engine::GpuSet openTo = 0;
};

constexpr size_t kKnownRanges = 1 << 13;
thread_local std::array<KnownRange, kKnownRanges> knownRanges;
std::atomic<uint64_t> closings = 0;

/// A container sees all of the machine's memory, and is killed for using more than its share.
uint64_t usableMemoryBytes() {
  uint64_t bytes = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  for (const char* file :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (uint64_t share = 0; std::ifstream(file) >> share) bytes = std::min(bytes, share);
  }
  return bytes;
}

/// Arrays that all start on a huge page would compete for the same cache sets, element for element.
uint64_t staggerOf(const engine::Allocation& allocation, uint64_t serial) {
  const bool staggered =
      allocation.kind == engine::MemoryKind::Device && allocation.size >= kHugePageBytes;
  return staggered ? serial % 8 * (4096 + 512) : 0;
}

std::string nameOf(const engine::Allocation& allocation) {
  const std::string what = allocation.name.empty() ? "allocation" : allocation.name;
  return fmt::format("the {}-byte {} at {:#x}", allocation.size, what, allocation.address);
}

std::string describeReach(const engine::Allocation& allocation, unsigned gpus) {
  if (allocation.openTo == 0) return ", to whose pool the device has no access";
  if (std::popcount(allocation.openTo) >= static_cast<int>(gpus)) return {};
  const char* cure = allocation.owner != nullptr ? "cudaDeviceEnablePeerAccess"
                     : allocation.name.empty()   ? "cudaMemPoolSetAccess"
                                                 : "cuMemSetAccess";
  return fmt::format(", which is device {}'s; another device needs {}", allocation.gpu, cure);
}

}  // namespace

Memory::Memory(engine::DeviceObserver* observer, bool oneOfSeveral, unsigned gpus)
    : observer_(observer),
      totalBytes_(usableMemoryBytes() / gpus),
      space_(oneOfSeveral ? std::bit_ceil(8 * totalBytes_) : AddressSpace::kLargestRange),
      usedBytes_(gpus) {
  ++closings;  // An earlier device may have had these addresses.
  // A library that is one of several devices prints nothing.
  if (oneOfSeveral || !watcher_.emplace().works()) return;
  guard(space_.closedBegin(), space_.closedSize());
  watching_ = startThread("lockstep-guard", [this](const std::stop_token& ending) {
    watcher_->watch(ending, std::bind_front(&Memory::explainHostAccess, this));
  });
}

void Memory::replaceObserver(engine::DeviceObserver* observer) {
  const std::scoped_lock lock(mutex_);
  observer_ = observer;
  if (observer == nullptr) return;
  for (const auto& [address, entry] : entries_) observer->inherited(entry.allocation);
}

void Memory::guard(uint64_t begin, uint64_t size) const {
  if (watcher_) watcher_->guard(begin, size);
}

void Memory::explainHostAccess(uint64_t address, bool writes) const {
  const std::string text = fmt::format(
      "lockstep: error: the host {} device memory, {}; as beside a GPU, that is a crash. Use "
      "cudaMemcpy, or memory from cudaMallocManaged\n",
      writes ? "writes" : "reads", describeStray(address));
  // The thread that made the access may hold the lock of stderr.
  std::ignore = ::write(STDERR_FILENO, text.data(), text.size());
}

uint64_t Memory::allocate(engine::Allocation wanted) {
  const std::scoped_lock lock(mutex_);
  if (wanted.size > totalBytes_ - usedBytes_[wanted.gpu]) throw std::bad_alloc();
  // A tool tells an overrun by its landing in no allocation, so it gets wider gaps while they last.
  const bool spacious = observer_ != nullptr && entries_.size() < kSpaciousAllocations;
  std::optional<AddressSpace::Slot> slot;
  if (spacious) slot = space_.take(std::max(wanted.size, kSpaciousBytes));
  if (!slot) slot = space_.take(wanted.size);
  if (!slot) throw std::bad_alloc();

  const bool isShared = wanted.kind == engine::MemoryKind::Managed ||
                        wanted.kind == engine::MemoryKind::Pinned ||
                        wanted.kind == engine::MemoryKind::ManagedModule;
  wanted.distance = isShared ? 0 : space_.closedSize();
  const uint64_t address = slot->begin + staggerOf(wanted, lastId_) + wanted.distance;
  // Internal buffers are large and mostly untouched, and a huge page is zeroed as a whole.
  if (wanted.size >= kHugePageBytes && wanted.kind != engine::MemoryKind::Internal) {
    ::madvise(hostPointer(slot->begin), slot->size, MADV_HUGEPAGE);
  }
  wanted.address = address;
  usedBytes_[wanted.gpu] += wanted.size;
  insert({std::move(wanted), slot});
  return address;
}

bool Memory::adopt(engine::Allocation range) {
  const std::scoped_lock lock(mutex_);
  const auto next = entries_.lower_bound(range.address);
  const bool overlaps = lookUp(range.address) != nullptr ||
                        (next != entries_.end() && next->first - range.address < range.size);
  if (overlaps || space_.contains(range.address)) return false;
  insert({std::move(range), std::nullopt});
  return true;
}

void Memory::insert(Entry entry) {
  entry.allocation.id = ++lastId_;
  if (observer_ != nullptr) observer_->allocated(entry.allocation);
  const uint64_t address = entry.allocation.address;
  entries_.emplace(address, std::move(entry));
}

void Memory::release(uint64_t address) {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(address);
  if (found == entries_.end()) return;
  auto& [allocation, slot, file] = found->second;
  if (observer_ != nullptr) observer_->released(allocation);
  if (slot) {
    ++closings;
    if (file) AddressSpace::makePrivate(*slot);
    space_.giveBack(*slot);
    usedBytes_[allocation.gpu] -= allocation.size;
  }
  if (slot && allocation.kind != engine::MemoryKind::Internal) {
    recentlyFreed_.push_front(std::move(allocation));
    if (recentlyFreed_.size() > kRememberedFrees) recentlyFreed_.pop_back();
  }
  entries_.erase(found);
}

void Memory::releaseAllOf(const Context& owner) {
  std::vector<engine::Allocation> owned;
  {
    const std::shared_lock lock(mutex_);
    for (const auto& [address, entry] : entries_) {
      if (entry.allocation.owner == &owner) owned.push_back(entry.allocation);
    }
  }
  for (const engine::Allocation& allocation : owned) {
    if (observer_ != nullptr) observer_->abandoned(allocation);
    release(allocation.address);
  }
}

const engine::Allocation* Memory::lastAtOrBefore(uint64_t address) const {
  const auto next = entries_.upper_bound(address);
  return next != entries_.begin() ? &std::prev(next)->second.allocation : nullptr;
}

const engine::Allocation* Memory::lookUp(uint64_t address) const {
  const engine::Allocation* found = lastAtOrBefore(address);
  return found != nullptr && found->contains(address, 1) ? found : nullptr;
}

engine::Range Memory::find(uint64_t address, engine::GpuSet gpus) const {
  if (!space_.contains(address)) {
    const auto [range, openTo] = search(address);
    return (openTo & gpus) != 0 ? range : engine::Range{};
  }
  KnownRange& entry = knownRanges[address / AddressSpace::kSmallestSlot % kKnownRanges];
  const uint64_t now = closings.load(std::memory_order_acquire);
  if (entry.closings != now || !entry.range.contains(address, 1)) {
    std::tie(entry.range, entry.openTo) = search(address);
    entry.closings = now;
  }
  return (entry.openTo & gpus) != 0 ? entry.range : engine::Range{};
}

std::pair<engine::Range, engine::GpuSet> Memory::search(uint64_t address) const {
  const std::shared_lock lock(mutex_);
  const engine::Allocation* found = lastAtOrBefore(address);
  if (found == nullptr) return {};
  engine::Range range = found->range();
  range.size += found->slack;
  if (!range.contains(address, 1)) return {};
  return {range, found->openTo};
}

void Memory::clear(uint64_t address) {
  const std::shared_lock lock(mutex_);
  const AddressSpace::Slot slot = entries_.at(address).slot.value();
  ::madvise(hostPointer(slot.begin), slot.size, MADV_DONTNEED);
}

void Memory::openTo(uint64_t address, engine::GpuSet gpus) {
  const std::scoped_lock lock(mutex_);
  ++closings;
  if (const auto found = entries_.find(address); found != entries_.end())
    found->second.allocation.openTo = gpus;
}

void Memory::openTo(const Context& owner, engine::GpuSet gpus) {
  const std::scoped_lock lock(mutex_);
  ++closings;
  for (auto& [address, entry] : entries_) {
    engine::Allocation& allocation = entry.allocation;
    if (allocation.owner == &owner && allocation.kind == engine::MemoryKind::Device)
      allocation.openTo = gpus;
  }
}

std::pair<int, uint64_t> Memory::share(uint64_t address) {
  const std::scoped_lock lock(mutex_);
  auto& [allocation, slot, file] = entries_.at(address);
  const uint64_t offset = address - allocation.distance - slot.value().begin;
  if (!file)
    file = AddressSpace::makeShared({slot->begin, offset + allocation.size + allocation.slack});
  return {file.get(), offset};
}

std::byte* Memory::storageOf(uint64_t address) const {
  if (space_.contains(address))
    return hostPointer(address - (address >= space_.closedBegin() ? space_.closedSize() : 0));
  return find(address).storageOf(address);
}

std::optional<engine::Allocation> Memory::allocationAt(uint64_t address) const {
  const std::shared_lock lock(mutex_);
  const engine::Allocation* found = lookUp(address);
  if (found == nullptr) return std::nullopt;
  return *found;
}

uint64_t Memory::availableBytes(unsigned gpu) const {
  const std::shared_lock lock(mutex_);
  return totalBytes_ - usedBytes_[gpu];
}

std::string Memory::describeStray(uint64_t address) const {
  const std::shared_lock lock(mutex_);
  if (const engine::Allocation* holder = lookUp(address)) {
    return fmt::format("at offset {} in {}{}", address - holder->address, nameOf(*holder),
                       describeReach(*holder, usedBytes_.size()));
  }
  for (const engine::Allocation& freed : recentlyFreed_) {
    if (freed.contains(address, 1)) return fmt::format("in {}, which was freed", nameOf(freed));
  }
  if (address < 4096) return "through a null pointer";
  if (Note::isAt(address))
    return "for the checker: code that is built for it runs only under 'lockstep check'";

  std::string nearest;
  // Outside the reserved range, all but the closest neighbours are unrelated host objects.
  uint64_t least = space_.contains(address) ? kNearby : 64;
  for (const auto& [begin, entry] : entries_) {
    if (!entry.slot && entry.allocation.kind == engine::MemoryKind::Internal) continue;
    if (contains(entry.allocation.name, kDebugInfoSymbol)) continue;
    const bool before = address < begin;
    const uint64_t distance = before ? begin - address : address - begin - entry.allocation.size;
    if (distance >= least) continue;
    least = distance;
    nearest = fmt::format("{} bytes {} {}", distance, before ? "before" : "past the end of",
                          nameOf(entry.allocation));
  }
  return nearest.empty() ? "in no allocation (is it a host pointer?)" : nearest;
}

}  // namespace lockstep::device
