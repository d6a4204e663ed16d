#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <semaphore>
#include <set>
#include <string>

#include "compiler/dependencies.h"
#include "lockstep/compile.h"
#include "support/cache.h"
#include "support/files.h"
#include "support/process.h"
#include "target/target.h"

namespace lockstep::compiler {

struct StageResult {
  std::string product;
  std::string warnings;
  Dependencies dependencies;
};

/// One step of a build, whose result is cached.
struct Stage {
  /// For progress lines.
  std::string title;
  /// Everything that decides the result, other than its dependencies.
  std::vector<std::string> key;
  std::function<StageResult()> run;
  /// If set, says whether a cached product can still be used.
  std::function<bool(const std::string&)> isUsable = nullptr;
};

/// What the stages of one build share. Thread-safe.
class Session {
 public:
  Session(const CompileOptions& options, const Target& target, unsigned waveSize);

  const CompileOptions& options() const { return options_; }
  const Target& target() const { return target_; }
  bool isAmd() const { return target_.vendor() == Vendor::Amd; }
  unsigned waveSize() const { return waveSize_; }
  unsigned deviceOptimization() const { return options_.optimization.value_or(3); }
  std::string triple() const { return std::string(target_.features.triple); }
  /// What the options ask of each function: see function_marks.h.
  std::vector<std::string> functionMarks() const;
  /// Under `lockstep check --kernel`, no other kernel is watched, and so none may make notes.
  std::vector<std::string> checkedKernels() const;
  const Cache& cache() const { return cache_; }

  /// Runs the stage unless the cache has its result, and reports its warnings and its time.
  StageResult run(const Stage& stage);

  /// Runs a tool, no more of them at once than there are cores.
  CapturedRun runTool(const Command& command, std::string_view input = {});

  /// An unused path in a folder that goes away with the session.
  std::filesystem::path scratchFile(std::string_view extension);

  /// Writes a stage's file if the user asked for them.
  void keep(const std::string& name, std::string_view contents, bool executable = false);

  /// The sources and headers that went into the build.
  void noteFilesRead(const std::set<std::string>& files);
  std::vector<std::string> filesRead();

  void noteParameterTypes(std::string symbol, std::vector<std::string> types);
  std::map<std::string, std::vector<std::string>> parameterTypes();

  /// A shader is compiled alone.
  void noteShader(ShaderInterface shader) { shader_ = std::move(shader); }
  const std::optional<ShaderInterface>& shader() const { return shader_; }

  void reportWarnings(const std::string& text);
  void reportProgress(const std::string& line);

 private:
  std::optional<StageResult> load(const Stage& stage, const std::string& key);
  void store(const std::string& key, const StageResult& result);
  std::mutex& mutexFor(const std::string& key);

  const CompileOptions& options_;
  const Target& target_;
  const unsigned waveSize_;
  const Cache cache_;
  FileSnapshot snapshot_;
  std::optional<ShaderInterface> shader_;
  std::counting_semaphore<> cores_;

  std::mutex mutex_;  ///< Guards what follows, and the user's callbacks.
  std::map<std::string, std::mutex> stageMutexes_;
  std::set<std::string> reportedWarnings_;
  std::set<std::string> filesRead_;
  std::map<std::string, std::vector<std::string>> parameterTypes_;
  std::map<std::string, unsigned> keptNames_;
  std::optional<TemporaryFolder> scratch_;
  unsigned scratchFiles_ = 0;
};

/// What a tool printed, without the stack dump of a crash; or how it ended, if it printed nothing.
std::string diagnosticsOf(const Command& command, const CapturedRun& run);

}  // namespace lockstep::compiler
