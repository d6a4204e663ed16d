#pragma once

#include <unordered_map>

#include "ir/module.h"
#include "isa/ptx/syntax.h"

namespace lockstep::ptx {

/// The .global and .const variables, a segment each so that an overrun of one is caught.
struct Segments {
  std::vector<ir::Segment> all;
  std::vector<ir::Symbol> symbols;
  std::unordered_map<uint32_t, uint32_t> byVariable;
};

/// Takes the initial contents out of the variables.
Segments buildSegments(Syntax& syntax);

}  // namespace lockstep::ptx
