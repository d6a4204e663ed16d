// What `inspect` reports.
#pragma once

#include <string>

#include "lockstep/inspect.h"

namespace lockstep::report {

/// Fits one screen: a paragraph for each kernel, or a table if there are many.
std::string toText(const Inspection& inspection);

/// Each kernel's paragraph, and its annotated code.
std::string toListing(const Inspection& inspection, bool withDependencies);

std::string toJson(const Inspection& inspection);

/// For the three above.
inline bool isRdna3(const Inspection& inspection) { return inspection.target.starts_with("gfx"); }
std::string describeKernel(const Inspection& inspection, const InspectedKernel& kernel);

}  // namespace lockstep::report
