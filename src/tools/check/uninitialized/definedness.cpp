#include "tools/check/uninitialized/definedness.h"

#include <algorithm>

#include "support/bits.h"
#include "tools/check/words.h"

namespace lockstep::check {

Definedness::Definedness(uint64_t bytes)
    : bytes_(bytes), words_(divideRoundingUp(bytes, 4) * sizeof(Word)) {}

bool Definedness::isDefined(uint64_t offset, uint64_t bytes) const {
  bool defined = true;
  if (!isSurelyDefined(offset, bytes))
    forEachWord(offset, bytes, [&](uint64_t index, unsigned mask) {
      defined &= (mask & ~word(index).defined) == 0;
    });
  return defined;
}

void Definedness::define(uint64_t offset, uint64_t bytes) {
  const uint64_t end = offset + bytes;
  if (offset <= prefix_) {
    prefix_ = std::max(prefix_, end == bytes_ ? alignUp(end, 4) : end / 4 * 4);
    offset = prefix_;
  }
  if (offset >= end) return;
  forEachWord(offset, end - offset,
              [&](uint64_t index, unsigned mask) { words()[index].defined |= mask; });
}

void Definedness::undefine(uint64_t offset, uint64_t bytes, Handling handling, unsigned source) {
  if (offset < prefix_) {
    std::fill(words() + offset / 4, words() + prefix_ / 4, Word{15, 0, 0});
    prefix_ = offset / 4 * 4;
  }
  forEachWord(offset, bytes, [&](uint64_t index, unsigned mask) {
    Word& word = words()[index];
    word.defined &= ~mask;
    word.handling = static_cast<uint16_t>(handling);
    word.source = source;
  });
}

void Definedness::copy(uint64_t offset, const Definedness& from, uint64_t fromOffset,
                       uint64_t bytes) {
  if (from.isSurelyDefined(fromOffset, bytes)) return define(offset, bytes);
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
  while (prefix_ < bytes_ && words()[prefix_ / 4].defined == 15) prefix_ += 4;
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
  std::fill_n(words(), divideRoundingUp(bytes_, 4), Word{});
}

}  // namespace lockstep::check
