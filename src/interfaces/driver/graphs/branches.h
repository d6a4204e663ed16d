// Runs the branches of a graph side by side, so that one may wait for another through memory.
#pragma once

#include <vector>

#include "interfaces/driver/streams/streams.h"

namespace lockstep::driver {

struct Task {
  Step step;
  std::vector<size_t> after;  ///< Earlier tasks.
};

/// Steps for one stream that do all the tasks: those of a chain, or a single one that forks.
std::vector<Step> stepsFor(std::vector<Task> tasks);

/// Steps that do the tasks one after another.
std::vector<Step> stepsInTurn(std::vector<Task> tasks);

}  // namespace lockstep::driver
