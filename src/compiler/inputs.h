#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "lockstep/compile.h"
#include "target/target.h"

namespace lockstep::compiler {

enum class Language {
  Cuda,
  Hip,
  Cxx,
  C,
  LinkerInput,
  Rust,
  Mlir,
  Glsl,
  Spirv,
  LlvmText,
  LlvmBitcode,
  Ptx,
  AmdAssembly,
  CodeObject,
};

struct Input {
  std::string name;
  Language language;
  std::string contents;
  /// Whether a tool can read `contents` from the file `name`; if not, it needs them piped in.
  bool onDisk;

  /// CUDA or HIP: host and device code in one file.
  bool isSingleSource() const { return language == Language::Cuda || language == Language::Hip; }
  bool isShader() const { return language == Language::Glsl || language == Language::Spirv; }
  bool isHostOnly() const;
  /// Device code that is past llc.
  bool isGpuCode() const;

  /// What a tool's command line calls this input.
  std::string argument() const;
  /// The name without folders and extension.
  std::string stem() const;
};

/// Reads a source and tells its language.
Input readInput(const Source& source);

/// What an input says about the GPU that it is for.
struct TargetHint {
  std::optional<Vendor> vendor;
  std::string name;       ///< May be empty, or name a GPU that is not one of our targets.
  unsigned waveSize = 0;  ///< 0 if the input does not say.
};

TargetHint targetHintOf(const Input& input);

}  // namespace lockstep::compiler
