// The host describes its pools as it goes, while commands that it has submitted earlier may still
// be waiting. Each command is to see the pools as they were when it was submitted.
#pragma once

#include <deque>

#include "tools/check/streams/streams.h"
#include "virtual_gpu/engine/device_observer.h"

namespace lockstep::check {

class Annotations {
 public:
  Annotations(Regions& regions, const Streams& streams) : regions_(regions), streams_(streams) {}

  void add(const engine::Annotation& annotation);
  void applyBefore(const Work& work);

 private:
  struct Entry {
    engine::Annotation annotation;
    HostStack caller;
    uint64_t latest = 0;  ///< Of the commands before it.
  };

  void applyUpTo(uint64_t serial, Backlog backlog);

  Regions& regions_;
  const Streams& streams_;
  std::deque<Entry> pending_;  ///< Used only within Streams::withBacklog().
};

}  // namespace lockstep::check
