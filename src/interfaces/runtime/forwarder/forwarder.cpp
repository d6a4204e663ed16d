// The library that -lcuda stands for. Each function of the driver API passes its call on to the
// driver that the runtime has chosen, so that both APIs mean the same GPU, real or virtual.
#include <cstdint>

extern "C" void* __cudaLockstepDriverFunction(const char* name);

namespace {

// Values of CUresult, whose header declares these functions with their true parameters.
constexpr int kNeedsNewerDriver = 36;
constexpr int kNoDevice = 100;

// The calling convention lets a caller pass more than the callee takes, so one signature with as
// many integers and floats as any of these functions has will do for all.
using Word = uint64_t;
#define PARAMETERS                                                                                \
  Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, Word l, \
      Word m, Word n, double x, double y
using Function = int (*)(PARAMETERS);

Function find(const char* name) {
  return reinterpret_cast<Function>(__cudaLockstepDriverFunction(name));
}

}  // namespace

#define FORWARD(name)                                                                             \
  extern "C" [[gnu::visibility("default")]] int name(PARAMETERS) {                                \
    static const Function function = find(#name);                                                 \
    return function != nullptr         ? function(a, b, c, d, e, f, g, h, i, j, k, l, m, n, x, y) \
           : find("cuInit") != nullptr ? kNeedsNewerDriver                                        \
                                       : kNoDevice;                                               \
  }
#include "driver_exports.inc"
