// NVTX needs no library, though Makefiles name one.
// RUN: lockstep run %s -lnvToolsExt
#include <nvtx3/nvToolsExt.h>
#include <sm_60_atomic_functions.h>

#include <nvtx3/nvtx3.hpp>

int main() {
  NVTX3_FUNC_RANGE();
  const nvtx3::scoped_range range{"all", nvtx3::rgb{1, 2, 3}, nvtx3::payload{1.5f}};
  nvtx3::mark("here");
  assert(nvtxRangePush("part") == NVTX_NO_PUSH_POP_TRACKING);
  nvtxRangePop();
}
