// The checkers' compact structures, against plain ones that hold the same.
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "tools/check/races/clock.h"
#include "tools/check/uninitialized/definedness.h"

namespace lockstep::check {
namespace {

TEST(Clock, JoinsAsAMapOfLatestTimesDoes) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed)
  std::vector<uint64_t> parties{0, 1, 2047, uint64_t{1} << 42};
  while (parties.size() < 40) parties.push_back(random() >> (21 + random() % 40));
  std::array<Clock, 6> clocks;
  std::array<std::map<uint64_t, uint32_t>, 6> maps;
  for (int step = 0; step < 2000; ++step) {
    const size_t to = random() % clocks.size();
    const size_t from = random() % clocks.size();
    if (step % 3 == 0) {
      clocks[to].join(clocks[from]);
      for (const auto& [party, time] : maps[from])
        maps[to][party] = std::max(maps[to][party], time);
    } else if (step % 20 == 1) {
      clocks[to] = {};
      maps[to].clear();
    } else {
      const uint64_t party = parties[random() % parties.size()];
      const uint32_t time = random() % 100;
      clocks[to].join({party, time});
      maps[to][party] = std::max(maps[to][party], time);
    }
    for (const uint64_t party : parties) {
      const auto expected =
          maps[to].contains(party) ? std::optional(maps[to][party]) : std::nullopt;
      ASSERT_EQ(clocks[to].timeOf(party), expected) << "step " << step;
    }
  }
}

TEST(Definedness, KnowsEachByteAsAnArrayOfFlagsDoes) {
  constexpr unsigned kBytes = 39;
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed)
  std::array memories{Definedness(kBytes), Definedness(kBytes)};
  std::array<std::array<bool, kBytes>, 2> flags{};
  for (int step = 0; step < 5000; ++step) {
    const unsigned to = random() % 2;
    const unsigned offset = step % 5 == 0 ? 0 : random() % kBytes;
    const unsigned bytes = 1 + random() % (kBytes - offset);
    const unsigned source = random() % (kBytes - bytes + 1);
    const unsigned action = random() % 3;
    if (action == 0) memories[to].define(offset, bytes);
    if (action == 1) memories[to].undefine(offset, bytes);
    if (action == 2) memories[to].copy(offset, memories[1 - to], source, bytes);
    for (unsigned byte = 0; byte < bytes; ++byte)
      flags[to][offset + byte] = action == 2 ? flags[1 - to][source + byte] : action == 0;
    for (unsigned byte = 0; byte < kBytes; ++byte) {
      const bool defined = (memories[to].word(byte / 4).defined >> byte % 4 & 1) != 0;
      ASSERT_EQ(defined, flags[to][byte]) << "step " << step << ", byte " << byte;
    }
  }
}

}  // namespace
}  // namespace lockstep::check
