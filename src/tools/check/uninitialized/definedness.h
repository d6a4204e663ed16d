#pragma once

#include <cstdint>
#include <span>

#include "support/zeroed_memory.h"
#include "tools/check/memory/byte_set.h"

namespace lockstep::check {

/// What has been done with an uninitialised value since it was loaded.
enum class Handling : uint8_t {
  Copied,
  Masked,  ///< Some bits of a byte were cleared, as they are to set a bit field.
  Computed,
};

/// Which bytes of one piece of memory hold a value. It takes up to half as many bytes.
class Definedness {
 public:
  static constexpr unsigned kSourceBits = 10;

  /// All zero for a word that has never been written.
  struct Word {
    uint16_t defined : 4;
    uint16_t handling : 2;
    /// The load from which the other bytes were copied, or 0.
    uint16_t source : kSourceBits;
  };

  /// Starts undefined.
  explicit Definedness(uint64_t bytes);

  /// True only if it is so; false may also mean that the words must be asked.
  bool isSurelyDefined(uint64_t offset, uint64_t bytes) const { return offset + bytes <= prefix_; }
  uint64_t definedPrefix() const { return prefix_; }
  bool isAllDefined() const { return prefix_ >= bytes_; }

  bool isDefined(uint64_t offset, uint64_t bytes) const {
    return areWholeWordsDefined(offset, bytes) || areBytesDefined(offset, bytes);
  }
  /// Quicker, but false also where a word has undefined bytes outside the range.
  bool areWholeWordsDefined(uint64_t offset, uint64_t bytes) const {
    if (isSurelyDefined(offset, bytes)) return true;
    const uint64_t begin = std::max(offset, prefix_) / 4;
    const uint64_t end = (offset + bytes + 3) / 4;
    for (uint64_t start = begin & -64; start < end; start += 64) {
      if ((ByteSet::maskIn(start, begin, end) & ~whole()[start / 64]) != 0) return false;
    }
    return true;
  }
  bool holds(uint64_t offset, uint64_t bytes) const { return offset + bytes <= bytes_; }

  Word word(uint64_t index) const {
    return index * 4 < prefix_ || isWhole(index) ? Word{15, 0, 0} : words()[index];
  }

  void define(uint64_t offset, uint64_t bytes);
  void undefine(uint64_t offset, uint64_t bytes, Handling handling = Handling::Copied,
                unsigned source = 0);
  void copy(uint64_t offset, const Definedness& from, uint64_t fromOffset, uint64_t bytes);
  void undefineAll();

  /// As engine::DeviceObserver has them.
  bool findUndefined(uint64_t offset, uint64_t bytes, std::span<uint8_t> flags);
  void setUndefined(uint64_t offset, std::span<const uint8_t> flags);

 private:
  bool isDefined(uint64_t offset) const {
    return (word(offset / 4).defined >> offset % 4 & 1) != 0;
  }
  bool areBytesDefined(uint64_t offset, uint64_t bytes) const;
  bool isWhole(uint64_t index) const { return (whole()[index / 64] >> index % 64 & 1) != 0; }
  void markWhole(uint64_t begin, uint64_t end);
  void defineInWord(uint64_t index, unsigned mask);
  uint64_t* whole() const { return reinterpret_cast<uint64_t*>(whole_.data()); }
  Word* words() const { return reinterpret_cast<Word*>(words_.data()); }

  uint64_t bytes_;
  /// This many bytes, whole words, are defined whatever their words say. A copy from the host
  /// therefore touches no shadow memory.
  uint64_t prefix_ = 0;
  ZeroedMemory whole_;  ///< A bit for each further word of which that is true.
  ZeroedMemory words_;
  bool hasUsedWords_ = false;
};

}  // namespace lockstep::check
