// Finds the programs that the compiler runs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "support/cache.h"

namespace lockstep::compiler {

/// The LLVM that lockstep is built with, whose IR its front ends must write.
constexpr unsigned kLlvmVersion = 22;
constexpr unsigned kOldestLlc = 21;

/// Changes whenever the file is replaced; a part of cache keys.
std::string identityOf(const std::filesystem::path& file);

struct LlvmTool {
  const char* name;
  const char* package;  ///< Debian's.
  const char* purpose;
};

constexpr LlvmTool kClang{"clang", "clang-22", "compiles CUDA, HIP, C++ and C"};
constexpr LlvmTool kLld{"ld.lld", "lld-22", "links programs and code objects"};
constexpr LlvmTool kAssembler{"llvm-mc", "llvm-22", "assembles .s files"};
constexpr LlvmTool kBitcodeReader{"llvm-dis", "llvm-22", "reads .bc files"};

/// The tool of our own LLVM version. Fails with the way to get it.
std::filesystem::path requireTool(const LlvmTool& tool);

std::optional<std::filesystem::path> findGlslang();

struct Llc {
  std::filesystem::path path;
  unsigned version = 0;
  /// Why this llc cannot be used, and the cure; empty if it can.
  std::string defect;
};

/// The llc programs to try, in order: LOCKSTEP_LLC alone, or those of llc-22, llc-21 and llc that
/// are there.
std::vector<Llc> findLlcs(const Cache& cache);

/// The same, but fails if there is none.
std::vector<Llc> requireLlcs(const Cache& cache);

}  // namespace lockstep::compiler
