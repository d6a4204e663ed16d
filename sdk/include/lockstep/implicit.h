// Included before every CUDA and HIP source, on the host and the device pass. It gives what nvcc
// gives without an #include.
#pragma once

#include "device/config.h"

// Device overloads come before the standard headers, whose using-declarations then take them into
// namespace std.
#include "device/libc.h"
#include "device/math.h"

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <cmath>
#include <cstdlib>
#include <initializer_list>
#include <limits>
#include <new>
#include <type_traits>
#include <utility>

#ifdef __CUDACC__
#include "../builtin_types.h"
#include "../cuda_runtime.h"
#endif

#include "../vector_functions.h"
#include "device/aligned_new.h"
#include "device/atomics.h"
#include "device/conversions.h"
#include "device/float_intrinsics.h"
#include "device/indices.h"
#include "device/integer.h"
#include "device/math_overloads.h"
#include "device/memory.h"
#include "device/min_max.h"
#include "device/surfaces.h"
#include "device/textures.h"
#include "device/warp.h"

// HIP for AMD lacks these, and ports define their own.
#ifdef __CUDACC__
#include "device/cccl.h"
#include "device/clusters.h"
#include "device/dynamic_programming.h"
#include "device/ordered_atomics.h"
#include "device/packed.h"
#endif

#if defined(__CLANG_RDC__) && !defined(__LOCKSTEP_DEVICE_PASS__)
// Only the device link defines this. Without that step, the program would have no kernels.
extern "C" __attribute__((visibility("hidden"))) void** __lockstep_device_link;
__attribute__((used, retain)) static const void* const __lockstep_needs_device_link =
    &__lockstep_device_link;
#endif

#if defined(__LOCKSTEP_HIP_SOURCE__)
#include "../hip/hip_runtime_api.h"
#elif defined(__LOCKSTEP_AMDGCN__)
#include "hip/launch.h"
#endif

// With this macro, libraries would take nvcc's features away, such as __grid_constant__. Without it
// they see nvcc with clang as its host compiler.
#ifdef __NVCC__
#undef __CUDA__
#endif
