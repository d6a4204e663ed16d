// What gfx1100 code expects from the runtime that launches it, through the hidden kernel arguments
// of code object versions 5 and 6.
//
// printf     hidden_printf_buffer points to a PrintfBuffer, which clang's buffered records follow.
// assert     is a printf record with the format __LOCKSTEP_ASSERT_FORMAT, then s_trap 2.
// malloc     hidden_heap_v1 points to zeroed memory, aligned to 16 bytes, that starts with a
//            HeapHeader. Under a runtime that lays its heap out otherwise, malloc returns null.
// grid sync  In a cooperative launch hidden_multigrid_sync_arg points to a workspace with a zeroed
//            counter at kGridBarrierOffset. Otherwise it is null.
#pragma once

#include "config.h"

#define __LOCKSTEP_ASSERT_FORMAT \
  "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n"

namespace __lockstep {

struct PrintfBuffer {
  u32 usedBytes;
  u32 capacity;
};

constexpr u64 kHeapMagic = 0x706165686b636f6c;  // "lockheap"

struct HeapHeader {
  u64 magic;
  u64 size;  // In bytes, with this header.
};

constexpr int kGridBarrierOffset = 32;

// Byte offsets among the hidden arguments.
enum HiddenArgument {
  kHiddenBlockCount = 0,
  kHiddenGroupSize = 12,
  kHiddenPrintfBuffer = 72,
  kHiddenMultigridSync = 88,
  kHiddenHeap = 96,
};

template <class _T>
__LOCKSTEP_DEVICE _T hiddenArgument(HiddenArgument offset, int index = 0) {
  using Bytes = const char __attribute__((address_space(4)))*;
  using Values = const _T __attribute__((address_space(4)))*;
  return ((Values)((Bytes)__builtin_amdgcn_implicitarg_ptr() + offset))[index];
}

}  // namespace __lockstep
