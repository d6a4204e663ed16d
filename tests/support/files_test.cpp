#include "support/files.h"

#include <gtest/gtest.h>

#include "support/error.h"
#include "support/records.h"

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

TEST(Files, APrivateOneStaysPrivate) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "file";
  constexpr fs::perms kPrivate = fs::perms::owner_read | fs::perms::owner_write;
  writeFile(file, "old");
  fs::permissions(file, kPrivate);
  writeFile(file, "new");
  EXPECT_EQ(fs::status(file).permissions(), kPrivate);
}

TEST(Files, FailuresAreErrors) {
  const TemporaryFolder folder;
  EXPECT_THROW(readFile(folder.path() / "absent"), Error);
  EXPECT_THROW(readFile(folder.path()), Error);
  EXPECT_THROW(writeFile(folder.path() / "absent/file", "text"), Error);
  EXPECT_THROW(writeFile("/dev/full", "text"), Error);
}

TEST(Records, ALostOneIsNotOverlooked) {
  const TemporaryFolder folder;
  appendRecord(folder.path(), "first");
  EXPECT_EQ(takeRecords(folder.path()), std::vector<std::string>{"first"});
  EXPECT_TRUE(takeRecords(folder.path()).empty());

  appendRecord(folder.path(), "again");
  const fs::path file = fs::directory_iterator(folder.path())->path();
  fs::remove(file);
  fs::create_symlink("/dev/full", file);
  appendRecord(folder.path(), "second");
  fs::remove(file);
  EXPECT_THROW(takeRecords(folder.path()), Error);
}

}  // namespace
}  // namespace lockstep
