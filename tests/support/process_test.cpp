#include "support/process.h"

#include <gtest/gtest.h>

#include <csignal>

#include "lockstep/error.h"

namespace lockstep {
namespace {

TEST(Process, PassesWordsAndLargeStreamsUnchanged) {
  EXPECT_EQ(runCaptured({"printf", "%s|", "a b", "$HOME;", ""}).output, "a b|$HOME;||");
  const std::string large(1 << 20, 'x');
  EXPECT_EQ(runCaptured({"cat"}, large).output, large);
}

TEST(Process, ReportsHowTheChildEnded) {
  const CapturedRun failed =
      runCaptured({"sh", "-c", "echo $WORD >&2; exit 3"}, "", {{"WORD", "hi"}});
  EXPECT_EQ(failed.status.code, 3);
  EXPECT_EQ(failed.errors, "hi\n");
  EXPECT_EQ(runCaptured({"sh", "-c", "kill -KILL $$"}).status.signal, SIGKILL);
  EXPECT_THROW(runCaptured({"/no/such/program"}), Error);
  EXPECT_THROW(runInForeground({"/no/such/program"}), Error);
}

TEST(Process, ShowsACommandThatAShellReadsBack) {
  const std::string shown = showCommand({"printf", "%s|", "it's", "a b", "*"});
  EXPECT_EQ(runCaptured({"sh", "-c", shown}).output, "it's|a b|*|");
}

}  // namespace
}  // namespace lockstep
