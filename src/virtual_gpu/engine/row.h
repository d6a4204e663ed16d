// The interpreter's values, as its slow paths and its observers see them.
#pragma once

#include <cstddef>
#include <cstring>

#include "ir/operation.h"

namespace lockstep::engine {

/// Where a value lies among a wave's registers: one element, or one for each lane. A per-lane b1
/// is a lane mask, and a per-wave b1 is 32 equal bits.
struct Slot {
  uint32_t offset = 0;
  ir::Type type = ir::Type::B32;
  ir::Shape shape = ir::Shape::PerWave;
};

class Row {
 public:
  Row(std::byte* registers, Slot slot)
      : bytes_(registers + slot.offset),
        type_(slot.type),
        perLane_(slot.shape == ir::Shape::PerLane) {}

  /// Zero-extended. A per-wave value is the same in each lane.
  uint64_t operator[](unsigned lane) const {
    if (type_ == ir::Type::B1) return mask() >> lane & 1;
    return type_ == ir::Type::B32 ? element<uint32_t>(lane) : element<uint64_t>(lane);
  }

  /// The lanes in which a b1 is true. Bits past the wave's last lane are unspecified.
  uint64_t mask() const {
    return perLane_ ? element<uint64_t>(0) : element<uint32_t>(0) != 0 ? ~uint64_t{0} : 0;
  }

  void set(unsigned lane, uint64_t bits) const {
    if (type_ == ir::Type::B64) {
      setElement<uint64_t>(lane, bits);
    } else if (type_ == ir::Type::B32) {
      setElement<uint32_t>(lane, bits);
    } else if (perLane_) {
      setElement<uint64_t>(0, (mask() & ~(uint64_t{1} << lane)) | bits << lane);
    } else {
      setElement<uint32_t>(0, -bits);
    }
  }

  /// Where the lanes' words lie, if they are of this type. Else null.
  template <class Word>
  const Word* wordsIfOf() const {
    const bool areSuch = perLane_ && type_ == (sizeof(Word) == 8 ? ir::Type::B64 : ir::Type::B32);
    return areSuch ? reinterpret_cast<const Word*>(bytes_) : nullptr;
  }
  bool isPerLane() const { return perLane_; }

  /// Gives the first `lanes` lanes, as operator[] does, but faster.
  template <class Word>
  void copyTo(Word* words, unsigned lanes) const {
    if (!perLane_ || type_ == ir::Type::B1) {
      for (unsigned lane = 0; lane < lanes; ++lane) words[lane] = (*this)[lane];
    } else if (type_ == ir::Type::B32) {
      for (unsigned lane = 0; lane < lanes; ++lane) words[lane] = element<uint32_t>(lane);
    } else {
      for (unsigned lane = 0; lane < lanes; ++lane) words[lane] = element<uint64_t>(lane);
    }
  }

 private:
  template <class Word>
  Word element(size_t lane) const {
    Word word;
    std::memcpy(&word, bytes_ + (perLane_ ? lane * sizeof word : 0), sizeof word);
    return word;
  }

  template <class Word>
  void setElement(size_t lane, Word word) const {
    std::memcpy(bytes_ + (perLane_ ? lane * sizeof word : 0), &word, sizeof word);
  }

  std::byte* bytes_;
  ir::Type type_;
  bool perLane_;
};

}  // namespace lockstep::engine
