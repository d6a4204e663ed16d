// The atomic functions. All are relaxed; each has a _block and a _system form.
#pragma once

#include "config.h"

#ifdef __LOCKSTEP_AMDGCN__

#define __LOCKSTEP_SCOPED_UPDATE(name, scope, ptxScope, T, builtin, ptx, constraint) \
  __LOCKSTEP_UPDATE(name, scope, T, builtin)
#define __LOCKSTEP_SCOPED_CAS(name, scope, ptxScope, T, ptx, constraint) \
  __LOCKSTEP_CAS(name, scope, T)

#else

// clang drops the scope of an atomic for NVIDIA, so the scoped forms are written in PTX.
#define __LOCKSTEP_SCOPED_UPDATE(name, scope, ptxScope, T, builtin, ptx, constraint) \
  __LOCKSTEP_DEVICE T name(T* address, T value) {                                    \
    T old;                                                                           \
    asm volatile("atom" ptxScope ptx " %0, [%1], %2;"                                \
                 : "=" constraint(old)                                               \
                 : "l"(address), constraint(value)                                   \
                 : "memory");                                                        \
    return old;                                                                      \
  }
#define __LOCKSTEP_SCOPED_CAS(name, scope, ptxScope, T, ptx, constraint) \
  __LOCKSTEP_DEVICE T name(T* address, T expected, T value) {            \
    T old;                                                               \
    asm volatile("atom" ptxScope ".cas" ptx " %0, [%1], %2, %3;"         \
                 : "=" constraint(old)                                   \
                 : "l"(address), constraint(expected), constraint(value) \
                 : "memory");                                            \
    return old;                                                          \
  }

#endif

#define __LOCKSTEP_UPDATE(name, scope, T, builtin)                             \
  __LOCKSTEP_DEVICE T name(T* address, T value) {                              \
    return __scoped_atomic_##builtin(address, value, __ATOMIC_RELAXED, scope); \
  }
#define __LOCKSTEP_CAS(name, scope, T)                                                     \
  __LOCKSTEP_DEVICE T name(T* address, T expected, T value) {                              \
    __scoped_atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, \
                                       __ATOMIC_RELAXED, scope);                           \
    return expected;                                                                       \
  }

// (name, type, clang's name, PTX's operation and type, register constraint)
#define __LOCKSTEP_ATOMIC(name, T, builtin, ...)                                                 \
  __LOCKSTEP_UPDATE(name, __MEMORY_SCOPE_DEVICE, T, builtin)                                     \
  __LOCKSTEP_SCOPED_UPDATE(name##_block, __MEMORY_SCOPE_WRKGRP, ".cta", T, builtin, __VA_ARGS__) \
  __LOCKSTEP_SCOPED_UPDATE(name##_system, __MEMORY_SCOPE_SYSTEM, ".sys", T, builtin, __VA_ARGS__)

#define __LOCKSTEP_INTEGER_ATOMICS(T, sign, bits, constraint)                                     \
  __LOCKSTEP_ATOMIC(atomicAdd, T, fetch_add, ".add.u" bits, constraint)                           \
  __LOCKSTEP_ATOMIC(atomicMin, T, fetch_min, ".min." sign bits, constraint)                       \
  __LOCKSTEP_ATOMIC(atomicMax, T, fetch_max, ".max." sign bits, constraint)                       \
  __LOCKSTEP_ATOMIC(atomicAnd, T, fetch_and, ".and.b" bits, constraint)                           \
  __LOCKSTEP_ATOMIC(atomicOr, T, fetch_or, ".or.b" bits, constraint)                              \
  __LOCKSTEP_ATOMIC(atomicXor, T, fetch_xor, ".xor.b" bits, constraint)                           \
  __LOCKSTEP_ATOMIC(atomicExch, T, exchange_n, ".exch.b" bits, constraint)                        \
  __LOCKSTEP_CAS(atomicCAS, __MEMORY_SCOPE_DEVICE, T)                                             \
  __LOCKSTEP_SCOPED_CAS(atomicCAS_block, __MEMORY_SCOPE_WRKGRP, ".cta", T, ".b" bits, constraint) \
  __LOCKSTEP_SCOPED_CAS(atomicCAS_system, __MEMORY_SCOPE_SYSTEM, ".sys", T, ".b" bits, constraint)

__LOCKSTEP_INTEGER_ATOMICS(int, "s", "32", "r")
__LOCKSTEP_INTEGER_ATOMICS(unsigned, "u", "32", "r")
__LOCKSTEP_INTEGER_ATOMICS(unsigned long long, "u", "64", "l")
__LOCKSTEP_ATOMIC(atomicMin, long long, fetch_min, ".min.s64", "l")
__LOCKSTEP_ATOMIC(atomicMax, long long, fetch_max, ".max.s64", "l")
__LOCKSTEP_ATOMIC(atomicAnd, long long, fetch_and, ".and.b64", "l")
__LOCKSTEP_ATOMIC(atomicOr, long long, fetch_or, ".or.b64", "l")
__LOCKSTEP_ATOMIC(atomicXor, long long, fetch_xor, ".xor.b64", "l")
__LOCKSTEP_ATOMIC(atomicInc, unsigned, fetch_uinc, ".inc.u32", "r")
__LOCKSTEP_ATOMIC(atomicDec, unsigned, fetch_udec, ".dec.u32", "r")
__LOCKSTEP_ATOMIC(atomicAdd, float, fetch_add, ".add.f32", "f")
__LOCKSTEP_ATOMIC(atomicAdd, double, fetch_add, ".add.f64", "d")

// LLVM would widen this to the whole word, and so touch the neighbouring half.
#if __LOCKSTEP_SM_AT_LEAST(70)
__LOCKSTEP_SCOPED_CAS(atomicCAS, __MEMORY_SCOPE_DEVICE, "", unsigned short, ".b16", "h")
#else
__LOCKSTEP_CAS(atomicCAS, __MEMORY_SCOPE_DEVICE, unsigned short)
#endif

#define __LOCKSTEP_SUBTRACT(scope, T)                         \
  __LOCKSTEP_DEVICE T atomicSub##scope(T* address, T value) { \
    return atomicAdd##scope(address, (T)(0ull - value));      \
  }

#define __LOCKSTEP_DERIVED_ATOMICS(scope)                                       \
  __LOCKSTEP_SUBTRACT(scope, int)                                               \
  __LOCKSTEP_SUBTRACT(scope, unsigned)                                          \
  __LOCKSTEP_DEVICE float atomicExch##scope(float* address, float value) {      \
    int old = atomicExch##scope((int*)address, __builtin_bit_cast(int, value)); \
    return __builtin_bit_cast(float, old);                                      \
  }
__LOCKSTEP_DERIVED_ATOMICS()
__LOCKSTEP_DERIVED_ATOMICS(_block)
__LOCKSTEP_DERIVED_ATOMICS(_system)

// HIP has more overloads. CUDA programs often define these themselves.
#ifdef __LOCKSTEP_HIP_SOURCE__

__LOCKSTEP_INTEGER_ATOMICS(unsigned long, "u", "64", "l")

#define __LOCKSTEP_HIP_FLOAT_ATOMICS(suffix, scope, T, Bits)                               \
  __LOCKSTEP_DEVICE T atomicSub##suffix(T* address, T value) {                             \
    return atomicAdd##suffix(address, -value);                                             \
  }                                                                                        \
  __LOCKSTEP_DEVICE T atomicCAS##suffix(T* address, T expected, T value) {                 \
    using __lockstep::bitCast;                                                             \
    return bitCast<T>(                                                                     \
        atomicCAS##suffix((Bits*)address, bitCast<Bits>(expected), bitCast<Bits>(value))); \
  }                                                                                        \
  __LOCKSTEP_UPDATE(atomicMin##suffix, scope, T, fetch_min)                                \
  __LOCKSTEP_UPDATE(atomicMax##suffix, scope, T, fetch_max)

#define __LOCKSTEP_HIP_ATOMICS(suffix, scope)                                       \
  __LOCKSTEP_SUBTRACT(suffix, unsigned long)                                        \
  __LOCKSTEP_SUBTRACT(suffix, unsigned long long)                                   \
  __LOCKSTEP_HIP_FLOAT_ATOMICS(suffix, scope, float, unsigned)                      \
  __LOCKSTEP_HIP_FLOAT_ATOMICS(suffix, scope, double, unsigned long long)           \
  __LOCKSTEP_DEVICE double atomicExch##suffix(double* address, double value) {      \
    using namespace __lockstep;                                                     \
    return bitCast<double>(atomicExch##suffix((u64*)address, bitCast<u64>(value))); \
  }
__LOCKSTEP_HIP_ATOMICS(, __MEMORY_SCOPE_DEVICE)
__LOCKSTEP_HIP_ATOMICS(_system, __MEMORY_SCOPE_SYSTEM)
#undef __LOCKSTEP_HIP_FLOAT_ATOMICS
#undef __LOCKSTEP_HIP_ATOMICS

#endif

#undef __LOCKSTEP_SCOPED_UPDATE
#undef __LOCKSTEP_SCOPED_CAS
#undef __LOCKSTEP_UPDATE
#undef __LOCKSTEP_CAS
#undef __LOCKSTEP_ATOMIC
#undef __LOCKSTEP_INTEGER_ATOMICS
#undef __LOCKSTEP_SUBTRACT
#undef __LOCKSTEP_DERIVED_ATOMICS
