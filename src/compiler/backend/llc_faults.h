// Which of the ways around llc's faults, in llc_faults.inc, a build takes.
#pragma once

#include <string>
#include <string_view>

#include "support/process.h"

namespace lockstep::compiler {

enum class Vendors { Nvidia, Amd, Both };

/// The suffix of a variable's stand-in, for initial values that come before the variable.
constexpr std::string_view kAheadSuffix = "__lockstep_ahead";

/// The fault that is left in place, to see whether llc still has it. Usually empty.
inline std::string keptLlcFault() { return environmentVariable("LOCKSTEP_KEEP_LLC_FAULT"); }

inline bool steersAround(std::string_view fault, Vendors vendors, bool isAmd) {
  return (vendors == Vendors::Both || isAmd == (vendors == Vendors::Amd)) &&
         fault != keptLlcFault();
}

/// For the table's steps.
namespace fault {
#define STEP(name, vendors) \
  inline bool name(bool isAmd) { return steersAround(#name, Vendors::vendors, isAmd); }
#include "compiler/backend/llc_faults.inc"
}  // namespace fault

}  // namespace lockstep::compiler
