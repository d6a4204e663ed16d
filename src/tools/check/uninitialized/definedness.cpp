#include "tools/check/uninitialized/definedness.h"

#include <algorithm>

#include <utility>
#include "support/bits.h"
#include "tools/check/words.h"

namespace lockstep::check {

Definedness::Definedness(uint64_t bytes)
    : bytes_(bytes), whole_(bytes / 32 + 16), words_((bytes / 4 + 16) * sizeof(Word)) {}

bool Definedness::areBytesDefined(uint64_t offset, uint64_t bytes) const {
  bool defined = true;
  forEachWord(offset, bytes, [&](uint64_t index, unsigned mask) {
    defined &= (mask & ~word(index).defined) == 0;
  });
  return defined;
}

void Definedness::markWhole(uint64_t begin, uint64_t end) {
  for (uint64_t start = begin & -64; start < end; start += 64)
    whole()[start / 64] |= ByteSet::maskIn(start, begin, end);
}

void Definedness::defineInWord(uint64_t index, unsigned mask) {
  if (isWhole(index)) return;
  hasUsedWords_ = true;
  words()[index].defined |= mask;
  if (words()[index].defined == 15) markWhole(index, index + 1);
}

void Definedness::define(uint64_t offset, uint64_t bytes) {
  const uint64_t end = offset + bytes;
  if (offset <= prefix_) {
    prefix_ = std::max(prefix_, end == bytes_ ? alignUp(end, 4) : end / 4 * 4);
    offset = prefix_;
  }
  if (offset >= end) return;
  const uint64_t firstWhole = divideRoundingUp(offset, 4);
  if (firstWhole < end / 4) markWhole(firstWhole, end / 4);
  const auto inPart = [&](uint64_t index, unsigned mask) { defineInWord(index, mask); };
  if (offset % 4 != 0) forEachWord(offset, std::min(4 * firstWhole, end) - offset, inPart);
  if (end % 4 != 0 && 4 * firstWhole <= end) forEachWord(end / 4 * 4, end % 4, inPart);
}

void Definedness::undefine(uint64_t offset, uint64_t bytes, Handling handling, unsigned source) {
  if (offset < prefix_) {
    markWhole(offset / 4, prefix_ / 4);
    prefix_ = offset / 4 * 4;
  }
  if ((offset | bytes) % 4 == 0) {
    const uint64_t end = (offset + bytes) / 4;
    for (uint64_t start = offset / 4 & -64; start < end; start += 64)
      whole()[start / 64] &= ~ByteSet::maskIn(start, offset / 4, end);
    std::fill(words() + offset / 4, words() + end,
              Word{0, static_cast<uint16_t>(handling), static_cast<uint16_t>(source)});
    hasUsedWords_ = true;
    return;
  }
  forEachWord(offset, bytes, [&](uint64_t index, unsigned mask) {
    Word& word = words()[index];
    if (isWhole(index)) word.defined = 15;
    whole()[index / 64] &= ~(uint64_t{1} << index % 64);
    hasUsedWords_ = true;
    word.defined &= ~mask;
    word.handling = static_cast<uint16_t>(handling);
    word.source = source;
  });
}

void Definedness::copy(uint64_t offset, const Definedness& from, uint64_t fromOffset,
                       uint64_t bytes) {
  if (from.areWholeWordsDefined(fromOffset, bytes)) return define(offset, bytes);
  for (uint64_t done = 0; done < bytes;) {
    const uint64_t at = fromOffset + done;
    const Word word = from.word(at / 4);
    const bool alike = word.defined == 0 || word.defined == 15;
    const uint64_t count = alike ? std::min(4 - at % 4, bytes - done) : 1;
    if ((word.defined >> at % 4 & 1) != 0) {
      define(offset + done, count);
    } else {
      undefine(offset + done, count, static_cast<Handling>(word.handling), word.source);
    }
    done += count;
  }
}

bool Definedness::findUndefined(uint64_t offset, uint64_t bytes, std::span<uint8_t> flags) {
  // What kernels have written out of order need not be searched again.
  while (prefix_ < bytes_ && isWhole(prefix_ / 4)) prefix_ += 4;
  bool found = false;
  for (uint64_t at = std::max(offset, prefix_); at < offset + bytes; ++at) {
    if (isDefined(at)) continue;
    if (flags.empty()) return true;
    flags[at - offset] = 1;
    found = true;
  }
  return found;
}

void Definedness::setUndefined(uint64_t offset, std::span<const uint8_t> flags) {
  for (uint64_t index = 0; index < flags.size(); ++index) {
    if (isDefined(offset + index) == (flags[index] == 0)) continue;
    flags[index] == 0 ? define(offset + index, 1) : undefine(offset + index, 1);
  }
}

void Definedness::undefineAll() {
  prefix_ = 0;
  std::fill_n(whole(), divideRoundingUp(bytes_, 256), 0);
  if (std::exchange(hasUsedWords_, false))
    std::fill_n(words(), divideRoundingUp(bytes_, 4), Word{});
}

}  // namespace lockstep::check
