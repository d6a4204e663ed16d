// What the kernels of generate.py are built from, and how they are checked.
#pragma clang diagnostic ignored "-Weverything"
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
using f16 = _Float16;
using f32 = float;
using f64 = double;

constexpr u32 kBlock = 96, kBlocks = 2, kThreads = kBlocks * kBlock, kOwn = 8, kTable = 8192;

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

template <class T>
BOTH T fused(T x, T y, T z) {
  // The host has no such operation for halves.
  if constexpr (sizeof(T) == 2) return __builtin_fmaf(x, y, z);
  return __builtin_elementwise_fma(x, y, z);
}

template <class T>
constexpr bool kIsFloat = !std::is_integral_v<T>;

// What C++ leaves undefined is plain C++ on the device. The host spells out the PTX manual's rules.
#ifdef __CUDA_ARCH__
#define DEFINED_AS(reference, plain) (plain)
#else
#define DEFINED_AS(reference, plain) (reference)
#endif

template <class T>
BOTH T shiftedLeft(T x, u32 n) {
  return DEFINED_AS(n >= 8 * sizeof(+x) ? 0 : wrap(x) << n, wrap(x) << n);
}
template <class T>
BOTH T shiftedRight(T x, u32 n) {
  return DEFINED_AS(n >= 8 * sizeof(+x) ? -(x < 0) : x >> n, x >> n);
}
template <class T>
BOTH T quotient(T x, T y) {
  return DEFINED_AS(y == 0 ? -1 : y < 0 && y == T(-1) ? -x : x / y, x / y);
}
template <class T>
BOTH T rest(T x, T y) {
  return DEFINED_AS(y == 0 ? x : y < 0 && y == T(-1) ? 0 : x % y, x % y);
}

template <class To, class From>
To saturated(From x) {
  using Limits = std::numeric_limits<To>;
  if (x != x) return sizeof(To) == 8 || sizeof(From) == 8 ? To(1) << (8 * sizeof(To) - 1) : 0;
  const long double wide = f64(x);
  return wide <= Limits::min() ? Limits::min() : wide >= Limits::max() ? Limits::max() : To(wide);
}

template <class To, class From>
BOTH To convert(From x) {
  if constexpr (kIsFloat<From> && !kIsFloat<To>) {
    using Word = std::conditional_t<std::is_signed_v<To>, i32, u32>;
    return DEFINED_AS((saturated<std::conditional_t<sizeof(To) == 8, To, Word>>(x)), To(x));
  } else {
    return To(x);
  }
}

template <class T>
BOTH T unaligned(const u8* place) {
  T value;
  memcpy(&value, place, sizeof value);
  return value;
}

/// The languages leave the bits of a NaN open.
template <class T>
BOTH u64 bitsOf(T x) {
  if constexpr (kIsFloat<T>) {
    return x != x ? 1 : __builtin_bit_cast(unsigned _BitInt(8 * sizeof(T)), x);
  } else {
    return x;
  }
}

template <class T>
BOTH void fold(u64& hash, T x) {
  hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 + bitsOf(x);
}

/// A variable's first value: small numbers and zeros are common, and any bits possible.
template <class T>
BOTH T start(u64 hash, u32 which) {
  const u64 bits = hash >> 5 * which;
  if constexpr (!kIsFloat<T>) {
    return which % 2 == 0 ? T(bits)
                          : T(T(hash * 0x2545f4914f6cdd1d) >> (bits & (8 * sizeof(T) - 1)));
  } else if (which % 2 == 0) {
    return T(i8(bits) >> 3) * T(-0.75);
  } else {
    return __builtin_bit_cast(
        T, (unsigned _BitInt(8 * sizeof(T)))(hash * 0x2545f4914f6cdd1d >> which));
  }
}

struct Bits {
  u32 low : 3;
  i32 sign : 7;
  u32 flag : 1, middle : 13;
  i64 wide : 37;
};

#define BYTES(seed) u8 bytes[12] = {u8(seed), 1, u8((seed) >> 8), 200, 4, 5, u8((seed) >> 16)}
#define SHORTS(seed) i16 shorts[4] = {i16(seed), -1, i16((seed) >> 9), 3}
#define WORDS(seed) u32 words[5] = {u32(seed), 7, u32((seed) >> 21), 0, ~0U}
#define BITS(seed) \
  Bits bits { u32(seed) & 7, i8(seed) >> 1, 1, 77, i32(seed) }

// These are passed and returned by value.
struct Small {
  u8 a;
  i8 b;
  u16 c;
};
struct Triple {
  f32 x, y;
  i32 z;
};
struct Mixed {
  i8 a;
  u64 b;
  i16 c;
  f16 d;
};
struct alignas(16) Quad {
  u32 x;
  f32 y;
  i32 z;
  u32 w;
};

struct State {
  BOTH State(u32 block, u32 thread, const u8* table, u32* memory)
      : thread(thread),
        uniform((block + 1) * 0x9e3779b9),
        table(table + kTable / 2),
        own(memory + (block * kBlock + thread) * kOwn) {}

  template <class T>
  BOTH const T* as() const {
    return reinterpret_cast<const T*>(table);
  }
  BOTH u64 seed() const { return (uniform + thread) * 0xd1342543de82ef95; }

  u32 thread, uniform;
  const u8* table;
  u32* own;  ///< The thread's part of global memory.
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

template <class Kernel>
__global__ void run(const u8* table, u32* memory, u64* hashes) {
  const State s(blockIdx.x, threadIdx.x, table, memory);
  const u64 hash = Kernel::before(s, s.seed());
  hashes[blockIdx.x * kBlock + threadIdx.x] =
      Kernel::after(s, hash + exchange(Kernel::kExchange, hash >> 16));
}

using Half = u64(State, u64);

struct Memory {
  alignas(8) u8 table[kTable];
  u32 own[kThreads * kOwn];
  u64 hashes[kThreads];
};

inline bool agrees(int seed, void (*kernel)(const u8*, u32*, u64*), Half* before, Exchange kind,
                   Half* after) {
  static Memory host, result, *device = nullptr;
  if (device == nullptr) cudaMalloc(&device, sizeof host);
  for (u32 i = 0; i < kTable; ++i) host.table[i] = i * i * 0x9e3779b9 >> 24;
  for (u32 i = 0; i < kThreads * kOwn; ++i) host.own[i] = i * 0x85ebca6b;
  cudaMemcpy(device, &host, sizeof host, cudaMemcpyHostToDevice);
  kernel<<<kBlocks, kBlock>>>(device->table, device->own, device->hashes);
  cudaMemcpy(&result, device, sizeof host, cudaMemcpyDeviceToHost);
  if (const cudaError_t error = cudaGetLastError(); error != cudaSuccess) {
    printf("kernel %d: %s\n", seed, cudaGetErrorString(error));
    exit(1);
  }
  for (u32 block = 0; block < kBlocks; ++block) {
    u64* hashes = host.hashes + block * kBlock;
    u32 values[kBlock];
    for (u32 thread = 0; thread < kBlock; ++thread) {
      const State s(block, thread, host.table, host.own);
      hashes[thread] = before(s, s.seed());
      values[thread] = hashes[thread] >> 16;
    }
    for (u32 thread = 0; thread < kBlock; ++thread) {
      hashes[thread] = after(State(block, thread, host.table, host.own),
                             hashes[thread] + exchangeOnHost(kind, values, thread));
    }
  }
  if (memcmp(&host, &result, sizeof host) == 0) return true;
  printf("kernel %d differs\n", seed);
  return false;
}

template <class Kernel>
bool agrees(int seed) {
  return agrees(seed, run<Kernel>, Kernel::before, Kernel::kExchange, Kernel::after);
}
