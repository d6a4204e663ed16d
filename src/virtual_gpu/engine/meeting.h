#pragma once

#include <cstdint>
#include <span>

namespace lockstep::engine {

/// Lanes of one wave that wait together at an ir::Opcode::Meet.
struct Attendee {
  uint64_t kind = 0;
  uint64_t lanes = 0;
  const uint64_t* members = nullptr;  ///< One mask per lane of the wave.
};

/// The attendees that can go on together with `waiting[first]`, itself included, as a mask of
/// indices; 0 if it must wait. An attendee is content when each live member that one of its lanes
/// names is among its own lanes, or waits in another of the same kind and names the same members.
uint64_t findMeeting(std::span<const Attendee> waiting, size_t first, uint64_t liveLanes);

}  // namespace lockstep::engine
