// The passes that llc_faults.inc names.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>

#include "compiler/llc_faults.h"
#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {

#define OPTION(...)
#define PASS(name, vendors, function) void function(llvm::Module& module);
#define MIDWAY PASS
#define STEP(...)
#include "compiler/llc_faults.inc"

/// The same value in AMD's vector registers, about which llc knows nothing.
inline llvm::Value* opaque(llvm::IRBuilder<>& builder, llvm::Value* value) {
  auto* type = llvm::FunctionType::get(value->getType(), {value->getType()}, false);
  return builder.CreateCall(llvm::InlineAsm::get(type, "", "=v,0", /*hasSideEffects=*/false),
                            value);
}

inline void steerAroundLlcFaults(llvm::Module& module) {
#define OPTION(...)
#define PASS(name, vendors, function) \
  if (steersAround(#name, Vendors::vendors, isAmd(module))) function(module);
#define MIDWAY(...)
#define STEP(...)
#include "compiler/llc_faults.inc"
}

/// For IR that llc has taken as far as its structuring of control flow.
inline void steerAroundFaultsMidway(llvm::Module& module) {
#define OPTION(...)
#define PASS(...)
#define MIDWAY(name, vendors, function) \
  if (steersAround(#name, Vendors::vendors, isAmd(module))) function(module);
#define STEP(...)
#include "compiler/llc_faults.inc"
}

}  // namespace lockstep::compiler
