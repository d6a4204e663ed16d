// Profiles one launch of a few instructions. In their text, " | " stands for a line break.
#pragma once

#include <gmock/gmock.h>

#include "harness/gpu.h"
#include "lockstep/profile.h"

namespace lockstep::profile {

struct Setting {
  Dim3 block{32};
  Dim3 grid;
  unsigned lanes = 32;
  std::string target = "sm_80";
  std::vector<uint32_t> words;  ///< The start of the first buffer.
  std::string before;           ///< Functions and variables.
  size_t bufferBytes = 1 << 16;
};

/// The body finds two buffers in %a and %b, its thread in %t and its block in %c. It has the
/// registers %r0-9, %d0-9 (64 bits), %h0-9 (16 bits) and %p0-3; `shared` and `local` are arrays.
ProfiledKernel profilePtx(std::string_view body, const Setting& setting = {});

/// The body finds two buffers in s[4:5] and s[6:7], its thread in v0 and its block in s2.
ProfiledKernel profileRdna3(std::string_view body, const Setting& setting = {});

/// The first instruction whose text holds `part`.
const ProfiledInstruction& at(const ProfiledKernel& kernel, std::string_view part);

inline std::array<uint64_t, 3> valuesOf(const GlobalCounts& counts) {
  return {counts.requests, counts.sectors, counts.bytes};
}

inline std::array<uint64_t, 3> valuesOf(const SharedCounts& counts) {
  return {counts.requests, counts.passes, counts.bankConflicts};
}

inline std::array<uint64_t, 2> valuesOf(const CacheCounts& counts) {
  return {counts.accesses, counts.hits};
}

}  // namespace lockstep::profile
