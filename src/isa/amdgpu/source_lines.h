#pragma once

#include <map>
#include <string>
#include <vector>

#include "isa/amdgpu/code_object.h"

namespace lockstep::amdgpu {

/// A code object's DWARF line tables. Damage to them costs the lines, and nothing else.
class SourceLines {
 public:
  explicit SourceLines(const CodeObject& object);

  /// An instruction's line, then each call that was inlined to bring it there. Empty if unknown.
  std::vector<SourceLocation> find(uint64_t address) const;

 private:
  class UnitReader;

  struct Place {
    uint32_t file = 0;
    uint32_t line = 0;  ///< 0 if unknown.
    uint32_t column = 0;
  };

  struct InlinedCall {
    Place place;
    uint32_t outer = 0;
  };

  std::vector<std::string> files_;
  std::vector<InlinedCall> calls_{1};  ///< The first stands for none.
  // Each entry holds from its address up to that of the next.
  std::map<uint64_t, Place> placeFrom_{{0, {}}};
  std::map<uint64_t, uint32_t> callFrom_{{0, 0}};
};

}  // namespace lockstep::amdgpu
