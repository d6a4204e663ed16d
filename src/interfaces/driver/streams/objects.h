#pragma once

#include "interfaces/driver/driver.h"

namespace lockstep::driver {

struct Event;
struct Stream;

/// What the handles of streams and events stand for.
struct StreamObjects {
  HandleTable<CUstream, Stream> streams;
  HandleTable<CUevent, Event> events;
  std::mutex attributesMutex;
};

inline StreamObjects& streamObjects() { return objectsOf<StreamObjects>(); }

}  // namespace lockstep::driver
