#pragma once

#include <memory>
#include <vector>

#include "rdna3/code_object.h"

namespace lockstep::rdna3 {

/// A code object's DWARF line tables. One thread uses it at a time.
class SourceLines {
 public:
  /// `object` outlives this.
  explicit SourceLines(const CodeObject& object);
  ~SourceLines();

  /// An instruction's line, then each call that was inlined to bring it there. Empty if unknown.
  std::vector<SourceLocation> find(uint64_t address);

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;  ///< Null without debug information.
};

}  // namespace lockstep::rdna3
