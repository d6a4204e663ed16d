// The part of the C library that device code can call.
#pragma once

#include "target.h"

extern "C" {
__device__ int printf(const char* format, ...);
__device__ void* malloc(__SIZE_TYPE__ size) __attribute__((nothrow, malloc));
__device__ void free(void* pointer) __attribute__((nothrow));
}

__LOCKSTEP_DEVICE void* memcpy(void* to, const void* from, __SIZE_TYPE__ size) {
  return __builtin_memcpy(to, from, size);
}
__LOCKSTEP_DEVICE void* memmove(void* to, const void* from, __SIZE_TYPE__ size) {
  return __builtin_memmove(to, from, size);
}
__LOCKSTEP_DEVICE void* memset(void* to, int byte, __SIZE_TYPE__ size) {
  return __builtin_memset(to, byte, size);
}

__LOCKSTEP_DEVICE int abs(int x) { return x < 0 ? 0u - x : x; }
__LOCKSTEP_DEVICE long abs(long x) { return x < 0 ? 0ul - x : x; }
__LOCKSTEP_DEVICE long long abs(long long x) { return x < 0 ? 0ull - x : x; }
__LOCKSTEP_DEVICE long labs(long x) { return abs(x); }
__LOCKSTEP_DEVICE long long llabs(long long x) { return abs(x); }

__LOCKSTEP_DEVICE long clock() { return clock64(); }

__LOCKSTEP_DEVICE __attribute__((noreturn)) void __trap() { __builtin_trap(); }
__LOCKSTEP_DEVICE __attribute__((noreturn)) void abort() { __builtin_trap(); }
