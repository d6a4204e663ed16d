// What the sources of the device library share. They are compiled for the device alone, with no C
// library, and without contraction: every fused operation is written out.
#pragma once

#include "lockstep/device/config.h"

#define INLINE static __device__ inline __attribute__((always_inline))
#define EXPORT extern "C" __device__
