// Vulkan's compute shaders: GLSL through glslang, and SPIR-V through our plugin.
#pragma once

#include <string>
#include <vector>

#include "lockstep/compile.h"
#include "support/installation.h"

namespace lockstep::compiler {

class Session;
struct Input;

struct ShaderRequest {
  std::string name;
  std::string bytes;  ///< SPIR-V.
  /// If not empty, what the module's lines call the file `name`.
  std::string sourceAlias;
  ShaderOptions options;
  bool isAmd = false;
  unsigned waveSize = 32;
  bool forCheck = false;
  std::vector<std::string> checkedKernels = {};
  bool forDebugger = false;
};

struct TranslatedShader {
  std::string text;  ///< LLVM IR with the portable operations.
  ShaderInterface interface;
};

/// LLVM text. The session learns the shader's interface.
std::string translateShader(Session& session, const Input& input);

}  // namespace lockstep::compiler

LOCKSTEP_PLUGIN_ENTRY void lockstepTranslateSpirv(const lockstep::compiler::ShaderRequest& request,
                                                  lockstep::compiler::TranslatedShader& result);
