// Edits that turn nvcc's dialect into clang's. Each keeps the source's lines where they are.
#pragma once

#include <string>
#include <string_view>

namespace lockstep::compiler {

/// Doubles each % that starts a register's name, as in %laneid, in asm statements with operands.
std::string escapeRegisterNames(const std::string& source);

/// Rewrites the __shared__ declaration at `offset` so that, as under nvcc, no constructor or
/// destructor runs. Anything else, such as a declaration with an initialiser, stays as it is.
std::string leaveUnconstructed(const std::string& source, size_t offset);

/// Makes the `extern __shared__` variable at `offset`, which is no array, the first element of one.
std::string placeInDynamicShared(const std::string& source, size_t offset);

/// Puts the commas into `"r"(a) "r"(b)` in asm statements.
std::string separateOperands(const std::string& source);

/// Closes the gaps in `kernel << <1, 1>> >()`, which some formatters leave.
std::string joinChevrons(const std::string& source);

/// Makes the __host__ __device__ function around `offset` inline. clang then minds its use of one
/// side's functions only if the other side calls it, as nvcc does.
std::string inlineEnclosingFunction(const std::string& source, size_t offset);

/// Puts `template` into the first call like `T::f<N>()` or `t.f<N>()` from `offset` on.
std::string markMemberTemplate(const std::string& source, size_t offset);

/// These put `template` or `typename` before the name at `offset`, unless that is a macro's.
std::string markDependentTemplate(const std::string& source, size_t offset);
std::string markDependentType(const std::string& source, size_t offset);

/// Puts `attributes` into the declaration of the function whose name is at `offset`.
std::string addAttributes(const std::string& source, size_t offset, std::string_view attributes);

}  // namespace lockstep::compiler
