#include "support/files.h"

#include <gtest/gtest.h>

#include "support/cache.h"
#include "support/error.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

TEST(Files, WritingReplacesTheFileBehindALink) {
  const TemporaryFolder folder;
  writeFile(folder.path() / "file", "old");
  fs::create_symlink("file", folder.path() / "link");
  writeFile(folder.path() / "link", "new");
  EXPECT_EQ(readFile(folder.path() / "file"), "new");
  EXPECT_TRUE(fs::is_symlink(folder.path() / "link"));
}

TEST(Files, FailuresAreErrors) {
  const TemporaryFolder folder;
  EXPECT_THROW(readFile(folder.path() / "absent"), Error);
  EXPECT_THROW(readFile(folder.path()), Error);
  EXPECT_THROW(writeFile(folder.path() / "absent/file", "text"), Error);
  EXPECT_THROW(writeFile("/dev/full", "text"), Error);
}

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

}  // namespace
}  // namespace lockstep
