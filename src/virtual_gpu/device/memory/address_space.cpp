#include "virtual_gpu/device/memory/address_space.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <tuple>

#include "support/bits.h"
#include "support/error.h"

namespace lockstep::device {
namespace {

constexpr uint64_t kSmallestRange = uint64_t{1} << 26;
/// Only a hint. Reports name addresses, and should be the same in each run.
constexpr uint64_t kUsualStart = uint64_t{0x2000} << 32;
constexpr size_t kMostRestingSlots = 1024;

void advise(uint64_t begin, uint64_t size, int advice) {
  ::madvise(reinterpret_cast<void*>(begin), size, advice);
}

}  // namespace

// The gaps are mapped too: accesses are checked in software, and a mapping per allocation would run
// into the kernel's limit on their number. Pages that are never touched cost nothing.
AddressSpace::AddressSpace(uint64_t bytes) {
  for (size_ = bytes; size_ >= kSmallestRange; size_ /= 2) {
    void* range = ::mmap(reinterpret_cast<void*>(kUsualStart), 2 * size_, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (range == MAP_FAILED) continue;
    if (::mprotect(range, size_, PROT_READ | PROT_WRITE) != 0) {
      ::munmap(range, 2 * size_);
      continue;
    }
    begin_ = reinterpret_cast<uint64_t>(range);
    untouched_ = alignUp(begin_, kHugePageBytes) + kHugePageBytes;
    advise(begin_, 2 * size_, MADV_NOHUGEPAGE);
    advise(begin_, 2 * size_, MADV_DONTDUMP);
    return;
  }
  fail("cannot reserve addresses for device memory; raise the limit that `ulimit -v` shows");
}

AddressSpace::~AddressSpace() { ::munmap(reinterpret_cast<void*>(begin_), 2 * size_); }

std::optional<AddressSpace::Slot> AddressSpace::take(uint64_t bytes) {
  if (bytes > size_) return std::nullopt;
  const uint64_t size = std::max(kSmallestSlot, std::bit_ceil(2 * bytes));
  if (std::vector<uint64_t>& free = freeBySize_[size]; !free.empty()) {
    const Slot slot{free.back(), size};
    free.pop_back();
    return slot;
  }
  const Slot slot{alignUp(untouched_, std::min(size, kHugePageBytes)), size};
  if (slot.begin + size > begin_ + size_) return std::nullopt;
  untouched_ = slot.begin + size;
  return slot;
}

FileDescriptor AddressSpace::makeShared(Slot part) {
  FileDescriptor file(::memfd_create("lockstep device memory", MFD_CLOEXEC));
  char* const bytes = reinterpret_cast<char*>(part.begin);
  for (uint64_t done = 0; done < part.size;) {
    const ssize_t written = ::write(file.get(), bytes + done, part.size - done);
    if (written <= 0) throw std::bad_alloc();
    done += written;
  }
  if (::mmap(bytes, part.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file.get(), 0) ==
      MAP_FAILED)
    throw std::bad_alloc();
  return file;
}

void AddressSpace::makePrivate(Slot slot) {
  std::ignore = ::mmap(reinterpret_cast<void*>(slot.begin), slot.size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
  advise(slot.begin, slot.size, MADV_NOHUGEPAGE);
  advise(slot.begin, slot.size, MADV_DONTDUMP);
}

void AddressSpace::giveBack(Slot slot) {
  advise(slot.begin, slot.size, MADV_DONTNEED);
  if (slot.size > kHugePageBytes) advise(slot.begin, slot.size, MADV_NOHUGEPAGE);
  resting_.push_back(slot);
  restingBytes_ += slot.size;
  while (resting_.size() > kMostRestingSlots || restingBytes_ > size_ / 8) {
    const Slot rested = resting_.front();
    resting_.pop_front();
    restingBytes_ -= rested.size;
    freeBySize_[rested.size].push_back(rested.begin);
  }
}

}  // namespace lockstep::device
