// Asynchronous copies from global to shared memory. Without cp.async they finish at once.
#pragma once

#include "lockstep/implicit.h"

// The size is 4, 8 or 16 bytes, of which the last `zeros` are cleared instead of copied.
__LOCKSTEP_DEVICE void __pipeline_memcpy_async(void* to, const void* from, size_t size,
                                               size_t zeros = 0) {
#if __LOCKSTEP_SM_AT_LEAST(80)
  auto* shared = (void __attribute__((address_space(3)))*)to;
  auto* global = (const void __attribute__((address_space(1)))*)from;
  if (size == 4) __nvvm_cp_async_ca_shared_global_4(shared, global, int(size - zeros));
  if (size == 8) __nvvm_cp_async_ca_shared_global_8(shared, global, int(size - zeros));
  if (size == 16) __nvvm_cp_async_cg_shared_global_16(shared, global, int(size - zeros));
#else
  memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), size - zeros);
  memset(static_cast<char*>(to) + size - zeros, 0, zeros);
#endif
}

__LOCKSTEP_DEVICE void __pipeline_commit() {
#if __LOCKSTEP_SM_AT_LEAST(80)
  __nvvm_cp_async_commit_group();
#endif
}

// The instruction takes a constant. Leaving fewer batches pending than allowed is always safe.
__LOCKSTEP_DEVICE void __pipeline_wait_prior(size_t pending) {
#if __LOCKSTEP_SM_AT_LEAST(80)
  if (pending == 0) __nvvm_cp_async_wait_group(0);
  if (pending == 1) __nvvm_cp_async_wait_group(1);
  if (pending == 2) __nvvm_cp_async_wait_group(2);
  if (pending >= 3) __nvvm_cp_async_wait_group(3);
#endif
}
