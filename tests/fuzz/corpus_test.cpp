// Replays corpus/TARGET/*: the fuzzers' seeds, and an input for each fault that they have found.
#include <gtest/gtest.h>

#include "fuzz/targets.h"
#include "support/files.h"

namespace lockstep::fuzz {
namespace {

TEST(Corpus, IsAcceptedOrRefusedCleanly) {
  size_t count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(FUZZ_CORPUS)) {
    if (entry.is_directory()) continue;
    const Target target = findTarget(entry.path().parent_path().filename().string());
    EXPECT_NO_THROW(target(readFile(entry))) << entry;
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace lockstep::fuzz
