#pragma once

#include <nvrtc.h>

/// Compiles the program as HIP, with hipRTC's options, for `target` unless they name another. What
/// nvrtcGetPTX then gives may be a code object.
extern "C" __LOCKSTEP_API nvrtcResult nvrtcLockstepCompileHip(nvrtcProgram program, int optionCount,
                                                              const char* const* options,
                                                              const char* target);
