// From a graph to machine code, and from that to something that runs.
#pragma once

#include <memory>
#include <string>

#include "jit/analysis/analysis.h"
#include "jit/codegen/host.h"
#include "jit/jit.h"

namespace lockstep::jit {

/// Throws Declined if the request has been abandoned.
void checkStillWanted(const Request& request);

/// An ELF object file.
std::string compileToObject(const Request& request, const Graph& graph, const Analysis& analysis,
                            const Host& host);

std::unique_ptr<engine::Kernel> loadObject(const ir::Program& program, const std::string& object);

/// Makes LLVM ready to generate and link host code.
void initialiseLlvm();

}  // namespace lockstep::jit
