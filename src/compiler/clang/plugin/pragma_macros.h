#pragma once

namespace clang {
class Preprocessor;
}

namespace lockstep::compiler {

/// nvcc preprocesses twice, and so obeys a macro that expands to `#pragma unroll`. From here on,
/// such a macro becomes one that expands to `_Pragma("unroll")`.
void obeyPragmasInMacros(clang::Preprocessor& preprocessor);

}  // namespace lockstep::compiler
