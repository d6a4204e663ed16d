#include <cuda_fp16.h>

enum class Colour { Red, Green = 5 };
struct Base {
  int id;
};
struct Item : Base {
  unsigned low : 3;
  int high : 5;
  Colour colour;
  float grid[2][3];
  __half small;
};

__constant__ float table[4] = {1, 2, 3, 4};

__device__ int factorial(int n) {
  if (n <= 1) return 1;
  return n * factorial(n - 1);
}

template <class T>
__global__ void work(T* out, Item item) {
  __shared__ int tile[64];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = i;
  __syncthreads();
  int other = tile[63 - threadIdx.x];
  auto add = [&](int a) {
    const int total = a + other;
    return total;
  };
  for (int round = 0; round < 3; ++round) other += 100;
  if (i % 2 == 1) {
    int other = factorial(3);
    out[i] += other;
  }
  out[i] += add(1) + table[i & 3];
}

int main() {
  float* out;
  cudaMallocManaged(&out, 256 * sizeof(float));
  for (int i = 0; i < 256; ++i) out[i] = 0.5f;
  work<<<4, 64>>>(out, {{7}, 5, -3, Colour::Green, {{}, {0, 0, 2.5f}}, __float2half(1.5f)});
  cudaDeviceSynchronize();
  printf("result %g\n", out[69]);
}

// RUN: for target in sm_80 gfx1100 gfx1201 gfx942; do \
// RUN:   for name in LOOK MOVE; do %debug $name %s --target $target || exit 1; done; done

// LOOK> break 36 if blockIdx.x == 1 && threadIdx.x == 5
// LOOK> run
// LOOK: [block (1,0,0), thread (5,0,0): wave 0, lane 5]
// LOOK-NEXT: work<float> (out=0x{{.*}}, item=...) at {{.*}}variables.cu:36
// LOOK> print item
// LOOK: = {id = 7, low = 5, high = -3, colour = Green, grid = {{[{][{]}}0, 0, 0}, {0, 0, 2.5}}, small = 1.5}
// LOOK> info locals
// LOOK-DAG: int[64] tile = {64, 65, 66,
// LOOK-DAG: float[4] table = {1, 2, 3, 4}
// LOOK-DAG: int i = 69
// LOOK-DAG: int other = 6
// LOOK> lanes i, other
// LOOK: 4 (4,0,0) 68 423 (inactive)
// LOOK-NEXT: * 5 (5,0,0) 69 6{{$}}
// LOOK> print tile[2]@3
// LOOK: = {66, 67, 68}
// LOOK> x/2dw &tile[62]
// LOOK-NEXT: : 126 127
// LOOK> print *(out + i) * 3 + item.grid[1][2]
// LOOK-NEXT: = 4{{$}}
// LOOK> print -7 / 2 + -7 % 4 * 10 + (1 << 4 | 1)
// LOOK-NEXT: = -16{{$}}
// LOOK> print -1 < 1u ? 1 : (unsigned char)300
// LOOK-NEXT: = 44{{$}}
// LOOK> print/x *(int*)&table[0]
// LOOK-NEXT: = 0x3f800000
// LOOK> print &tile[5] - tile + sizeof(item.grid)
// LOOK-NEXT: = 29{{$}}
// LOOK> print round
// LOOK-NEXT: error: there is no variable 'round' here
// LOOK> print *(int*)16
// LOOK-NEXT: error: there is no memory at 0x10
// LOOK> print i = 3
// LOOK-NEXT: error: values cannot be changed
// LOOK> print 1 / (i - 69)
// LOOK-NEXT: error: division by zero

// MOVE> break 33 if i == 69
// MOVE> run
// MOVE> delete
// MOVE> next 2
// MOVE> print other
// MOVE: = 322{{$}}
// MOVE> reverse-next
// MOVE> print other
// MOVE: = 222{{$}}
// MOVE> tbreak factorial if n == 1
// MOVE> continue
// MOVE> thread 5
// MOVE> backtrace
// MOVE: #1 factorial (n=2) at {{.*}}:19
// MOVE-NEXT: #2 factorial (n=3) at {{.*}}:19
// MOVE-NEXT: #3 work<float> {{.*}}:35
// MOVE> frame 2
// MOVE> finish
// MOVE> advance 31
// MOVE> print total - other
// MOVE: = 1{{$}}
// MOVE> up
// MOVE> last-write tile[0]
// MOVE: Old value = 0
// MOVE-NEXT: New value = 64
// MOVE-NEXT: [block (1,0,0), thread (0,0,0)
// MOVE> print out[69]
// MOVE: = 0.5{{$}}
// MOVE> last-write out[69]
// MOVE-NEXT: No thread of this launch has written it so far
// MOVE> block 3 thread 63
// MOVE: [block (3,0,0), thread (63,0,0)
// MOVE> block 0 thread 2
// MOVE> print i + other
// MOVE: = 363{{$}}
// MOVE> watch out[69]
// MOVE> continue
// MOVE: Old value = 0.5
// MOVE-NEXT: New value = 6.5
// MOVE> continue
// MOVE: New value = 431.5
// MOVE> reverse-continue
// MOVE: New value = 6.5
// MOVE> delete
// MOVE> continue
// MOVE: result 431.5
// MOVE-NEXT: The program has ended with status 0
