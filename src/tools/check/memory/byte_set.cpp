#include "tools/check/memory/byte_set.h"

#include <functional>
#include <utility>

namespace lockstep::check {

namespace {

constexpr auto kFullPage = [] {
  std::array<uint64_t, 64> page;
  page.fill(~uint64_t{0});
  return page;
}();

}  // namespace

const ByteSet::Page& ByteSet::Directory::page(size_t index) const {
  return pages[index] ? *pages[index] : kFullPage;
}

ByteSet::Page* ByteSet::newPage(Directory& directory, size_t index) {
  if (directory.used[index]) return nullptr;
  directory.used.set(index);
  return (directory.pages[index] = std::make_unique<Page>()).get();
}

ByteSet::Directory& ByteSet::findDirectory(uint64_t number) { return directories_[number]; }

void ByteSet::addLines(uint64_t begin, uint64_t bytes) {
  if (bytes >= kPageBytes) return addLarge(begin, bytes);
  if (bytes == 0) return;
  const uint64_t first = begin % kPageBytes;
  if (first + bytes > kPageBytes) {
    add(begin, kPageBytes - first);
    return add(begin - first + kPageBytes, first + bytes - kPageBytes);
  }
  Page* page = pageAt(begin);
  if (page == nullptr) return;
  const uint64_t last = first + bytes - 1;
  uint64_t mask = ~uint64_t{0} << first % kLineBytes;
  for (size_t line = first / kLineBytes; line < last / kLineBytes; ++line)
    (*page)[line] |= std::exchange(mask, ~uint64_t{0});
  (*page)[last / kLineBytes] |= mask & ~uint64_t{0} >> (~last % kLineBytes);
}

void ByteSet::addLarge(uint64_t begin, uint64_t bytes) {
  const uint64_t end = begin + bytes;
  uint64_t start = alignUp(begin, kPageBytes);
  if (start != begin) add(begin, start - begin);
  for (; start + kPageBytes <= end; start += kPageBytes) {
    Directory& directory = directoryAt(start);
    directory.pages[start / kPageBytes % kPages].reset();
    directory.used.set(start / kPageBytes % kPages);
  }
  if (start != end) add(start, end - start);
}

uint64_t ByteSet::line(uint64_t address) const {
  const auto found = directories_.find(address / kDirectoryBytes);
  const size_t index = address / kPageBytes % kPages;
  if (found == directories_.end() || !found->second.used[index]) return 0;
  return found->second.page(index)[address % kPageBytes / kLineBytes];
}

template <class Visit>
void ByteSet::forEachPage(uint64_t begin, uint64_t end, Visit visit) const {
  for (auto at = directories_.lower_bound(begin / kDirectoryBytes);
       at != directories_.end() && at->first * kDirectoryBytes < end; ++at) {
    const PageSet& used = at->second.used;
    for (size_t index = used._Find_first(); index < kPages; index = used._Find_next(index)) {
      const uint64_t start = at->first * kDirectoryBytes + index * kPageBytes;
      if (start + kPageBytes > begin && start < end && visit(start, at->second.page(index))) return;
    }
  }
}

void ByteSet::add(const ByteSet& other, uint64_t begin, uint64_t end) {
  other.forEachPage(begin, end, [&](uint64_t start, const Page& theirs) {
    Directory& directory = directoryAt(start);
    const size_t index = start / kPageBytes % kPages;
    Page* ours = directory.pages[index] ? directory.pages[index].get() : newPage(directory, index);
    if (ours == nullptr) return false;
    uint64_t inAll = ~uint64_t{0};
    for (size_t at = 0; at < theirs.size(); ++at) inAll &= (*ours)[at] |= theirs[at];
    if (inAll == ~uint64_t{0}) directory.pages[index].reset();
    return false;
  });
}

void ByteSet::remove(uint64_t begin, uint64_t bytes) {
  const uint64_t end = begin + bytes;
  forEachPage(begin, end, [&](uint64_t start, Page rest) {
    uint64_t inAny = 0;
    for (size_t at = 0; at < rest.size(); ++at) {
      const uint64_t line = start + at * kLineBytes;
      if (line < end && line + kLineBytes > begin) rest[at] &= ~maskIn(line, begin, end);
      inAny |= rest[at];
    }
    Directory& directory = directoryAt(start);
    const size_t index = start / kPageBytes % kPages;
    directory.pages[index] = inAny != 0 ? std::make_unique<Page>(rest) : nullptr;
    directory.used[index] = inAny != 0;
    return false;
  });
  for (auto at = directories_.lower_bound(begin / kDirectoryBytes);
       at != directories_.end() && at->first * kDirectoryBytes < end;) {
    at = at->second.used.none() ? directories_.erase(at) : std::next(at);
    recent_ = {};
  }
}

std::optional<uint64_t> ByteSet::firstIn(uint64_t begin, uint64_t end) const {
  std::optional<uint64_t> found;
  forEachPage(begin, end, [&](uint64_t start, const Page& page) {
    for (size_t at = 0; at < page.size() && !found; ++at) {
      const uint64_t line = start + at * kLineBytes;
      if (line >= end || line + kLineBytes <= begin) continue;
      if (const uint64_t mask = page[at] & maskIn(line, begin, end))
        found = line + std::countr_zero(mask);
    }
    return found.has_value();
  });
  return found;
}

void ByteSet::forEachRun(const std::function<void(uint64_t, uint64_t)>& visit) const {
  uint64_t begin = 0;
  uint64_t end = 0;
  const auto extend = [&](uint64_t from, uint64_t bytes) {
    if (from != end && begin != end) visit(begin, end - begin);
    if (from != end) begin = from;
    end = from + bytes;
  };
  forEachPage(0, ~uint64_t{0}, [&](uint64_t start, const Page& page) {
    if (&page == &kFullPage) {
      extend(start, kPageBytes);
      return false;
    }
    for (size_t at = 0; at < page.size(); ++at) {
      for (uint64_t mask = page[at]; mask != 0;) {
        const unsigned first = std::countr_zero(mask);
        const unsigned count = std::countr_one(mask >> first);
        extend(start + at * kLineBytes + first, count);
        mask &= ~lowBits(first + count);
      }
    }
    return false;
  });
  if (begin != end) visit(begin, end - begin);
}

}  // namespace lockstep::check
