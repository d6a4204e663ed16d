// The portable operations, which Rust, MLIR's gpu dialect and plain LLVM IR call by name. The
// optimizer itself supplies lockstep_printf.
#include "library.h"
#include "lockstep/device/target.h"

using __lockstep::u32;
using __lockstep::u64;

#define OPERATION EXPORT __attribute__((always_inline))

OPERATION u32 lockstep_thread_index(u32 axis) { return __lockstep::threadIndex(axis); }
OPERATION u32 lockstep_block_index(u32 axis) { return __lockstep::blockIndex(axis); }
OPERATION u32 lockstep_block_size(u32 axis) { return __lockstep::blockSize(axis); }
OPERATION u32 lockstep_grid_size(u32 axis) { return __lockstep::gridSize(axis); }

OPERATION void lockstep_barrier() { __syncthreads(); }
OPERATION void lockstep_wave_barrier() { __lockstep::syncLanes(__lockstep::kAllLanes); }
OPERATION void lockstep_wave_sync(u64 members) { __lockstep::syncLanes(members); }

OPERATION void* lockstep_dynamic_shared() {
  extern __shared__ __attribute__((aligned(16))) char __lockstep_dynamic_shared[];
  return __lockstep_dynamic_shared;
}

#ifdef __LOCKSTEP_AMDGCN__

// This library serves both wave sizes, so it cannot use the headers' constant.
__device__ u32 waveSize() __asm__("llvm.amdgcn.wavefrontsize");
EXPORT void lockstep_printf(const char* format, ...);

// The dispatch packet has the size of all the group's shared memory.
OPERATION u32 lockstep_dynamic_shared_size() {
  using Word = __attribute__((address_space(4))) const u32;
  return ((Word*)__builtin_amdgcn_dispatch_ptr())[7] - __builtin_amdgcn_groupstaticsize();
}

OPERATION u32 lockstep_wave_size() { return waveSize(); }
OPERATION u32 lockstep_lane_index() { return __lockstep::laneInWave(); }
OPERATION u64 lockstep_wave_active() { return __lockstep::waveBallot(true); }

OPERATION u64 lockstep_wave_ballot(u64 members, u32 predicate) {
  return members & __lockstep::waveBallot(predicate);
}

OPERATION u32 lockstep_wave_shuffle(u64 members, u32 word, u32 lane) {
  return __lockstep::waveShuffle(word, lane % waveSize());
}

OPERATION void lockstep_fail(const char* message, const char* file, u32 line, const char* what) {
  using namespace __lockstep;
  lockstep_printf(__LOCKSTEP_ASSERT_FORMAT, file, line, what, blockIndex(0), blockIndex(1),
                  blockIndex(2), threadIndex(0), threadIndex(1), threadIndex(2), message);
  __builtin_trap();
}

#else

OPERATION u32 lockstep_dynamic_shared_size() {
  u32 bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes;
}

OPERATION u32 lockstep_wave_size() { return 32; }
OPERATION u32 lockstep_lane_index() { return __lockstep::laneIndex(); }
OPERATION u64 lockstep_wave_active() { return __lockstep::activeLanes(); }

OPERATION u64 lockstep_wave_ballot(u64 members, u32 predicate) {
  return __lockstep::ballot(members, predicate);
}

OPERATION u32 lockstep_wave_shuffle(u64 members, u32 word, u32 lane) {
  return __lockstep::shuffleIndex(members, word, lane % 32, 32);
}

OPERATION void lockstep_fail(const char* message, const char* file, u32 line, const char* what) {
  __assert_fail(message, file, line, what);
  __builtin_trap();
}

#endif

OPERATION float lockstep_atomic_add_f32(float* address, float value) {
  return __scoped_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

OPERATION double lockstep_atomic_add_f64(double* address, double value) {
  return __scoped_atomic_fetch_add(address, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

// Once these are inlined, `combine` is a constant, and is inlined too.
template <class Word>
using Combine = Word (*)(Word, Word);

INLINE u32 shuffleWord(u64 members, u32 word, u32 lane) {
  return lockstep_wave_shuffle(members, word, lane);
}

INLINE u64 shuffleWord(u64 members, u64 word, u32 lane) {
  return u64(lockstep_wave_shuffle(members, word >> 32, lane)) << 32 |
         lockstep_wave_shuffle(members, word, lane);
}

// Combines the members whose lane numbers differ only in `laneBits`.
template <class Word>
INLINE Word reduceWave(u64 members, Word word, u32 laneBits, Combine<Word> combine) {
  const u32 size = lockstep_wave_size(), lane = lockstep_lane_index();
  const u64 everyone = ~u64(0) >> (64 - size);
  if (members == everyone) {
#pragma unroll
    for (u32 bit = 1; bit < 64; bit *= 2) {
      if (bit >= size || !(laneBits & bit)) continue;
      word = combine(word, shuffleWord(everyone, word, lane ^ bit));
    }
    return word;
  }
  // Lanes are missing, so the butterfly would have holes.
  Word total = word;
  bool isFirst = true;
  for (u64 rest = members; rest != 0; rest &= rest - 1) {
    const u32 source = __builtin_ctzll(rest);
    const Word other = shuffleWord(members, word, source);
    if ((source ^ lane) & ~laneBits) continue;
    total = isFirst ? other : combine(total, other);
    isFirst = false;
  }
  return total;
}

// Combines the members below this lane, and perhaps this one, in the order of their lanes.
template <class Word>
INLINE Word scanWave(u64 members, Word word, Word identity, bool isInclusive,
                     Combine<Word> combine) {
  const u32 size = lockstep_wave_size(), lane = lockstep_lane_index();
  const u64 everyone = ~u64(0) >> (64 - size);
  if (members == everyone) {
#pragma unroll
    for (u32 gap = 1; gap < 64; gap *= 2) {
      if (gap >= size) continue;
      const Word earlier = shuffleWord(everyone, word, lane - gap);
      if (lane >= gap) word = combine(earlier, word);
    }
    if (isInclusive) return word;
    const Word earlier = shuffleWord(everyone, word, lane - 1);
    return lane == 0 ? identity : earlier;
  }
  Word total = identity;
  bool isFirst = true;
  for (u64 rest = members; rest != 0; rest &= rest - 1) {
    const u32 source = __builtin_ctzll(rest);
    const Word other = shuffleWord(members, word, source);
    if (source >= lane + isInclusive) continue;
    total = isFirst ? other : combine(total, other);
    isFirst = false;
  }
  return total;
}

template <class Word>
INLINE Word reduceBlock(Word word, Combine<Word> combine) {
  using namespace __lockstep;
  __shared__ Word totals[32];
  const u32 size = lockstep_wave_size();
  const u32 thread =
      (threadIndex(2) * blockSize(1) + threadIndex(1)) * blockSize(0) + threadIndex(0);
  const u32 threads = blockSize(0) * blockSize(1) * blockSize(2);
  word = reduceWave(lockstep_wave_ballot(~u64(0), true), word, ~0u, combine);
  if (thread % size == 0) totals[thread / size] = word;
  __syncthreads();
  word = totals[0];
  for (u32 wave = 1; wave * size < threads; ++wave) word = combine(word, totals[wave]);
  __syncthreads();
  return word;
}

#define REDUCTIONS(Word)                                                                           \
  OPERATION Word lockstep_wave_reduce_##Word(u64 members, Word word, u32 laneBits,                 \
                                             Combine<Word> combine) {                              \
    return reduceWave(members, word, laneBits, combine);                                           \
  }                                                                                                \
  OPERATION Word lockstep_wave_scan_##Word(u64 members, Word word, Word identity, u32 isInclusive, \
                                           Combine<Word> combine) {                                \
    return scanWave(members, word, identity, isInclusive, combine);                                \
  }                                                                                                \
  OPERATION Word lockstep_block_reduce_##Word(Word word, Combine<Word> combine) {                  \
    return reduceBlock(word, combine);                                                             \
  }
REDUCTIONS(u32)
REDUCTIONS(u64)
