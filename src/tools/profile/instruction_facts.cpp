#include "tools/profile/instruction_facts.h"

#include <algorithm>

#include "support/text.h"

namespace lockstep::profile {

uint64_t exponentOfType(std::string_view type) {
  if (type.ends_with("x2")) type.remove_suffix(2);
  if (type == "f16") return kHalfExponent;
  if (type == "bf16") return kBfloatExponent;
  if (type == "f32") return kSingleExponent;
  return type == "f64" ? kDoubleExponent : 0;
}

uint64_t Counters::* precisionOf(uint64_t exponent) {
  if (exponent == kDoubleExponent) return &Counters::doubleFlops;
  return exponent == kSingleExponent ? &Counters::singleFlops : &Counters::halfFlops;
}

bool isOneOf(std::string_view word, std::string_view choices) {
  return std::ranges::count(split(choices, ' '), word) != 0;
}

}  // namespace lockstep::profile
