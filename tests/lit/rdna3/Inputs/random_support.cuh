// What the kernels of random_kernels.py are built from, and how they are checked.
#include <cstdint>
#include <cstdio>
#include <type_traits>

#pragma clang fp contract(off)
#define BOTH __host__ __device__ inline

using u8 = uint8_t;
using i8 = int8_t;
using u16 = uint16_t;
using i16 = int16_t;
using u32 = uint32_t;
using i32 = int32_t;
using u64 = uint64_t;
using i64 = int64_t;
using f32 = float;
using f64 = double;

constexpr u32 kLocal = 6, kBlock = 96, kBlocks = 4;

/// An unsigned type that promotion leaves alone, so that arithmetic wraps.
template <class T>
BOTH std::conditional_t<sizeof(T) == 8, u64, u32> wrap(T x) {
  return x;
}
template <class T>
BOTH u32 shift(T x) {
  return u32(x) % (8 * sizeof(T));
}
template <class T>
BOTH T rotate(T x, T count) {
  return wrap(x) << shift(count) | wrap(x) >> shift(T(0 - wrap(count)));
}
template <class T>
BOTH T divisor(T x) {
  return x == 0 || x == T(-1) ? 3 : x;
}
template <class T>
BOTH T lesser(T x, T y) {
  return x < y ? x : y;
}
template <class T>
BOTH T greater(T x, T y) {
  return x > y ? x : y;
}
template <class T>
BOTH T highProduct(T x, T y) {
  return (unsigned __int128)(x)*y >> 8 * sizeof(T);
}

template <class To, class From>
BOTH To convert(From x) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    return x > From(-1e18) && x < From(1e18) ? To(i64(x)) : 0;
  } else {
    return To(x);
  }
}

__host__ __device__ __noinline__ u64 mix(u64 hash, u64 value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 29;
}

/// The languages leave the bits of a NaN open.
BOTH u64 bitsOf(f64 x) { return x != x ? 1 : __builtin_bit_cast(u64, x); }

struct State {
  State() = default;

  BOTH explicit State(u64 seed) {
    for (u32 i = 0; i < 2; ++i) {
      const u64 bits = mix(mix(seed, i), 1);
      u8s[i] = bits, i8s[i] = bits >> 8, u16s[i] = bits >> 16, i16s[i] = bits >> 24;
      u32s[i] = u32(bits) >> bits % 29, i32s[i] = i32(bits >> 32) >> bits % 23;
      u64s[i] = bits >> bits % 37, i64s[i] = i64(~bits) >> bits % 41;
      f32s[i] = i == 0 ? f32(i16s[i]) / 64 : __builtin_bit_cast(f32, u32(bits >> 5));
      f64s[i] = i == 0 ? f64(i32s[i]) / 1024 : __builtin_bit_cast(f64, bits);
    }
  }

  BOTH u64 hash() const {
    u64 sum = 0;
    for (u32 i = 0; i < 2; ++i) {
      const u64 parts[] = {u8s[i],          u64(i8s[i]),    u16s[i], u64(i16s[i]),
                           u32s[i],         u64(i32s[i]),   u64s[i], u64(i64s[i]),
                           bitsOf(f32s[i]), bitsOf(f64s[i])};
      for (const u64 part : parts) sum = mix(sum, part);
    }
    return sum;
  }

  u8 u8s[2];
  i8 i8s[2];
  u16 u16s[2];
  i16 i16s[2];
  u32 u32s[2];
  i32 i32s[2];
  u64 u64s[2];
  i64 i64s[2];
  f32 f32s[2];
  f64 f64s[2];
};

/// An array that is indexed at run time.
struct Local {
  BOTH explicit Local(const State& s) {
    for (u32 i = 0; i < kLocal; ++i) words[i] = s.u32s[0] + i;
  }
  BOTH u32& operator[](u32 index) { return words[index]; }
  BOTH void fold(State& s) const {
    for (const u32 word : words) s.u32s[1] = s.u32s[1] * 31 + word;
  }

  u32 words[kLocal];
};

enum class Exchange { Shared, Shuffle, Ballot, Atomic };

__device__ inline u32 exchange(Exchange kind, u32 value) {
  __shared__ u32 cells[kBlock];
  if (kind == Exchange::Shuffle) return __shfl_sync(~0U, value, value % 32);
  if (kind == Exchange::Ballot) return __ballot_sync(~0U, value & 1);
  cells[threadIdx.x] = kind == Exchange::Shared ? value : 0;
  __syncthreads();
  if (kind == Exchange::Atomic) atomicAdd(&cells[value % kBlock], value);
  __syncthreads();
  return cells[value % kBlock];
}

inline u32 exchangeOnHost(Exchange kind, const u32* values, u32 thread) {
  const u32* warp = values + thread / 32 * 32;
  const u32 value = values[thread];
  if (kind == Exchange::Shared) return values[value % kBlock];
  if (kind == Exchange::Shuffle) return warp[value % 32];
  u32 sum = 0;
  for (u32 i = 0; kind == Exchange::Ballot && i < 32; ++i) sum |= (warp[i] & 1) << i;
  for (u32 i = 0; kind == Exchange::Atomic && i < kBlock; ++i) {
    if (values[i] % kBlock == value % kBlock) sum += values[i];
  }
  return sum;
}

BOTH u32 uniformOf(u32 block) { return (block + 1) * 0x9e3779b9; }

template <class Kernel>
__global__ void run(u64* hashes) {
  const u32 index = blockIdx.x * kBlock + threadIdx.x;
  State s(index);
  Kernel::before(s, uniformOf(blockIdx.x));
  s.u32s[0] ^= exchange(Kernel::kExchange, s.hash());
  Kernel::after(s, uniformOf(blockIdx.x));
  hashes[index] = s.hash();
}

template <class Kernel>
bool agrees(int number) {
  u64* hashes = nullptr;
  cudaMallocManaged(&hashes, kBlocks * kBlock * sizeof(u64));
  run<Kernel><<<kBlocks, kBlock>>>(hashes);
  if (const cudaError_t error = cudaDeviceSynchronize(); error != cudaSuccess) {
    printf("kernel %d: %s\n", number, cudaGetErrorString(error));
    return false;
  }
  for (u32 block = 0; block < kBlocks; ++block) {
    State states[kBlock];
    u32 values[kBlock];
    for (u32 thread = 0; thread < kBlock; ++thread) {
      states[thread] = State(block * kBlock + thread);
      Kernel::before(states[thread], uniformOf(block));
      values[thread] = states[thread].hash();
    }
    for (u32 thread = 0; thread < kBlock; ++thread) {
      states[thread].u32s[0] ^= exchangeOnHost(Kernel::kExchange, values, thread);
      Kernel::after(states[thread], uniformOf(block));
      if (states[thread].hash() == hashes[block * kBlock + thread]) continue;
      printf("kernel %d differs in block %u, thread %u\n", number, block, thread);
      return false;
    }
  }
  return true;
}
