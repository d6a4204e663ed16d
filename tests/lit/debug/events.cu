#include <cstring>

__global__ void root(float* data) {
  float value = 40.0f - threadIdx.x;
  data[threadIdx.x] = sqrtf(value);
}

__global__ void stray(float* data) {
  int at = threadIdx.x == 9 ? 1 << 28 : 0;
  data[at] = 1;
}

__global__ void count(int* total, long long* times) {
  times[threadIdx.x] = clock64();
  atomicAdd(total, 1);
  if (threadIdx.x == 63) printf("counted\n");
  __syncthreads();
  if (threadIdx.x == 0) times[64] = (long long)malloc(4);
  times[threadIdx.x] = 0;
}

int main(int, char** words) {
  float* data;
  cudaMallocManaged(&data, 1024);
  memset(data, 0, 1024);
  if (!strcmp(words[1], "root")) root<<<1, 64>>>(data);
  if (!strcmp(words[1], "stray")) stray<<<1, 32>>>(data);
  if (!strcmp(words[1], "count")) count<<<1, 64>>>((int*)data, (long long*)data + 1);
  if (cudaDeviceSynchronize() == cudaSuccess) printf("total %d\n", *(int*)data);
}

// RUN: for target in sm_80 gfx1100; do \
// RUN:   %debug NAN %s --target $target -- root && %debug FAULT %s --target $target -- stray && \
// RUN:   %debug FINDING %s --target $target -- stray && %debug REPLAY %s --target $target -- count \
// RUN:   || exit 1; done

// NAN> catch nan
// NAN> break 24
// NAN> run
// NAN: The first NaN of this launch
// NAN-NEXT: thread (41,0,0)
// NAN-NEXT: events.cu:5
// NAN> print value
// NAN: = -1{{$}}
// NAN> continue
// NAN: Breakpoint 2 is in no kernel that ran

// FAULT> run
// FAULT: run again to stop at the fault
// FAULT> run
// FAULT: Fault: illegal address
// FAULT-NEXT: [block (0,0,0), thread (9,0,0)
// FAULT> reverse-step 2
// FAULT: 9 int at =

// FINDING> catch finding
// FINDING> run
// FINDING: events.cu:10:{{.*}} [out-of-bounds]
// FINDING: [block (0,0,0), thread (9,0,0)
// FINDING> print/x at
// FINDING: = 0x10000000
// FINDING> reverse-continue
// FINDING: This is the start of the launch
// FINDING> continue
// FINDING: check found 1 problem

// Going back changes nothing: not the clock, an atomic's total, or what is printed.
// REPLAY> break 17 if threadIdx.x == 63
// REPLAY> run
// REPLAY> print times[3]
// REPLAY: $1 = [[TIME:[0-9]+]]
// REPLAY> reverse-next 2
// REPLAY> print *total
// REPLAY: $2 = 32
// REPLAY> print times[3]
// REPLAY: $3 = [[TIME]]
// REPLAY> info waves
// REPLAY: 0 0-31 at a barrier count at {{.*}}:17
// REPLAY-NEXT: * 1 0-31 active count at {{.*}}:15
// REPLAY> delete
// REPLAY> continue
// REPLAY: counted
// REPLAY-NEXT: total 64

// RUN: %debug HEAP %s -- count
// HEAP> break 19
// HEAP> run
// HEAP> reverse-step
// HEAP: error: this launch cannot go backwards, since it has called malloc

// A kernel without a breakpoint may have either engine.
// RUN: env LOCKSTEP_VERBOSE=1 LOCKSTEP_ENGINE=jit lockstep debug %s --batch -ex 'break stray' -ex run -- root 2>&1 | grep -i 'root.*jit'
// RUN: %status 2 lockstep debug %s --batch -ex 'break 4 if (' 2>&1 | grep 'expected a name or a number'
// RUN: %status 2 lockstep debug %s --batch -ex step 2>&1 | grep "start it with 'run'"
// RUN: echo hello | %status 2 lockstep debug %s --dap 2>&1 | grep 'expects the Debug Adapter Protocol'
