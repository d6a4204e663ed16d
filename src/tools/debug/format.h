// Values as text, in gdb's manner.
#pragma once

#include "tools/debug/values.h"

namespace lockstep::debug {

/// `letter` is one of gdb's x, t, d, u and f, or 0 for what suits the type. Long arrays are cut
/// short after about `most` numbers, and memory that cannot be read says so in its place.
std::string format(const Scene& scene, const Value& value, char letter = 0, size_t most = 200);

/// With its memory, unless that is global.
std::string formatAddress(uint64_t address);

struct Part {
  std::string name;
  std::string suffix;  ///< After an expression for the whole, it gives this part.
  Value value;
};

/// How many elements an array has, or 0 for anything else.
uint64_t elementsOf(const Scene& scene, const Value& value);
bool hasParts(const Scene& scene, const Value& value);
/// A structure's members, what a pointer points to, or some of an array's elements.
std::vector<Part> partsOf(const Scene& scene, const Value& value, uint64_t first, uint64_t count);

}  // namespace lockstep::debug
