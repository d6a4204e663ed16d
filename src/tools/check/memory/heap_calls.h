// malloc and free in kernels.
#pragma once

#include "tools/check/memory/bounds.h"
#include "tools/check/races/history.h"

namespace lockstep::check {

class HeapCalls {
 public:
  HeapCalls(const Scene& scene, Bounds& bounds, History& history)
      : scene_(scene), bounds_(bounds), history_(history) {}

  void allocated(uint32_t origin, unsigned thread, uint64_t address, uint64_t size);
  void freeing(uint32_t origin, unsigned thread, uint64_t address);

 private:
  const Scene& scene_;
  Bounds& bounds_;
  History& history_;
};

}  // namespace lockstep::check
