#include "virtual_gpu/engine/meeting.h"

#include <bit>

#include "support/bits.h"

namespace lockstep::engine {
namespace {

/// The lanes of `attendee` that name exactly `members`.
uint64_t lanesNaming(const Attendee& attendee, uint64_t members) {
  uint64_t lanes = 0;
  forEachBit(attendee.lanes, [&](unsigned lane) {
    if (attendee.members[lane] == members) lanes |= uint64_t{1} << lane;
  });
  return lanes;
}

}  // namespace

uint64_t findMeeting(std::span<const Attendee> waiting, size_t first, uint64_t liveLanes) {
  uint64_t meeting = uint64_t{1} << first;
  for (uint64_t asked = 0; asked != meeting;) {
    const unsigned next = std::countr_zero(meeting & ~asked);
    asked |= uint64_t{1} << next;
    const Attendee& attendee = waiting[next];
    for (uint64_t lanes = attendee.lanes; lanes != 0;) {
      const uint64_t members = attendee.members[std::countr_zero(lanes)];
      lanes &= ~lanesNaming(attendee, members);
      uint64_t missing = members & liveLanes & ~attendee.lanes;
      for (size_t other = 0; other < waiting.size() && missing != 0; ++other) {
        if (waiting[other].kind != attendee.kind) continue;
        const uint64_t found = missing & lanesNaming(waiting[other], members);
        if (found != 0) meeting |= uint64_t{1} << other;
        missing &= ~found;
      }
      if (missing != 0) return 0;
    }
  }
  return meeting;
}

}  // namespace lockstep::engine
