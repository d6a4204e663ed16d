#pragma once

#include <string>
#include <vector>

#include "ir/program.h"

namespace lockstep::profile {

struct ListedInstruction {
  uint64_t position = 0;
  std::string text;
  SourceLocation source;
  ir::Facts facts;
};

/// A program's machine instructions, by position.
class Listing {
 public:
  static constexpr uint32_t kNone = ~uint32_t{0};

  explicit Listing(const ir::Program& program);

  const std::vector<ListedInstruction>& instructions() const { return instructions_; }
  const ListedInstruction& operator[](uint32_t index) const { return instructions_[index]; }

  uint32_t indexAt(uint64_t position) const;

  /// kNone for what a lifter adds between instructions.
  uint32_t indexOf(const ir::Operation& operation) const { return byOrigin_[operation.origin]; }

 private:
  std::vector<ListedInstruction> instructions_;
  std::vector<uint32_t> byOrigin_;
};

}  // namespace lockstep::profile
