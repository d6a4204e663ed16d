// Precompiled headers. Parsing headers is most of what a small source costs.
#pragma once

#include "compiler/clang/clang_command.h"

namespace lockstep::compiler {

/// What comes before a CUDA or HIP source, as the options that bring it in.
struct Prelude {
  Command options;
  Dependencies dependencies;
  /// If so they must not be defined again, since a header may have changed one.
  bool holdsProjectMacros = false;
};

/// The implicit header and the library headers that the source opens with: precompiled, if there is
/// a cache to keep them in.
Prelude preludeFor(Session& session, const Input& input, Side side);

}  // namespace lockstep::compiler
