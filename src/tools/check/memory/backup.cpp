#include "tools/check/memory/backup.h"

#include <cstring>

namespace lockstep::check {

Backup::Copy Backup::Spares::take() {
  const std::scoped_lock lock(mutex_);
  if (copies_.empty()) return std::make_unique_for_overwrite<Copy::element_type>();
  Copy copy = std::move(copies_.back());
  copies_.pop_back();
  return copy;
}

void Backup::Spares::giveBack(Copy copy) {
  constexpr size_t kMost = (256 << 20) / kPageBytes;
  const std::scoped_lock lock(mutex_);
  if (copy && copies_.size() < kMost) copies_.push_back(std::move(copy));
}

Backup::~Backup() {
  for (Stripe& stripe : stripes_) {
    for (auto& [number, page] : stripe.pages) spares_.giveBack(std::move(page.bytes));
  }
}

const Backup::Page* Backup::find(uint64_t address) const {
  const uint64_t number = address / kPageBytes;
  for (auto [at, end] = stripes_[number % stripes_.size()].pages.equal_range(number); at != end;
       ++at) {
    if (at->second.range.contains(address, 1)) return &at->second;
  }
  return nullptr;
}

void Backup::save(const Region& region, uint64_t begin, uint64_t bytes) {
  static constexpr std::array<std::byte, kPageBytes> kZeros{};
  const engine::Range whole = region.allocation.range();
  const uint64_t end = std::min(begin + bytes, whole.begin + whole.size);
  for (uint64_t number = begin / kPageBytes; number * kPageBytes < end; ++number) {
    const uint64_t from = std::max(number * kPageBytes, whole.begin);
    const uint64_t size = std::min((number + 1) * kPageBytes, whole.begin + whole.size) - from;
    Stripe& stripe = stripes_[number % stripes_.size()];
    const std::scoped_lock lock(stripe.mutex);
    if (find(from) != nullptr) continue;
    Page page{{.begin = from, .size = size, .distance = whole.distance}};
    if (std::memcmp(whole.storageOf(from), kZeros.data(), size) != 0) {
      page.bytes = spares_.take();
      std::memcpy(page.bytes->data(), whole.storageOf(from), size);
    }
    stripe.pages.emplace(number, std::move(page));
  }
}

void Backup::restore(const ByteSet& bytes) const {
  bytes.forEachRun([&](uint64_t address, uint64_t count) {
    const Page* page = nullptr;
    for (const uint64_t end = address + count; address < end; ++address) {
      if (page == nullptr || !page->range.contains(address, 1)) page = find(address);
      // A widened atomic may reach past the end of its allocation.
      if (page != nullptr) *page->range.storageOf(address) = page->at(address);
    }
  });
}

uint64_t Backup::changedIn(uint64_t line, uint64_t mask) const {
  uint64_t changed = 0;
  const Page* page = nullptr;
  forEachBit(mask, [&](unsigned offset) {
    const uint64_t address = line + offset;
    if (page == nullptr || !page->range.contains(address, 1)) page = find(address);
    if (page == nullptr || *page->range.storageOf(address) != page->at(address))
      changed |= uint64_t{1} << offset;
  });
  return changed;
}

}  // namespace lockstep::check
