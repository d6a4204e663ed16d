// What `check` finds.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

enum class FindingKind : uint8_t {
  OutOfBounds,
  Misaligned,
  UseAfterFree,
  Uninitialized,
  Race,
  BarrierDivergence,
  Deadlock,
  Waitcnt,
  Leak,
  InvalidOperation,
  InvalidLaunch,
  InvalidCopy,
  OrderDependent,
};

constexpr std::array<std::string_view, 13> kFindingKinds{
    "out-of-bounds",      "misaligned",   "use-after-free", "uninitialized", "race",
    "barrier-divergence", "deadlock",     "waitcnt",        "leak",          "invalid-operation",
    "invalid-launch",     "invalid-copy", "order-dependent"};

/// As reports spell it.
constexpr std::string_view nameOf(FindingKind kind) {
  return kFindingKinds[static_cast<size_t>(kind)];
}

struct FindingPlace {
  std::string file;
  unsigned line = 0;  ///< From 1; 0 if unknown.
  unsigned column = 0;
  std::string instruction;  ///< The machine instruction, for a place in a kernel.
  std::string role;         ///< What happens here, as in "allocated here".
  std::optional<std::array<uint32_t, 3>> block;
  std::optional<std::array<uint32_t, 3>> thread;
};

/// All occurrences of one kind of bug at one place. The details are those of the first.
struct Finding {
  FindingKind kind = FindingKind::OutOfBounds;
  std::string message;
  std::string kernel;                   ///< Empty for an API call.
  std::vector<FindingPlace> locations;  ///< The first is where it happened.
  uint64_t count = 1;
  uint64_t seed = 0;  ///< Of the schedule that shows it; 0 for the usual one.
};

struct CheckReport {
  std::vector<Finding> findings;
  std::vector<std::string> notes;  ///< What could not be checked.
  uint64_t suppressed = 0;         ///< The findings that suppressions have hidden.
};

}  // namespace lockstep
