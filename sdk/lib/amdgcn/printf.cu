// Room for one of clang's buffered printf records, or null once the buffer is full.
#include "../library.h"
#include "lockstep/device/amdgcn_abi.h"

namespace __lockstep {

using GlobalBytes = char __attribute__((address_space(1)))*;

EXPORT GlobalBytes __printf_alloc(u32 bytes) {
  u64 address = hiddenArgument<u64>(kHiddenPrintfBuffer);
  if (address == 0) return nullptr;
  auto* buffer = reinterpret_cast<PrintfBuffer*>(address);
  // A plain addition would leave the count beyond the last whole record. Lanes that lose the race
  // retry in order, so a wave's lines stay in the order of its lanes.
  for (u32 used = 0; bytes <= buffer->capacity - used;) {
    if (__scoped_atomic_compare_exchange_n(&buffer->usedBytes, &used, used + bytes, false,
                                           __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                           __MEMORY_SCOPE_DEVICE)) {
      return (GlobalBytes)(address + sizeof(PrintfBuffer) + used);
    }
  }
  return nullptr;
}

}  // namespace __lockstep
