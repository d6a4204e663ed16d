// Sets of bytes and spreads of addresses, against plain loops.
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "tools/check/memory/byte_set.h"
#include "tools/check/spread.h"

namespace lockstep::check {
namespace {

std::set<uint64_t> bytesOf(const ByteSet& set) {
  std::set<uint64_t> bytes;
  set.forEachRun([&](uint64_t start, uint64_t size) {
    EXPECT_FALSE(bytes.contains(start - 1));
    for (uint64_t at = start; at < start + size; ++at) bytes.insert(bytes.end(), at);
  });
  return bytes;
}

TEST(ByteSet, HoldsWhatASetHolds) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 40; ++round) {
    std::array<ByteSet, 2> sets;
    std::array<std::set<uint64_t>, 2> plain;
    for (int step = 0; step < 12; ++step) {
      const uint64_t begin = (1 << 20) - 10000 + random() % 20000;
      const uint64_t size = random() % (step % 5 == 0 ? 9000 : 100);
      const bool removes = step % 3 == 2;
      removes ? sets[step % 2].remove(begin, size) : sets[step % 2].add(begin, size);
      for (uint64_t at = begin; at < begin + size; ++at)
        removes ? void(plain[step % 2].erase(at)) : void(plain[step % 2].insert(at));
    }
    ASSERT_EQ(bytesOf(sets[0]), plain[0]);
    const auto common =
        std::ranges::find_if(plain[0], [&](uint64_t at) { return plain[1].contains(at); });
    EXPECT_EQ(sets[0].firstInCommon(sets[1]),
              common != plain[0].end() ? std::optional(*common) : std::nullopt);
    sets[0].add(sets[1]);
    plain[0].merge(plain[1]);
    ASSERT_EQ(bytesOf(sets[0]), plain[0]);
  }
}

TEST(Spread, GivesTheHullAndRunsThatCoverTheBytes) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 2000; ++round) {
    const unsigned bytes = 1U << random() % 4;
    const uint64_t lanes =
        (round % 2 == 0 ? ~uint64_t{0} : random() | 1) >> (round % 3 == 0 ? 32 : 0) | 1;
    LaneAddresses addresses;
    uint64_t address = (uint64_t{1} << 32) - random() % 300;
    for (uint64_t& own : addresses)
      own = address += random() % (1 + round % 40) == 1 ? random() % 64 - 32
                       : random() % 8 != 0              ? bytes
                                                        : 0;
    std::set<uint64_t> starts;
    std::set<uint64_t> touched;
    uint64_t lowPart = 0;
    forEachBit(lanes, [&](unsigned lane) {
      starts.insert(addresses[lane]);
      lowPart |= addresses[lane];
      for (unsigned at = 0; at < bytes; ++at) touched.insert(addresses[lane] + at);
    });

    Spread spread;
    spread.find(addresses, lanes, bytes);
    ASSERT_EQ(spread.lowest, *starts.begin());
    ASSERT_EQ(spread.highest, *starts.rbegin());
    ASSERT_EQ(std::countr_zero(spread.lowBits | 16), std::countr_zero(lowPart | 16));
    std::set<uint64_t> covered;
    spread.forEachRun(spread.distinctStarts(lanes), [&](unsigned lane, unsigned count) {
      for (unsigned at = 0; at < count * bytes; ++at) covered.insert(addresses[lane] + at);
    });
    ASSERT_EQ(covered, touched);
  }
}

}  // namespace
}  // namespace lockstep::check
