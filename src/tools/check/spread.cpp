#include "tools/check/spread.h"

#include <algorithm>
#include <cstring>

#include "virtual_gpu/host/host.h"

namespace lockstep::check {
namespace {

constexpr unsigned kHalf = 32;

template <class Word>
using Words = Word __attribute__((ext_vector_type(kHalf)));
using Flags = Words<bool>;

// Macros, since a function that takes such vectors would have another ABI at each SIMD level.
#define BITS_OF(comparison) __builtin_bit_cast(uint32_t, __builtin_convertvector(comparison, Flags))
#define LANES_OF(bits) __builtin_bit_cast(Flags, bits)

/// For addresses that are `base` plus these words.
template <class Word>
[[gnu::always_inline]] inline Spread spreadOfWords(const Words<Word>& all, uint64_t base,
                                                   Word first, uint32_t lanes, unsigned bytes) {
  const Words<Word> steps =
      all - __builtin_shufflevector(all, all, 0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14,
                                    15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30);
  const uint32_t paired = lanes & lanes << 1;
  Spread spread{base + first, base + first, BITS_OF(steps == bytes) & paired,
                BITS_OF(steps == 0) & paired, static_cast<uint32_t>(first)};
  if (((spread.follows | spread.repeats) ^ lanes) == (lanes & -lanes)) {
    spread.highest += uint64_t{bytes} * std::popcount(spread.follows);
    spread.lowBits |= spread.follows != 0 ? bytes : 0;
    if (static_cast<Word>(spread.highest - base) >= first) return spread;
  }
  const Words<Word> active = LANES_OF(lanes) ? all : Words<Word>(first);
  spread.lowest = base + __builtin_reduce_min(active);
  spread.highest = base + __builtin_reduce_max(active);
  spread.lowBits = __builtin_reduce_or(active);
  return spread;
}

/// The commonest case, which needs no masks: two rows of a block, along which the addresses all
/// follow one another or all repeat.
template <class Word>
[[gnu::always_inline]] inline bool spreadOfRows(const Word* words, unsigned bytes, Spread& spread) {
  constexpr unsigned kRow = kHalf / 2;
  using Row = Word __attribute__((ext_vector_type(kRow)));
  constexpr Row kLanes{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const Word first = words[0];
  const Word second = words[kRow];
  const uint32_t stride = words[1] == first ? 0 : bytes;
  const Word length = Word{stride} * (kRow - 1);
  if (words[kRow - 1] - first != length) return false;
  std::array<Row, 2> rows;
  std::memcpy(&rows, words, sizeof rows);
  const Row steps = kLanes * Word{stride};
  const Word highest = std::max(first, second) + length;
  if (__builtin_reduce_or((rows[0] - steps - first) | (rows[1] - steps - second)) != 0 ||
      highest < length)
    return false;
  constexpr uint32_t kWithinRows = 0xfffefffe;
  const Word gap = second - first - length;
  spread = {std::min(first, second), highest,
            (stride != 0 ? kWithinRows : 0) | uint32_t{gap == bytes} << kRow,
            (stride == 0 ? kWithinRows : 0) | uint32_t{gap == 0} << kRow,
            static_cast<uint32_t>(first | second) | stride};
  return true;
}

/// Copies the words to `copy`, unless that is null.
template <class Word>
[[gnu::always_inline]] inline Spread spreadOfHalf(const Word* words, uint32_t lanes, unsigned bytes,
                                                  uint64_t* copy) {
  Words<Word> all;
  std::memcpy(&all, words, sizeof all);
  const Words<uint64_t> wide = __builtin_convertvector(all, Words<uint64_t>);
  if (copy != nullptr) std::memcpy(copy, &wide, sizeof wide);
  const Word first = words[std::countr_zero(lanes)];
  if (Spread rows{0, 0, 0, 0, 0}; lanes == UINT32_MAX && spreadOfRows(words, bytes, rows))
    return rows;
  // Narrow words take half the work, and most waves stay within 4 GiB.
  if (sizeof(Word) == 8 && __builtin_reduce_or(wide ^ first) > UINT32_MAX &&
      (BITS_OF((wide ^ first) > uint64_t{UINT32_MAX}) & lanes) != 0)
    return spreadOfWords<Word>(all, 0, first, lanes, bytes);
  return spreadOfWords<uint32_t>(__builtin_convertvector(all, Words<uint32_t>),
                                 uint64_t{first} >> 32 << 32, first, lanes, bytes);
}

template <class Word>
[[gnu::always_inline]] inline void findSpread(const Word* words, uint64_t lanes, unsigned bytes,
                                              uint64_t* copy, Spread& whole) {
  whole = {.lowest = ~uint64_t{0}};
  if (const auto low = static_cast<uint32_t>(lanes)) whole = spreadOfHalf(words, low, bytes, copy);
  if (lanes >> kHalf == 0) return;
  const Spread high =
      spreadOfHalf(words + kHalf, lanes >> kHalf, bytes, copy != nullptr ? copy + kHalf : nullptr);
  whole = {std::min(whole.lowest, high.lowest), std::max(whole.highest, high.highest),
           whole.follows | high.follows << kHalf, whole.repeats | high.repeats << kHalf,
           whole.lowBits | high.lowBits};
}

LOCKSTEP_EACH_SIMD_LEVEL void findWideSpread(const uint64_t* words, uint64_t lanes, unsigned bytes,
                                             uint64_t* copy, Spread& spread) {
  findSpread(words, lanes, bytes, copy, spread);
}

LOCKSTEP_EACH_SIMD_LEVEL void findNarrowSpread(const uint32_t* words, uint64_t lanes,
                                               unsigned bytes, uint64_t* copy, Spread& spread) {
  findSpread(words, lanes, bytes, copy, spread);
}

/// For the first half, idle lanes too. Sign bits cost far less than comparisons of such words.
LOCKSTEP_EACH_SIMD_LEVEL bool areAllWithin(const uint64_t* words, uint64_t begin, uint64_t size,
                                           uint64_t lowPart) {
  using Quad = uint64_t __attribute__((ext_vector_type(4)));
  constexpr uint64_t kSign = uint64_t{1} << 63;
  const uint64_t last = begin + std::min(size, kSign) - 1;
  Quad signs = 0;
  Quad bits = 0;
  for (unsigned lane = 0; lane < kHalf; lane += 4) {
    Quad some;
    std::memcpy(&some, words + lane, sizeof some);
    signs |= (some - begin) | (last - some);
    bits |= some;
  }
  return __builtin_reduce_or((signs & kSign) | (bits & lowPart)) == 0;
}

LOCKSTEP_EACH_SIMD_LEVEL bool areWithin(const uint64_t* words, uint64_t lanes, uint64_t begin,
                                        uint64_t size, uint64_t lowPart) {
  for (; lanes != 0; lanes >>= kHalf, words += kHalf) {
    Words<uint64_t> all;
    std::memcpy(&all, words, sizeof all);
    if (((BITS_OF(all - begin >= size) | BITS_OF((all & lowPart) != 0)) & lanes) != 0) return false;
  }
  return true;
}

}  // namespace

void Spread::find(const LaneAddresses& addresses, uint64_t lanes, unsigned bytes) {
  findWideSpread(addresses.data(), lanes, bytes, nullptr, *this);
}

void Spread::read(const engine::Row& row, uint64_t lanes, unsigned bytes,
                  LaneAddresses& addresses) {
  if (const auto* words = row.wordsIfOf<uint64_t>())
    return findWideSpread(words, lanes, bytes, addresses.data(), *this);
  if (const auto* words = row.wordsIfOf<uint32_t>())
    return findNarrowSpread(words, lanes, bytes, addresses.data(), *this);
  const uint64_t address = row[0];
  std::fill_n(addresses.begin(), kHalf, address);
  if (lanes >> kHalf != 0) std::fill_n(addresses.begin() + kHalf, kHalf, address);
  *this = {address, address, 0, lanes & lanes << 1, static_cast<uint32_t>(address)};
}

bool areAlignedWithin(const uint64_t* addresses, uint64_t lanes, const engine::Range& range,
                      unsigned alignment) {
  return (lanes >> kHalf == 0 && areAllWithin(addresses, range.begin, range.size, alignment - 1)) ||
         areWithin(addresses, lanes, range.begin, range.size, alignment - 1);
}

}  // namespace lockstep::check
