// The front end for CUDA, HIP, C++ and C, and the linking of programs.
#pragma once

#include <string>
#include <vector>

#include "compiler/inputs.h"
#include "compiler/session.h"

namespace lockstep::compiler {

/// The device code of a CUDA or HIP source, as bitcode that has not been optimised.
std::string compileDeviceCode(Session& session, const Input& input);

/// The host code of a source, as an object. For CUDA and HIP it has a placeholder where
/// embedImage() puts the device code, so the two can be compiled side by side.
std::string compileHostCode(Session& session, const Input& input);

/// The section of a host object that holds its device code.
std::string_view imageSection(const Session& session);

/// Links objects and libraries, which need not be on disk, with our CUDA runtime.
std::string linkProgram(Session& session, const std::vector<Input>& inputs);

}  // namespace lockstep::compiler
