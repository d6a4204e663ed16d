#include "isa/ptx/ptxas.h"

#include <fmt/core.h>

#include "support/cache.h"
#include "support/files.h"
#include "support/process.h"
#include "support/text.h"

namespace lockstep::ptx {
namespace {

void readNumberBefore(std::string_view line, std::string_view words, unsigned& number) {
  const size_t end = line.find(words);
  if (end == std::string_view::npos) return;
  line = line.substr(0, end);
  number = parseInteger<unsigned>(line.substr(line.rfind(' ') + 1)).value_or(number);
}

/// Reads what `ptxas -v` prints.
Assembled parsePtxasLog(std::string_view log) {
  constexpr std::string_view kHeading = "Function properties for ";
  Assembled result;
  AssembledKernel* current = nullptr;
  for (const std::string_view line : split(log, '\n')) {
    if (const size_t at = line.find(kHeading); at != std::string_view::npos) {
      current = &result.kernels[std::string(trim(line.substr(at + kHeading.size())))];
    } else if (current != nullptr) {
      readNumberBefore(line, " registers", current->registers);
      readNumberBefore(line, " bytes stack frame", current->stackBytes);
      readNumberBefore(line, " bytes cumulative stack size", current->stackBytes);
      readNumberBefore(line, " bytes spill stores", current->spillStoreBytes);
      readNumberBefore(line, " bytes spill loads", current->spillLoadBytes);
    }
  }
  return result;
}

}  // namespace

Assembled askPtxas(std::string_view ptx, std::string_view target, std::string_view kernel) {
  const std::optional<std::filesystem::path> ptxas = findProgram("ptxas");
  if (!ptxas) return {.failure = "ptxas, from the CUDA toolkit, is not on PATH"};
  const Cache cache;
  std::error_code ignored;
  const auto installed = std::filesystem::last_write_time(*ptxas, ignored).time_since_epoch();
  const std::string key =
      fmt::format("{} {} -v {} {}\n{}", ptxas->string(), installed.count(), target, kernel, ptx);
  if (const std::optional<std::string> log = cache.load(key)) return parsePtxasLog(*log);
  const TemporaryFolder folder;
  const std::filesystem::path input = folder.path() / "module.ptx";
  writeFile(input, withoutByteOrderMark(ptx));
  Command command{*ptxas, "-v", fmt::format("-arch={}", target),
                  input,  "-o", folder.path() / "module.cubin"};
  if (!kernel.empty()) command.push_back(fmt::format("--entry={}", kernel));
  const CapturedRun run = runCaptured(command);
  if (run.status.succeeded()) {
    cache.store(key, run.errors + run.output);
    return parsePtxasLog(run.errors + run.output);
  }
  const std::string errors = replaceAll(run.errors, fmt::format("ptxas {}, ", input.string()), "");
  for (const std::string_view line : split(errors, '\n')) {
    if (line.empty() || contains(line, "warning") || line.starts_with("ptxas info")) continue;
    return {.failure = fmt::format("ptxas failed: {}", line)};
  }
  return {.failure = "ptxas failed"};
}

}  // namespace lockstep::ptx
