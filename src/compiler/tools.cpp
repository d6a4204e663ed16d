#include "compiler/tools.h"

#include <sys/stat.h>

#include <algorithm>

#include "support/error.h"
#include "support/process.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;

std::string withAdvice(std::string_view problem) {
  return fmt::format(
      "{}; install llc {} or newer (on Debian: apt install llvm-{}), or set LOCKSTEP_LLC to one",
      problem, kOldestLlc, kLlvmVersion);
}

std::string versionText(const fs::path& llc, const Cache& cache) {
  const std::string key = "llc --version " + identityOf(llc);
  if (std::optional<std::string> known = cache.load(key)) return *known;
  const CapturedRun run = runCaptured({llc, "--version"});
  if (!run.status.succeeded()) {
    fail("'{} --version' ended with {}{}{}", llc.string(), run.status.describe(),
         run.errors.empty() ? "" : ": ", trim(run.errors));
  }
  cache.store(key, run.output);
  return run.output;
}

unsigned majorVersionIn(std::string_view text) {
  constexpr std::string_view kMarker = "LLVM version ";
  const size_t at = text.find(kMarker);
  if (at == std::string_view::npos) return 0;
  text.remove_prefix(at + kMarker.size());
  return parseInteger<unsigned>(text.substr(0, text.find('.'))).value_or(0);
}

Llc probe(const fs::path& path, const Cache& cache) {
  Llc llc{.path = path};
  try {
    llc.version = majorVersionIn(versionText(path, cache));
    if (llc.version == 0) fail("'{}' is not llc: it reports no LLVM version", path.string());
    if (llc.version < kOldestLlc) {
      fail("'{}' is too old: it is from LLVM {}", path.string(), llc.version);
    }
  } catch (const Error& error) {
    llc.defect = withAdvice(error.what());
  }
  return llc;
}

}  // namespace

std::string identityOf(const fs::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) return file.string();
  return fmt::format("{} {} {} {}.{}", file.string(), status.st_ino, status.st_size,
                     status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

fs::path requireTool(const LlvmTool& tool) {
  const std::string versioned = fmt::format("{}-{}", tool.name, kLlvmVersion);
  if (std::optional<fs::path> found = findProgram(versioned)) return *found;
  // Outside Debian the tools have no version in their names; take those that we were built beside.
  if (auto found = findProgram(fmt::format("{}/{}", LOCKSTEP_LLVM_TOOLS, tool.name))) return *found;
  fail("cannot find {}, which {}; on Debian: apt install {}", versioned, tool.purpose,
       tool.package);
}

std::optional<fs::path> findGlslang() {
  // Later releases have renamed it.
  const std::optional<fs::path> found = findProgram("glslang");
  return found ? found : findProgram("glslangValidator");
}

std::vector<Llc> findLlcs(const Cache& cache) {
  if (const std::string chosen = environmentVariable("LOCKSTEP_LLC"); !chosen.empty()) {
    if (const std::optional<fs::path> path = findProgram(chosen)) return {probe(*path, cache)};
    return {
        {chosen, 0,
         withAdvice(fmt::format("LOCKSTEP_LLC is '{}', and there is no such program", chosen))}};
  }
  std::vector<Llc> found;
  for (const char* name : {"llc-22", "llc-21", "llc"}) {
    const std::optional<fs::path> path = findProgram(name);
    const auto isSame = [&](const Llc& other) {
      std::error_code ignored;
      return fs::equivalent(*path, other.path, ignored);
    };
    if (path && std::ranges::none_of(found, isSame)) found.push_back(probe(*path, cache));
  }
  return found;
}

std::vector<Llc> requireLlcs(const Cache& cache) {
  std::vector<Llc> llcs = findLlcs(cache);
  if (llcs.empty()) fail("{}", withAdvice("cannot find llc-22, llc-21 or llc on PATH"));
  return llcs;
}

}  // namespace lockstep::compiler
