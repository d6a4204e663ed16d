// From a graph to machine code, and from that to something that runs.
#pragma once

#include <memory>
#include <string>

#include "virtual_gpu/host/codegen.h"
#include "virtual_gpu/jit/jit.h"
#include "virtual_gpu/jit/pipeline.h"

namespace lockstep::jit {

/// Throws Declined if the request has been abandoned.
void checkStillWanted(const Request& request);

/// An ELF object file.
std::string compileToObject(const Request& request, std::span<const AnalysedFunction> functions,
                            const host::Processor& host);

std::unique_ptr<engine::RunnableKernel> loadObject(const ir::Program& program,
                                                   const std::string& object,
                                                   std::optional<Resumption> resumption);

/// Null unless the kernel was loaded with one.
const Resumption* resumptionOf(const engine::RunnableKernel* kernel);

/// Makes LLVM ready to generate and link host code.
void initialiseLlvm();

}  // namespace lockstep::jit
