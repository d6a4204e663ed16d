// The operations that differ between the vendors. Both headers define the same names.
#pragma once

#include "config.h"

#ifdef __LOCKSTEP_AMDGCN__
#include "amdgcn.h"
#else
#include "nvptx.h"
#endif
