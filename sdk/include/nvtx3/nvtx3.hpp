// NVTX's C++ interface, of which CCCL has a copy.
#pragma once

#include "nvToolsExt.h"
// It needs the C interface first.
#include <cuda/__nvtx/nvtx3.h>
