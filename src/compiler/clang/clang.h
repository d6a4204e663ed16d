// The front end for CUDA, HIP, C++ and C.
#pragma once

#include <string>

#include "compiler/inputs.h"
#include "compiler/session.h"

namespace lockstep::compiler {

/// The device code of a CUDA or HIP source, as bitcode that has not been optimised.
std::string compileDeviceCode(Session& session, const Input& input);

/// The host code of a source, as an object. For CUDA and HIP it has a placeholder where the device
/// code goes, so the two can be compiled side by side.
std::string compileHostCode(Session& session, const Input& input);

/// The same in two steps, for host code that has to be rewritten in between.
std::string compileHostCodeToBitcode(Session& session, const Input& input);
std::string compileHostIr(Session& session, const std::string& bitcode);

/// The source with its macros and headers expanded; for CUDA and HIP, on the device pass.
std::string preprocess(Session& session, const Input& input);

/// Whether the source includes HIP's header, however indirectly.
bool reachesHipRuntime(Session& session, const Input& input);

}  // namespace lockstep::compiler
