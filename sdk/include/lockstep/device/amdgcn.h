// AMD's side of target.h.
//
// The lanes of a wave always run together, so a mask only selects among the active ones: it cannot
// make lanes in different branches meet.
#pragma once

#include "amdgcn_abi.h"
#include "config.h"

__LOCKSTEP_DEVICE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

namespace __lockstep {

#define __LOCKSTEP_INDEX_REGISTER(function, name)       \
  __LOCKSTEP_DEVICE u32 function(int axis) {            \
    return axis == 0   ? __builtin_amdgcn_##name##_x()  \
           : axis == 1 ? __builtin_amdgcn_##name##_y()  \
                       : __builtin_amdgcn_##name##_z(); \
  }
__LOCKSTEP_INDEX_REGISTER(threadIndex, workitem_id)
__LOCKSTEP_INDEX_REGISTER(blockIndex, workgroup_id)
#undef __LOCKSTEP_INDEX_REGISTER

__LOCKSTEP_DEVICE u32 blockSize(int axis) { return hiddenArgument<u16>(kHiddenGroupSize, axis); }
__LOCKSTEP_DEVICE u32 gridSize(int axis) { return hiddenArgument<u32>(kHiddenBlockCount, axis); }

// clang's built-in ballots each demand one wave size. LLVM's 64-bit one works in both.
__device__ u64 waveBallot(bool predicate) __asm__("llvm.amdgcn.ballot.i64");
__device__ int waveShuffle(int word, int lane) __asm__("llvm.amdgcn.wave.shuffle.i32");

__LOCKSTEP_DEVICE u32 laneInWave() {
  return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0));
}
__LOCKSTEP_DEVICE u32 laneIndex() {
  return kWaveSize == 32 ? __builtin_amdgcn_mbcnt_lo(~0u, 0) : laneInWave() % kWarpSize;
}

__LOCKSTEP_DEVICE LaneMask ballot(LaneMask mask, bool predicate) {
  u64 wave = waveBallot(predicate);
  return mask & LaneMask(kWarpSize < kWaveSize ? wave >> (laneInWave() & 32) : wave);
}
__LOCKSTEP_DEVICE bool anyLane(LaneMask mask, bool p) { return ballot(mask, p) != 0; }
__LOCKSTEP_DEVICE bool allLanes(LaneMask mask, bool p) { return ballot(mask, !p) == 0; }
__LOCKSTEP_DEVICE LaneMask activeLanes() { return ballot(kAllLanes, true); }

__LOCKSTEP_DEVICE void syncLanes(LaneMask) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// On gfx11, ds_bpermute stays within the caller's half of a wave64, which is exactly a CUDA warp.
__LOCKSTEP_DEVICE int readLane(int word, int lane) {
  if (kWarpSize == 64) return waveShuffle(word, lane);
  int half = kWaveSize == 64 ? laneInWave() & 32 : 0;
  return __builtin_amdgcn_ds_bpermute((half + lane) * 4, word);
}

__LOCKSTEP_DEVICE int shuffleIndex(LaneMask, int word, int lane, int width) {
  return readLane(word, (laneIndex() & -width) | (lane & (width - 1)));
}
__LOCKSTEP_DEVICE int shuffleUp(LaneMask, int word, int delta, int width) {
  int self = laneIndex(), source = self - (delta & (kWarpSize - 1));
  return readLane(word, source >= (self & -width) ? source : self);
}
__LOCKSTEP_DEVICE int shuffleDown(LaneMask, int word, int delta, int width) {
  int self = laneIndex(), source = self + (delta & (kWarpSize - 1));
  return readLane(word, source <= (self | (width - 1)) ? source : self);
}
__LOCKSTEP_DEVICE int shuffleXor(LaneMask, int word, int bits, int width) {
  int self = laneIndex(), source = self ^ (bits & (kWarpSize - 1));
  return readLane(word, source <= (self | (width - 1)) ? source : self);
}

// A barrier that counts the threads whose predicate holds. Any wave may have exited, so each of the
// others clears the total.
__LOCKSTEP_DEVICE int countAtBarrier(bool predicate) {
  __shared__ u32 total;
  bool leader = laneInWave() == u32(__builtin_ctzll(waveBallot(true)));
  u32 count = __builtin_popcountll(waveBallot(predicate));
  __syncthreads();
  if (leader) {
    u32 old = __scoped_atomic_exchange_n(&total, 0, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
    asm volatile("" ::"r"(old));  // An unused exchange would become a plain, racing store.
  }
  __syncthreads();
  if (leader) __scoped_atomic_fetch_add(&total, count, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  __syncthreads();
  return total;
}

// The zeroed counter that a cooperative launch provides, or null.
__LOCKSTEP_DEVICE u32* gridBarrier() {
  u64 workspace = hiddenArgument<u64>(kHiddenMultigridSync);
  return workspace ? reinterpret_cast<u32*>(workspace + kGridBarrierOffset) : nullptr;
}

// v_perm_b32 takes one selector from each byte, where CUDA packs them four bits apart.
__LOCKSTEP_DEVICE u32 permuteBytes(u32 low, u32 high, u32 selectors) {
  u32 pairs = (selectors & 0x77) | (selectors & 0x7700) << 8;
  return __builtin_amdgcn_perm(high, low, (pairs | pairs << 4) & 0x07070707);
}

// v_rsq_f32 takes subnormal inputs for zero.
__LOCKSTEP_DEVICE float reciprocalRoot(float x) {
  bool tiny = x < 0x1p-126f;
  return __builtin_amdgcn_rsqf(x * (tiny ? 0x1p24f : 1.0f)) * (tiny ? 0x1p12f : 1.0f);
}
__LOCKSTEP_DEVICE float approximateExp2(float x) {
  bool tiny = x < -126;
  return __builtin_amdgcn_exp2f(x + (tiny ? 64.0f : 0.0f)) * (tiny ? 0x1p-64f : 1.0f);
}
__LOCKSTEP_DEVICE float approximateLog2(float x) {
  bool tiny = x < 0x1p-126f;
  return __builtin_amdgcn_logf(x * (tiny ? 0x1p32f : 1.0f)) - (tiny ? 32.0f : 0.0f);
}

// v_sin_f32 and v_cos_f32 take whole turns.
constexpr float kTurnsPerRadian = 0.15915494f;
__LOCKSTEP_DEVICE float approximateSin(float x) {
  return __builtin_amdgcn_sinf(x * kTurnsPerRadian);
}
__LOCKSTEP_DEVICE float approximateCos(float x) {
  return __builtin_amdgcn_cosf(x * kTurnsPerRadian);
}
__LOCKSTEP_DEVICE float approximateDivide(float x, float y) {
  float scale = __builtin_fabsf(y) < 0x1p-126f ? 0x1p24f : 1.0f;
  return x * scale * __builtin_amdgcn_rcpf(y * scale);
}

}  // namespace __lockstep

__LOCKSTEP_DEVICE int __syncthreads_count(int p) { return __lockstep::countAtBarrier(p); }
__LOCKSTEP_DEVICE int __syncthreads_and(int p) { return __lockstep::countAtBarrier(!p) == 0; }
__LOCKSTEP_DEVICE int __syncthreads_or(int p) { return __lockstep::countAtBarrier(p) != 0; }

__LOCKSTEP_DEVICE void __threadfence_block() {
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
}
__LOCKSTEP_DEVICE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__LOCKSTEP_DEVICE void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

// __constant__ variables lie in global memory, so the compiler writes a test for each of them.
extern "C" __device__ bool __lockstep_is_constant(const void* p);
__LOCKSTEP_DEVICE unsigned __isConstant(const void* p) { return __lockstep_is_constant(p); }
__LOCKSTEP_DEVICE unsigned __isShared(const void* p) { return __builtin_amdgcn_is_shared(p); }
__LOCKSTEP_DEVICE unsigned __isLocal(const void* p) { return __builtin_amdgcn_is_private(p); }
__LOCKSTEP_DEVICE unsigned __isGlobal(const void* p) {
  return !__isShared(p) && !__isLocal(p) && !__isConstant(p);
}

// The cycle counter has only 20 bits, so this is the 100 MHz real-time counter.
__LOCKSTEP_DEVICE long long clock64() { return __builtin_readsteadycounter(); }
__LOCKSTEP_DEVICE void __brkpt() { __builtin_debugtrap(); }

__LOCKSTEP_DEVICE void __nanosleep(unsigned nanoseconds) {
  // A step is 64 cycles. CUDA allows any time from zero to twice the request.
  if (nanoseconds >= 1024) {
    __builtin_amdgcn_s_sleep(32);
  } else if (nanoseconds >= 32) {
    __builtin_amdgcn_s_sleep(1);
  }
}

extern "C" __device__ int printf(const char* format, ...);

__device__ inline __attribute__((noinline, nodebug)) void __lockstep_report_assertion(
    const char* condition, const char* file, unsigned line, const char* function) {
  using namespace __lockstep;
  printf(__LOCKSTEP_ASSERT_FORMAT, file, line, function, blockIndex(0), blockIndex(1),
         blockIndex(2), threadIndex(0), threadIndex(1), threadIndex(2), condition);
}

// Under ROCm a trap ends the process before anything is printed. There lockstep's runtime points
// this at a word of the host's, which is set instead.
extern "C" {
inline __device__ unsigned* __lockstep_assertion_flag;
}

__LOCKSTEP_DEVICE void __assert_fail(const char* condition, const char* file, unsigned line,
                                     const char* function) {
  __lockstep_report_assertion(condition, file, line, function);
  if (__lockstep_assertion_flag == nullptr) __builtin_trap();
  __atomic_store_n(__lockstep_assertion_flag, 1, __ATOMIC_RELAXED);
  __builtin_amdgcn_endpgm();
}
