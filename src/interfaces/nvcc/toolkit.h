// What build systems learn about a toolkit by asking its nvcc.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lockstep::nvcc {

std::filesystem::path toolkitFolder();

/// The lines that start the output of -v, in nvcc's form: where the toolkit is, what is built by
/// default, and how its objects are linked.
std::string describeToolkit(std::string_view target);

/// One on each line, as "compute_80" or "sm_80".
std::string listArchitectures(std::string_view prefix);

}  // namespace lockstep::nvcc
