// A tool is told of the launches, copies and fills that fail, and of the errors that are read.
#pragma once

#include "interfaces/driver/api_error.h"
#include "support/refusal.h"

namespace lockstep::driver {

void tellRefusal(RefusalKind kind, const ApiError& error);

template <class Body>
CUresult guardedWork(RefusalKind kind, Body body) noexcept {
  return guarded([&] {
    try {
      return body();
    } catch (const ApiError& error) {
      tellRefusal(kind, error);
      throw;
    }
  });
}

}  // namespace lockstep::driver
