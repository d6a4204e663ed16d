// The driver's log. It stays empty, since the virtual GPU explains its errors on standard error.
#include "interfaces/driver/api_error.h"

namespace lockstep::driver {

extern "C" {

__LOCKSTEP_API CUresult cuLogsRegisterCallback(void* callback, void* /*data*/, void** handle) {
  return guarded([&] {
    require(callback != nullptr);
    storeIfWanted(handle, callback);
  });
}

__LOCKSTEP_API CUresult cuLogsUnregisterCallback(void* handle) {
  return guarded([&] { require(handle != nullptr); });
}

}  // extern "C"
}  // namespace lockstep::driver
