#pragma once

#include <cstdint>

namespace lockstep::check {

/// Two accesses conflict unless they have the same role, and that is not Writer.
enum Role : uint8_t { kReader, kUpdater, kWriter, kRoleCount };

constexpr bool conflict(Role a, Role b) { return a != b || a == kWriter; }

}  // namespace lockstep::check
