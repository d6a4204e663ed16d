// The device library's maths functions, as __lockstep_<C name>.
#pragma once

#include "config.h"
#include "math_table.h"

#define __LOCKSTEP_DECLARE(R, name, parameters, arguments) \
  extern "C" __device__ R __lockstep_##name parameters noexcept;
__LOCKSTEP_BOTH_PRECISIONS(__LOCKSTEP_REPLACEABLE_MATH, __LOCKSTEP_DECLARE)
__LOCKSTEP_BOTH_PRECISIONS(__LOCKSTEP_LIBRARY_MATH, __LOCKSTEP_DECLARE)
#undef __LOCKSTEP_DECLARE
