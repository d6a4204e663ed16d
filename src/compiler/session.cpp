#include "compiler/session.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>

#include "compiler/function_marks.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;

/// Joins strings so that unpack() can part them again, whatever they hold.
template <class Strings>
std::string pack(const Strings& fields) {
  std::string packed;
  for (const auto& field : fields) packed.append(fmt::format("{}:", field.size())).append(field);
  return packed;
}

std::vector<std::string> unpack(std::string_view packed) {
  std::vector<std::string> fields;
  for (size_t colon; (colon = packed.find(':')) != std::string_view::npos;) {
    const size_t size = parseInteger<size_t>(packed.substr(0, colon)).value_or(0);
    packed.remove_prefix(colon + 1);
    packed.remove_prefix(fields.emplace_back(packed.substr(0, size)).size());
  }
  return fields;
}

std::set<std::string> unpackSet(std::string_view packed) {
  const std::vector<std::string> fields = unpack(packed);
  return {fields.begin(), fields.end()};
}

/// The fields of a cache entry.
enum Field { kFingerprint, kProduct, kWarnings, kFiles, kFolders, kProbes, kFieldCount };

}  // namespace

Session::Session(const CompileOptions& options, const Target& target, unsigned waveSize)
    : options_(options),
      target_(target),
      waveSize_(waveSize),
      cores_(std::max(2U, std::thread::hardware_concurrency())) {}

std::vector<std::string> Session::functionMarks() const {
  const bool fast = options_.fastMath;
  const bool inexactDivision = !options_.preciseDivision.value_or(!fast);
  std::vector<std::string> marks;
  if (fast) marks.emplace_back(kFastFunctionsMark);
  if (fast && inexactDivision) marks.emplace_back(kFastDivisionMark);
  if (inexactDivision) marks.emplace_back(kInexactDivisionMark);
  if (!options_.preciseSquareRoot.value_or(!fast)) marks.emplace_back(kInexactRootMark);
  if (options_.flushSubnormals.value_or(fast)) marks.emplace_back(kFlushMark);
  if (options_.maxRegisters != 0 && !target_.features.isMachineCode)
    marks.push_back(fmt::format("{}={}", kRegistersMark, options_.maxRegisters));
  return marks;
}

std::vector<std::string> Session::checkedKernels() const {
  if (!options_.forCheck || !options_.checkedKernels.empty()) return options_.checkedKernels;
  const std::string inherited = environmentVariable("LOCKSTEP_KERNELS");
  const std::vector<std::string_view> names = split(inherited, '\n');
  return inherited.empty() ? std::vector<std::string>()
                           : std::vector<std::string>(names.begin(), names.end());
}

StageResult Session::run(const Stage& stage) {
  const std::string key = "build stage " + hashOf(pack(stage.key));
  // Sources that need the same precompiled header wait for the first to make it.
  const std::lock_guard once(mutexFor(key));
  const auto started = std::chrono::system_clock::now();
  std::optional<StageResult> result = load(stage, key);
  const bool cached = result.has_value();
  if (!cached) {
    result = stage.run();
    if (!cache_.folder().empty() && completeDependencies(result->dependencies, started)) {
      store(key, *result);
    }
  }
  const std::chrono::duration<double, std::milli> time = std::chrono::system_clock::now() - started;
  reportWarnings(result->warnings);
  reportProgress(
      fmt::format("{}: {:.0f} ms{}", stage.title, time.count(), cached ? " (cached)" : ""));
  return *std::move(result);
}

std::optional<StageResult> Session::load(const Stage& stage, const std::string& key) {
  std::vector<std::string> fields = unpack(cache_.load(key).value_or(""));
  if (fields.size() != kFieldCount) return std::nullopt;
  StageResult result{
      std::move(fields[kProduct]),
      std::move(fields[kWarnings]),
      {unpackSet(fields[kFiles]), unpackSet(fields[kFolders]), unpackSet(fields[kProbes])}};
  if (snapshot_.fingerprint(result.dependencies) != fields[kFingerprint]) return std::nullopt;
  if (stage.isUsable && !stage.isUsable(result.product)) return std::nullopt;
  return result;
}

void Session::store(const std::string& key, const StageResult& result) {
  std::vector<std::string> fields(kFieldCount);
  // Not the session's snapshot: a file may have changed between that and the start of the tool.
  fields[kFingerprint] = FileSnapshot().fingerprint(result.dependencies);
  fields[kProduct] = result.product;
  fields[kWarnings] = result.warnings;
  fields[kFiles] = pack(result.dependencies.files);
  fields[kFolders] = pack(result.dependencies.folders);
  fields[kProbes] = pack(result.dependencies.probes);
  cache_.store(key, pack(fields));
}

CapturedRun Session::runTool(const Command& command, std::string_view input) {
  reportProgress("running " + showCommand(command));
  cores_.acquire();
  const auto release = [](std::counting_semaphore<>* cores) { cores->release(); };
  const std::unique_ptr<std::counting_semaphore<>, decltype(release)> core(&cores_);
  // A crashing LLVM tool would spend seconds on a stack dump that nobody is shown.
  return runCaptured(command, input, {{"LLVM_DISABLE_SYMBOLIZATION", "1"}});
}

fs::path Session::scratchFile(std::string_view extension) {
  const std::lock_guard lock(mutex_);
  if (!scratch_) scratch_.emplace();
  return scratch_->path() / fmt::format("{}{}", scratchFiles_++, extension);
}

void Session::keep(const std::string& name, std::string_view contents, bool executable) {
  if (options_.keepFolder.empty()) return;
  const std::lock_guard lock(mutex_);
  std::error_code error;
  fs::create_directories(options_.keepFolder, error);
  if (error) fail("cannot create '{}': {}", options_.keepFolder.string(), error.message());
  // Sources in different folders may have the same name.
  const unsigned use = ++keptNames_[name];
  writeFile(options_.keepFolder / (use == 1 ? name : fmt::format("{}-{}", use, name)), contents,
            executable);
}

void Session::noteFilesRead(const std::set<std::string>& files) {
  const std::lock_guard lock(mutex_);
  for (const std::string& file : files) {
    // A precompiled header stands for files that are listed too.
    if (cache_.folder().empty() || !file.starts_with(cache_.folder().string()))
      filesRead_.insert(file);
  }
}

std::vector<std::string> Session::filesRead() {
  const std::lock_guard lock(mutex_);
  return {filesRead_.begin(), filesRead_.end()};
}

void Session::noteParameterTypes(std::string symbol, std::vector<std::string> types) {
  const std::lock_guard lock(mutex_);
  parameterTypes_[std::move(symbol)] = std::move(types);
}

std::map<std::string, std::vector<std::string>> Session::parameterTypes() {
  const std::lock_guard lock(mutex_);
  return parameterTypes_;
}

void Session::reportProgress(const std::string& line) {
  const std::lock_guard lock(mutex_);
  if (options_.onProgress) options_.onProgress(line);
}

void Session::reportWarnings(const std::string& text) {
  const std::lock_guard lock(mutex_);
  // The host and device passes mostly warn of the same things.
  if (text.empty() || !reportedWarnings_.insert(text).second) return;
  if (options_.onWarning) return options_.onWarning(text);
  std::fputs((text + '\n').c_str(), stderr);
}

std::mutex& Session::mutexFor(const std::string& key) {
  const std::lock_guard lock(mutex_);
  return stageMutexes_[key];
}

std::string diagnosticsOf(const Command& command, const CapturedRun& run) {
  const std::string_view printed =
      trim(std::string_view(run.errors).substr(0, run.errors.find("PLEASE submit a bug report")));
  if (!printed.empty() || run.status.succeeded()) return std::string(printed);
  return fmt::format("{} ended with {}", command.front(), run.status.describe());
}

}  // namespace lockstep::compiler
