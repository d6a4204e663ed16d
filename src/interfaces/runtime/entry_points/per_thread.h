#pragma once

#include "interfaces/runtime/runtime.h"
#include "support/scoped_entry_point.h"

/// Defines the variant of an entry point in which stream 0 is the calling thread's own stream.
#define PER_THREAD(function, suffix) \
  LOCKSTEP_SCOPED_ENTRY_POINT(lockstep::runtime::PerThreadDefaultStream, function, function##suffix)
