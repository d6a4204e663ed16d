#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "support/debug_info.h"

namespace lockstep::compiler {

/// Adds a front end's types to the debugger's table, and gives their indices.
class DebugTypes {
 public:
  explicit DebugTypes(std::vector<DebugType>& types) : types_(types) {}

  uint32_t of(const llvm::DIType* type);
  /// For a variable that the front end does not describe.
  uint32_t of(llvm::Type* type, const llvm::DataLayout& layout);

 private:
  uint32_t add(DebugType type);
  DebugType describe(const llvm::DIType& type);
  DebugType describeArray(const llvm::DICompositeType& type);
  DebugType describeStructure(const llvm::DICompositeType& type);

  std::vector<DebugType>& types_;
  llvm::DenseMap<const llvm::DIType*, uint32_t> known_;
};

}  // namespace lockstep::compiler
