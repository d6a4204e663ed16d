// Copies and fills, as commands for the scheduler. Large ones are shared among the workers.
#pragma once

#include <memory>
#include <vector>

#include "virtual_gpu/device/context.h"

namespace lockstep::device {

struct Extent {
  uint64_t rowBytes = 0;
  uint64_t rows = 1;
  uint64_t slices = 1;

  bool empty() const { return rowBytes == 0 || rows == 0 || slices == 0; }
};

/// Where the rows of an extent lie.
struct Strided {
  uint64_t address = 0;
  uint64_t rowPitch = 0;
  uint64_t slicePitch = 0;
};

struct Copy {
  Strided to;
  Strided from;
  Extent extent;
};

struct Fill {
  Strided to;
  Extent extent;
  uint32_t value = 0;
  unsigned elementBytes = 1;  ///< 1, 2 or 4.
};

/// The bytes from the start of the first row to the end of the last, or nothing if that overflows.
std::optional<uint64_t> spanOf(const Strided& place, const Extent& extent);

std::unique_ptr<Command> makeCopy(Context& context, const Copy& copy);

/// Reads the source now, so that the caller may change it before the command has run.
std::unique_ptr<Command> makeStagedCopy(Context& context, const Copy& copy);

std::unique_ptr<Command> makeFill(Context& context, const Fill& fill);

}  // namespace lockstep::device
