// NVIDIA's side of target.h.
#pragma once

#include "config.h"

namespace __lockstep {

#define __LOCKSTEP_INDEX_REGISTER(function, name)           \
  __LOCKSTEP_DEVICE u32 function(int axis) {                \
    return axis == 0   ? __nvvm_read_ptx_sreg_##name##_x()  \
           : axis == 1 ? __nvvm_read_ptx_sreg_##name##_y()  \
                       : __nvvm_read_ptx_sreg_##name##_z(); \
  }
__LOCKSTEP_INDEX_REGISTER(threadIndex, tid)
__LOCKSTEP_INDEX_REGISTER(blockIndex, ctaid)
__LOCKSTEP_INDEX_REGISTER(blockSize, ntid)
__LOCKSTEP_INDEX_REGISTER(gridSize, nctaid)
#undef __LOCKSTEP_INDEX_REGISTER

__LOCKSTEP_DEVICE u32 laneIndex() { return __nvvm_read_ptx_sreg_laneid(); }
__LOCKSTEP_DEVICE LaneMask activeLanes() { return __nvvm_activemask(); }
__LOCKSTEP_DEVICE void syncLanes(LaneMask mask) { __nvvm_bar_warp_sync(mask); }
__LOCKSTEP_DEVICE LaneMask ballot(LaneMask mask, bool p) {
  return __nvvm_vote_ballot_sync(mask, p);
}
__LOCKSTEP_DEVICE bool anyLane(LaneMask mask, bool p) { return __nvvm_vote_any_sync(mask, p); }
__LOCKSTEP_DEVICE bool allLanes(LaneMask mask, bool p) { return __nvvm_vote_all_sync(mask, p); }

// shfl's last operand holds the bits that select a segment, above the segment's edge lane.
__LOCKSTEP_DEVICE int segment(int width, int edge) { return (32 - width) << 8 | edge; }
__LOCKSTEP_DEVICE int shuffleIndex(LaneMask mask, int word, int lane, int width) {
  return __nvvm_shfl_sync_idx_i32(mask, word, lane, segment(width, 31));
}
__LOCKSTEP_DEVICE int shuffleUp(LaneMask mask, int word, int delta, int width) {
  return __nvvm_shfl_sync_up_i32(mask, word, delta, segment(width, 0));
}
__LOCKSTEP_DEVICE int shuffleDown(LaneMask mask, int word, int delta, int width) {
  return __nvvm_shfl_sync_down_i32(mask, word, delta, segment(width, 31));
}
__LOCKSTEP_DEVICE int shuffleXor(LaneMask mask, int word, int bits, int width) {
  return __nvvm_shfl_sync_bfly_i32(mask, word, bits, segment(width, 31));
}

// The zeroed counter that a cooperative launch provides, or null.
__LOCKSTEP_DEVICE u32* gridBarrier() {
  u32 high, low;
  asm("mov.u32 %0, %%envreg1;" : "=r"(high));
  asm("mov.u32 %0, %%envreg2;" : "=r"(low));
  u32* workspace = reinterpret_cast<u32*>(u64(high) << 32 | low);
  return workspace ? workspace + 1 : nullptr;
}

__LOCKSTEP_DEVICE u32 permuteBytes(u32 low, u32 high, u32 selectors) {
  return __nvvm_prmt(low, high, selectors & 0x7777);
}

__LOCKSTEP_DEVICE float reciprocalRoot(float x) { return __nvvm_rsqrt_approx_f(x); }
__LOCKSTEP_DEVICE float approximateExp2(float x) { return __nvvm_ex2_approx_f(x); }
__LOCKSTEP_DEVICE float approximateLog2(float x) { return __nvvm_lg2_approx_f(x); }
__LOCKSTEP_DEVICE float approximateSin(float x) { return __nvvm_sin_approx_f(x); }
__LOCKSTEP_DEVICE float approximateCos(float x) { return __nvvm_cos_approx_f(x); }
__LOCKSTEP_DEVICE float approximateDivide(float x, float y) { return __nvvm_div_approx_f(x, y); }

}  // namespace __lockstep

// __syncthreads itself is one of clang's built-in functions.
__LOCKSTEP_DEVICE int __syncthreads_count(int predicate) { return __nvvm_bar0_popc(predicate); }
__LOCKSTEP_DEVICE int __syncthreads_and(int predicate) { return __nvvm_bar0_and(predicate); }
__LOCKSTEP_DEVICE int __syncthreads_or(int predicate) { return __nvvm_bar0_or(predicate); }
__LOCKSTEP_DEVICE void __barrier_sync(unsigned id) { __nvvm_barrier_sync(id); }
__LOCKSTEP_DEVICE void __barrier_sync_count(unsigned id, unsigned threads) {
  __nvvm_barrier_sync_cnt(id, threads);
}

__LOCKSTEP_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
__LOCKSTEP_DEVICE void __threadfence() { __nvvm_membar_gl(); }
__LOCKSTEP_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }

__LOCKSTEP_DEVICE unsigned __isGlobal(const void* p) { return __nvvm_isspacep_global(p); }
__LOCKSTEP_DEVICE unsigned __isShared(const void* p) { return __nvvm_isspacep_shared(p); }
__LOCKSTEP_DEVICE unsigned __isConstant(const void* p) { return __nvvm_isspacep_const(p); }
__LOCKSTEP_DEVICE unsigned __isLocal(const void* p) { return __nvvm_isspacep_local(p); }

#if __LOCKSTEP_SM_AT_LEAST(90) || !defined(__LOCKSTEP_DEVICE_PASS__)
__LOCKSTEP_DEVICE unsigned __isClusterShared(const void* p) {
  unsigned inside;
  asm("{ .reg .pred p; isspacep.shared::cluster p, %1; selp.u32 %0, 1, 0, p; }"
      : "=r"(inside)
      : "l"(p));
  return inside;
}
__LOCKSTEP_DEVICE void cudaGridDependencySynchronize() {
  asm volatile("griddepcontrol.wait;" ::: "memory");
}
__LOCKSTEP_DEVICE void cudaTriggerProgrammaticLaunchCompletion() {
  asm volatile("griddepcontrol.launch_dependents;");
}
#endif

__LOCKSTEP_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
__LOCKSTEP_DEVICE void __brkpt() { __builtin_debugtrap(); }

__LOCKSTEP_DEVICE void __nanosleep(unsigned nanoseconds) {
  // The sleep may be as short as zero, which is all that older GPUs offer.
#if __LOCKSTEP_SM_AT_LEAST(70)
  asm volatile("nanosleep.u32 %0;" ::"r"(nanoseconds));
#endif
}

extern "C" {
__device__ int vprintf(const char* format, const char* arguments);
__device__ void __assertfail(const char* condition, const char* file, unsigned line,
                             const char* function, __SIZE_TYPE__ characterSize);
}

__LOCKSTEP_DEVICE void __assert_fail(const char* condition, const char* file, unsigned line,
                                     const char* function) {
  __assertfail(condition, file, line, function, 1);
}
