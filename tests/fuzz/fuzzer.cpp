// libFuzzer's entry point. LOCKSTEP_FUZZ names the target.
#include <cstdint>

#include "fuzz/targets.h"
#include "support/process.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto target =
      lockstep::fuzz::findTarget(lockstep::environmentVariable("LOCKSTEP_FUZZ"));
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
