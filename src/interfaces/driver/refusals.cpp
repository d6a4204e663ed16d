#include "interfaces/driver/refusals.h"

#include "interfaces/driver/tools.h"

namespace lockstep::driver {

void tellRefusal(RefusalKind kind, const ApiError& error) {
  engine::DeviceObserver* tool = currentTool();
  if (tool == nullptr || error.isTold || isKernelFault(error.code) ||
      error.code == CUDA_ERROR_DEINITIALIZED)
    return;
  const char* phrase = "unknown error";
  if (const char* known = nullptr;
      cuGetErrorString(static_cast<CUresult>(error.code), &known) == CUDA_SUCCESS)
    phrase = known;
  tool->refused({kind, error.why.empty() ? phrase : error.why});
}

extern "C" __attribute__((visibility("default"))) void cuLockstepRefused(RefusalKind kind,
                                                                         int error,
                                                                         const char* why) {
  guarded([&] { tellRefusal(kind, {error, why}); });
}

extern "C" __attribute__((visibility("default"))) void cuLockstepErrorRead() {
  if (engine::DeviceObserver* tool = currentTool()) tool->errorRead();
}

}  // namespace lockstep::driver
