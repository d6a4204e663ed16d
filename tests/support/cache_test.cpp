#include "support/cache.h"

#include <gtest/gtest.h>

#include "support/files.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

TEST(Cache, IgnoresADamagedEntry) {
  const TemporaryFolder folder;
  const Cache cache(folder.path());
  cache.store("key", "contents");
  EXPECT_EQ(cache.load("key"), "contents");
  EXPECT_EQ(cache.load("other"), std::nullopt);

  const fs::path entry = fs::directory_iterator(cache.folder())->path();
  writeFile(entry, "x" + readFile(entry));
  EXPECT_EQ(cache.load("key"), std::nullopt);
}

TEST(Cache, DropsWhatWasUsedLongestAgoAndNothingElse) {
  const TemporaryFolder folder;
  writeFile(folder.path() / "users-file", "");
  const Cache cache(folder.path(), 10'000);
  const std::string contents(3000, 'x');
  for (const char* key : {"a", "b", "c", "d"}) cache.store(key, contents);
  for (const fs::path& entry : fs::directory_iterator(cache.folder())) {
    fs::last_write_time(entry, fs::last_write_time(entry) - std::chrono::hours(1));
  }
  ASSERT_TRUE(cache.load("a"));
  cache.store("e", contents);
  EXPECT_TRUE(cache.load("a") && cache.load("e"));
  EXPECT_EQ(std::distance(fs::directory_iterator(cache.folder()), {}), 3);
  EXPECT_TRUE(fs::exists(folder.path() / "users-file"));
}

TEST(Cache, DistrustsAFolderThatOthersCanWrite) {
  const TemporaryFolder folder;
  const Cache cache(folder.path());
  cache.store("key", "contents");
  EXPECT_EQ(fs::status(cache.folder()).permissions(), fs::perms::owner_all);
  fs::permissions(cache.folder(), fs::perms::all);
  EXPECT_EQ(Cache(folder.path()).load("key"), std::nullopt);
}

TEST(Cache, NoticesADamagedFile) {
  const TemporaryFolder folder;
  const Cache cache(folder.path());
  const fs::path file = cache.storeFile("contents");
  EXPECT_TRUE(cache.holdsFile(file));
  writeFile(file, "other");
  EXPECT_FALSE(cache.holdsFile(file));
}

}  // namespace
}  // namespace lockstep
