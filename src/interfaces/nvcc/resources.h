#pragma once

#include <string>

namespace lockstep::nvcc {

/// For -res-usage: a line for each kernel of a module.
std::string describeResources(const std::string& module);

}  // namespace lockstep::nvcc
