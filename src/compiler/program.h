// Puts host and device code together.
#pragma once

#include <string>
#include <vector>

#include "compiler/inputs.h"
#include "compiler/session.h"

namespace lockstep::compiler {

/// An object that holds the source's host code and its device code: as a module, or with -rdc=true
/// as bitcode that is compiled when the program is linked.
Input buildObject(Session& session, const Input& input);

/// An object with all the relocatable device code of the inputs, and the code that registers it.
std::string buildDeviceLink(Session& session, const std::vector<Input>& inputs);

std::string buildProgram(Session& session, const std::vector<Input>& inputs);

}  // namespace lockstep::compiler
