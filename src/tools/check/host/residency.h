// The host's writes to managed and pinned memory cannot be followed one by one. But a page of fresh
// memory that has never been touched is not resident, and so is known to be uninitialised.
#pragma once

#include "tools/check/uninitialized/definedness.h"

namespace lockstep::check {

/// For `contents` of the memory at `address`. If the system does not tell, all is defined.
void defineTouchedPages(uint64_t address, uint64_t bytes, Definedness& contents);

}  // namespace lockstep::check
