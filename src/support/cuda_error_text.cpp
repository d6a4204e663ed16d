#include "support/cuda_error_text.h"

#include <array>
#include <cctype>
#include <utility>

namespace lockstep {
namespace {

// Programs and their test suites match some of these, so they keep the customary wording.
constexpr auto kPhrases = std::to_array<std::pair<int, std::string_view>>({
    {0, "no error"},
    {1, "invalid argument"},
    {2, "out of memory"},
    {3, "initialization error"},
    {9, "invalid configuration argument"},
    {13, "invalid device symbol"},
    {100, "no CUDA-capable device is detected"},
    {101, "invalid device ordinal"},
    {200, "the image of the device code is invalid"},
    {201, "invalid device context"},
    {209, "no kernel image is available for execution on the device"},
    {218, "the PTX is invalid"},
    {400, "invalid resource handle"},
    {500, "named symbol not found"},
    {600, "device not ready"},
    {700, "an illegal memory access was encountered"},
    {701, "too many resources requested for launch"},
    {710, "device-side assert triggered"},
    {714, "a thread overflowed its stack"},
    {715, "an illegal instruction was encountered"},
    {718, "invalid program counter"},
    {719, "unspecified launch failure"},
    {720, "too many blocks in cooperative launch"},
    {801, "operation not supported"},
    {999, "unknown error"},
});

/// "stream capture unjoined", from CUDA_ERROR_STREAM_CAPTURE_UNJOINED or its camel-case twin.
std::string wordsOf(std::string_view name) {
  name.remove_prefix(
      std::string_view(name.starts_with("CUDA") ? "CUDA_ERROR_" : "cudaError").size());
  std::string words;
  bool afterLowerCase = false;
  for (const unsigned char character : name) {
    if (afterLowerCase && std::isupper(character) != 0) words += ' ';
    words += character == '_' ? ' ' : static_cast<char>(std::tolower(character));
    afterLowerCase = std::islower(character) != 0;
  }
  return words;
}

}  // namespace

std::string describeCudaError(int code, std::string_view name) {
  for (const auto& [known, phrase] : kPhrases) {
    if (known == code) return std::string(phrase);
  }
  return wordsOf(name);
}

}  // namespace lockstep
