// The passes that llc_faults.inc names.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>

#include "compiler/backend/llc_faults.h"
#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {

#define PASS(name, vendors, function) void function(llvm::Module& module);
#define MIDWAY PASS
#define AROUND(name, vendors, before, after) PASS(name, vendors, before) PASS(name, vendors, after)
#include "compiler/backend/llc_faults.inc"

/// For null_choices, each time before address spaces are inferred.
void settleChoicesAmongNulls(llvm::Function& function);

/// The same value in AMD's vector registers, about which llc knows nothing.
inline llvm::Value* opaque(llvm::IRBuilder<>& builder, llvm::Value* value) {
  auto* type = llvm::FunctionType::get(value->getType(), {value->getType()}, false);
  return builder.CreateCall(llvm::InlineAsm::get(type, "", "=v,0", /*hasSideEffects=*/false),
                            value);
}

inline void steerAroundOptimiserFaults(llvm::Module& module) {
#define AROUND(name, vendors, before, after) \
  if (steersAround(#name, Vendors::vendors, isAmd(module))) before(module);
#include "compiler/backend/llc_faults.inc"
}

/// For the optimised IR.
inline void steerAroundLlcFaults(llvm::Module& module) {
#define AROUND(name, vendors, before, after) PASS(name, vendors, after)
#define PASS(name, vendors, function) \
  if (steersAround(#name, Vendors::vendors, isAmd(module))) function(module);
#include "compiler/backend/llc_faults.inc"
}

/// For IR that llc has taken as far as its structuring of control flow.
inline void steerAroundFaultsMidway(llvm::Module& module) {
#define MIDWAY(name, vendors, function) \
  if (steersAround(#name, Vendors::vendors, isAmd(module))) function(module);
#include "compiler/backend/llc_faults.inc"
}

}  // namespace lockstep::compiler
