#pragma once

#include <functional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ir/program.h"

namespace lockstep::check {

/// The operations from whose results some values are made.
struct Slice {
  std::unordered_set<const ir::Operation*> operations;
  /// The trail leads on through the stack or a call, where it cannot be followed.
  bool escapes = false;

  bool contains(const ir::Operation& operation) const { return operations.contains(&operation); }
};

/// Follows values of one function back through operations and variables.
class Slicer {
 public:
  /// Whether to go on to this operand of an operation in the slice.
  using Follow = std::function<bool(const ir::Operation&, size_t operand)>;

  explicit Slicer(const ir::Function& function);

  Slice slice(std::vector<ir::Value> roots, const Follow& follow) const;

 private:
  struct Definition {
    const ir::Operation* operation = nullptr;
    ir::BlockId block = 0;
    const ir::Operation* earlierSet = nullptr;  ///< For a Get: its variable's, in the same block.
  };

  /// Adds the Sets whose value `variable` may hold at the start of `block`.
  void findSets(ir::BlockId block, uint64_t variable, std::unordered_set<uint64_t>& visited,
                std::vector<const ir::Operation*>& sets) const;

  const ir::Function& function_;
  std::vector<Definition> definitions_;  ///< By value.
  std::vector<std::vector<ir::BlockId>> predecessors_;
  std::unordered_map<uint64_t, const ir::Operation*> lastSets_;  ///< By block and variable.
};

}  // namespace lockstep::check
