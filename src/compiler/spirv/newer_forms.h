// Debian's SPIRV-Tools is older than what compilers write today. So a module's newer forms are
// first put into ones that it can read, and what those cannot say is kept aside.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace lockstep::compiler::spirv {

constexpr size_t kHeaderWords = 5;

/// Bits of the last operand of OpCooperativeMatrixMulAddKHR.
enum ProductFlags : uint32_t { kSignedA = 1, kSignedB = 2, kSignedC = 4, kSaturates = 16 };

struct NewerFacts {
  std::vector<std::string> extensions;
  bool forbidsContraction = false;
  /// For a load or a store of a cooperative matrix: the constant that its "column major" operand
  /// stands for.
  std::map<uint32_t, uint32_t> matrixLayouts;
  /// By the result of a product of cooperative matrices.
  std::map<uint32_t, uint32_t> productFlags;
};

/// Whatever is malformed is left for the validator to find.
std::vector<uint32_t> inOlderForms(std::span<const uint32_t> words, NewerFacts& facts);

/// The literal string that starts there.
std::string textIn(std::span<const uint32_t> words);

}  // namespace lockstep::compiler::spirv
