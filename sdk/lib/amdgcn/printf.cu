// Room for one of clang's buffered printf records, or null once the buffer is full.
#include "../library.h"
#include "lockstep/device/amdgcn_abi.h"

namespace __lockstep {

using GlobalBytes = char __attribute__((address_space(1)))*;

EXPORT GlobalBytes __printf_alloc(u32 bytes) {
  u64 address = hiddenArgument<u64>(kHiddenPrintfBuffer);
  if (address == 0) return nullptr;
  auto* buffer = reinterpret_cast<PrintfBuffer*>(address);
  // A record that does not fit leaves zeros, at which the reader stops. The first test keeps the
  // count from wrapping round.
  u32 seen = __scoped_atomic_load_n(&buffer->usedBytes, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  if (seen > buffer->capacity) return nullptr;
  u32 used =
      __scoped_atomic_fetch_add(&buffer->usedBytes, bytes, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  if (u64{used} + bytes > buffer->capacity) return nullptr;
  return (GlobalBytes)(address + sizeof(PrintfBuffer) + used);
}

}  // namespace __lockstep
