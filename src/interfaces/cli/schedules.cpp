#include "interfaces/cli/schedules.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "interfaces/cli/commands.h"
#include "interfaces/cli/supervisor.h"
#include "interfaces/cli/tool_run.h"
#include "support/error.h"
#include "support/file_descriptor.h"
#include "support/records.h"
#include "support/text.h"
#include "tools/report/wording.h"

namespace lockstep::cli {
namespace {

/// Puts a file in the place of a standard stream, for this process and its children.
class Redirection {
 public:
  Redirection(int stream, const std::filesystem::path& file, int flags)
      : stream_(stream), original_(::fcntl(stream, F_DUPFD_CLOEXEC, 3)) {
    const FileDescriptor opened(::open(file.c_str(), flags | O_CLOEXEC, 0600));
    if (opened.get() < 0)
      fail("cannot open '{}': {}", file.string(), std::generic_category().message(errno));
    std::ignore = std::fflush(nullptr);
    ::dup2(opened.get(), stream);
  }
  ~Redirection() {
    std::ignore = std::fflush(nullptr);
    ::dup2(original_.get(), stream_);
  }
  Redirection(const Redirection&) = delete;
  Redirection& operator=(const Redirection&) = delete;

 private:
  int stream_;
  FileDescriptor original_;
};

/// The exit status and the lines of standard output. Their order is left to chance on a GPU.
using Outcome = std::set<std::string>;

struct Interrupted {};

Outcome runUnseen(Arguments arguments, uint64_t seed, check::Collector* findings) {
  arguments.seed = seed;
  const TemporaryFolder folder;
  const std::filesystem::path output = folder.path() / "output";
  // Only a file can be read again.
  const bool readsFile = std::filesystem::is_regular_file("/dev/stdin");
  const Redirection in(STDIN_FILENO, readsFile ? "/dev/stdin" : "/dev/null", O_RDONLY);
  const Redirection out(STDOUT_FILENO, output, O_WRONLY | O_CREAT);
  const Redirection errors(STDERR_FILENO, "/dev/null", O_WRONLY);
  const ToolRun run(arguments, "check");
  if (findings != nullptr) findings->add(takeRecords(run.records()), seed);
  if (run.status() == kInterrupted || hasTimedOut(arguments.stopRequests)) throw Interrupted();
  std::ignore = std::fflush(stdout);
  const std::string text = readFile(output, UINT64_MAX);
  Outcome outcome{fmt::format("the exit status {}", run.status())};
  for (const std::string_view line : split(text, '\n'))
    outcome.insert(fmt::format("the line \"{}\"", line));
  return outcome;
}

/// One that both of `these` have, and neither of `those`. Times and the like differ from run to
/// run, and so do not count.
std::optional<std::string> findOnlyIn(const std::array<Outcome, 2>& these,
                                      const std::array<Outcome, 2>& those) {
  for (const std::string& item : these[0]) {
    if (these[1].contains(item) && !those[0].contains(item) && !those[1].contains(item))
      return report::shortened(item, 200);
  }
  return std::nullopt;
}

std::optional<Finding> compare(const std::array<Outcome, 2>& usual,
                               const std::array<Outcome, 2>& seeded, uint64_t seed) {
  const std::optional<std::string> gained = findOnlyIn(seeded, usual);
  const std::optional<std::string> lost = findOnlyIn(usual, seeded);
  if (!gained && !lost) return std::nullopt;
  return Finding{
      .kind = FindingKind::OrderDependent,
      .message =
          "the output depends on the order of blocks, waves or lanes: another order " +
          (!gained ? "lacks " + *lost : "gives " + *gained + (lost ? " in place of " + *lost : "")),
      .locations = {FindingPlace()},
      .seed = seed};
}

}  // namespace

bool trySchedules(Arguments arguments, check::Collector& findings) try {
  if (arguments.kernel) {
    arguments.kernel->saves.clear();
    arguments.kernel->printsDigests = true;
  }
  const uint64_t first = std::max(arguments.seed, 1U);
  std::array<Outcome, 2> usual{runUnseen(arguments, 0, nullptr)};
  bool hasChanged = false;
  for (uint64_t seed = first; seed < first + arguments.schedules; ++seed) {
    const Outcome outcome = runUnseen(arguments, seed, &findings);
    if (hasChanged || outcome == usual[0]) continue;
    if (usual[1].empty()) usual[1] = runUnseen(arguments, 0, nullptr);
    // Only lines that come and go have changed.
    const auto isSteady = [&](const std::string& item) { return usual[1].contains(item); };
    const auto steadyLines = std::ranges::count_if(usual[0], isSteady);
    if (outcome.size() == usual[0].size() &&
        std::ranges::count_if(outcome, [&](const std::string& item) {
          return usual[0].contains(item) && isSteady(item);
        }) == steadyLines)
      continue;
    if (std::optional<Finding> change =
            compare(usual, {outcome, runUnseen(arguments, seed, nullptr)}, seed)) {
      findings.add(std::move(*change));
      hasChanged = true;
    }
  }
  return true;
} catch (const Interrupted&) {
  return false;
}

}  // namespace lockstep::cli
