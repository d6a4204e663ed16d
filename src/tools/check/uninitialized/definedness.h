#pragma once

#include <cstdint>
#include <span>

#include "support/zeroed_memory.h"

namespace lockstep::check {

/// What has been done with an uninitialised value since it was loaded.
enum class Handling : uint8_t {
  Copied,
  Masked,  ///< Some bits of a byte were cleared, as they are to set a bit field.
  Computed,
};

/// Which bytes of one piece of memory hold a value. It takes half as many bytes.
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
  bool isAllDefined() const { return prefix_ >= bytes_; }

  bool isDefined(uint64_t offset, uint64_t bytes) const;
  bool holds(uint64_t offset, uint64_t bytes) const { return offset + bytes <= bytes_; }

  Word word(uint64_t index) const { return index * 4 < prefix_ ? Word{15, 0, 0} : words()[index]; }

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
  Word* words() const { return reinterpret_cast<Word*>(words_.data()); }

  uint64_t bytes_;
  /// This many bytes, whole words, are defined whatever their words say. A copy from the host
  /// therefore touches no shadow memory.
  uint64_t prefix_ = 0;
  ZeroedMemory words_;
};

}  // namespace lockstep::check
