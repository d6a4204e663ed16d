#include "compiler/clang/leading_includes.h"

#include <algorithm>
#include <array>

#include "support/text.h"

namespace lockstep::compiler {
namespace {

constexpr auto kLibraryFolders = std::to_array<std::string_view>(
    {"cooperative_groups/", "cub/", "cuda/", "hip/", "sys/", "thrust/"});

constexpr std::string_view kLibraryHeaders =
    " algorithm array assert.h atomic bitset cassert cfloat chrono climits cmath complex"
    " condition_variable cooperative_groups.h cstddef cstdint cstdio cstdlib cstring ctime cuda.h"
    " cuda_bf16.h cuda_fp16.h cuda_runtime.h cuda_runtime_api.h deque device_launch_parameters.h"
    " filesystem float.h fstream functional future initializer_list iomanip iostream iterator"
    " limits limits.h list map math.h memory mma.h mutex new numeric optional queue random regex"
    " set span sstream stddef.h stdexcept stdint.h stdio.h stdlib.h string string.h string_view"
    " thread time.h tuple type_traits unistd.h unordered_map unordered_set utility variant vector ";

bool isLibraryHeader(std::string_view name) {
  return contains(kLibraryHeaders, " " + std::string(name) + " ") ||
         std::ranges::any_of(kLibraryFolders,
                             [&](auto folder) { return name.starts_with(folder); });
}

/// Skips white space and comments.
std::string_view skipBlanks(std::string_view text) {
  for (;;) {
    text = trim(text);
    const std::string_view closer = text.starts_with("//")   ? "\n"
                                    : text.starts_with("/*") ? "*/"
                                                             : "";
    const size_t end = text.find(closer, 2);
    // A backslash may carry a comment on to the next line; stopping there is always safe.
    if (closer.empty() || end == std::string_view::npos ||
        trim(text.substr(0, end)).ends_with('\\')) {
      return text;
    }
    text.remove_prefix(end + closer.size());
  }
}

bool consume(std::string_view& text, std::string_view token) {
  text = skipBlanks(text);
  if (!text.starts_with(token)) return false;
  text.remove_prefix(token.size());
  return true;
}

}  // namespace

std::vector<std::string> leadingLibraryHeaders(std::string_view source) {
  std::vector<std::string> headers;
  source = withoutByteOrderMark(source);
  while (consume(source, "#") && consume(source, "include") && consume(source, "<")) {
    const std::string_view name = source.substr(0, source.find('>'));
    if (name == source || !isLibraryHeader(name)) break;
    headers.emplace_back(name);
    source.remove_prefix(name.size() + 1);
  }
  return headers;
}

}  // namespace lockstep::compiler
