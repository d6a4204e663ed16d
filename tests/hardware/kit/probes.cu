// Asks what NVIDIA's documents leave open. Without an argument it lists the probes; with the name
// of one it prints the answer. Each needs a process of its own, since a fault is final.
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <map>
#include <string>

namespace {

void say(cudaError_t error) { printf("%s\n", cudaGetErrorName(error)); }

void sayOutcome() {
  say(cudaGetLastError());
  say(cudaDeviceSynchronize());
}

int* managed() {
  int* words = nullptr;
  cudaMallocManaged(&words, 1024);
  return static_cast<int*>(memset(words, 0, 1024));
}

void sayWords(const int* words, int count) {
  sayOutcome();
  for (int index = 0; index < count; ++index) printf("%#x\n", words[index]);
}

__device__ int plain = 5;
__managed__ int common = 7;

__global__ void nothing() {}
__global__ void print() { printf("printed\n"); }
__global__ void trap() { __trap(); }
__global__ void store(int* place) { *place = 1; }
__global__ void allocate(void** out, size_t bytes) { *out = malloc(bytes); }
__global__ void count(int* out) { out[0] = ++plain, out[1] = ++common; }

__global__ void storeShared(int index) {
  __shared__ volatile int words[4];
  words[index] = 1;
}

__global__ void atomicOnLocal(int* out, int isLocal) {
  int own[2] = {};
  atomicAdd(isLocal ? own + threadIdx.x : out, 1);
  *out = own[0];
}

__global__ void shuffleFromAbsentLane(int* out) {
  out[threadIdx.x] = __shfl_sync(3, int(threadIdx.x) + 7, 20);
}

__global__ void addSubnormals(float* out) {
  __shared__ float cell;
  cell = 0;
  atomicAdd(&cell, 1e-40F);
  atomicAdd(out, 1e-40F);
  out[1] = cell;
}

__global__ void divide(int* out, int zero) { out[0] = 7 / zero, out[1] = 7 % zero; }

__device__ __noinline__ int descend(int depth) {
  volatile int frame[16];
  frame[depth % 16] = depth;
  return depth == 0 ? 0 : descend(depth - 1) + frame[depth % 16];
}
__global__ void recurse(int* out, int depth) { *out = descend(depth); }

void sayLimit(cudaLimit limit) {
  size_t value = 0;
  say(cudaDeviceGetLimit(&value, limit));
  printf("%zu\n", value);
}

void recurseTo(int depth, size_t stackBytes = 0) {
  if (stackBytes != 0) say(cudaDeviceSetLimit(cudaLimitStackSize, stackBytes));
  recurse<<<1, 1>>>(managed(), depth);
  sayOutcome();
}

std::map<std::string, void (*)()> probes() {
  static void* pointer = nullptr;
  static int host[4];
  return {
      {"managed_of_no_bytes", [] { say(cudaMallocManaged(&pointer, 0)); }},
      {"pinned_of_no_bytes", [] { say(cudaMallocHost(&pointer, 0)); }},
      {"row_wider_than_pitch",
       [] { say(cudaMemcpy2D(managed(), 2, host, 2, 4, 1, cudaMemcpyDefault)); }},
      {"copy_past_the_end",
       [] {
         cudaMalloc(&pointer, 4);
         say(cudaMemcpy(pointer, host, 16, cudaMemcpyDefault));
       }},
      {"copy_the_wrong_way",
       [] {
         cudaMalloc(&pointer, 4);
         say(cudaMemcpy(pointer, managed(), 4, cudaMemcpyDeviceToHost));
       }},
      {"free_twice",
       [] {
         cudaMalloc(&pointer, 4);
         cudaFree(pointer);
         say(cudaFree(pointer));
       }},
      {"free_the_middle", [] { say(cudaFree(managed() + 1)); }},
      {"free_after_reset",
       [] {
         cudaMalloc(&pointer, 4);
         cudaDeviceReset();
         say(cudaFree(pointer));
       }},
      {"copy_from_device_heap",
       [] {
         auto* slot = reinterpret_cast<void**>(managed());
         allocate<<<1, 1>>>(slot, 4);
         sayOutcome();
         say(cudaMemcpy(host, *slot, 4, cudaMemcpyDeviceToHost));
       }},
      {"variables_after_reset",
       [] {
         count<<<1, 1>>>(managed());
         cudaDeviceReset();
         int* out = managed();
         count<<<1, 1>>>(out);
         sayWords(out, 2);
       }},
      {"reset_after_fault",
       [] {
         trap<<<1, 1>>>();
         sayOutcome();
         say(cudaDeviceReset());
         nothing<<<1, 1>>>();
         sayOutcome();
       }},
      {"late_printf_limit",
       [] {
         print<<<1, 1>>>();
         sayOutcome();
         say(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 1 << 22));
       }},
      {"late_heap_limit",
       [] {
         allocate<<<1, 1>>>(reinterpret_cast<void**>(managed()), 4);
         sayOutcome();
         say(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 1 << 24));
       }},
      {"stack_limit", [] { sayLimit(cudaLimitStackSize); }},
      {"heap_limit", [] { sayLimit(cudaLimitMallocHeapSize); }},
      {"printf_limit", [] { sayLimit(cudaLimitPrintfFifoSize); }},
      {"stack_depth_8", [] { recurseTo(8); }},
      {"stack_depth_16", [] { recurseTo(16); }},
      {"stack_depth_64", [] { recurseTo(64); }},
      {"stack_depth_1000", [] { recurseTo(1000); }},
      {"stack_depth_1000_with_room", [] { recurseTo(1000, 128 << 10); }},
      {"empty_grid",
       [] {
         nothing<<<0, 1>>>();
         sayOutcome();
       }},
      {"large_block",
       [] {
         nothing<<<1, 1025>>>();
         sayOutcome();
       }},
      {"tall_grid",
       [] {
         nothing<<<dim3(1, 65536), 1>>>();
         sayOutcome();
       }},
      {"shared_without_asking",
       [] {
         nothing<<<1, 1, 49153>>>();
         sayOutcome();
       }},
      {"null_store",
       [] {
         store<<<1, 1>>>(nullptr);
         sayOutcome();
       }},
      {"misaligned_store",
       [] {
         store<<<1, 1>>>(reinterpret_cast<int*>(reinterpret_cast<char*>(managed()) + 1));
         sayOutcome();
       }},
      {"shared_just_past_the_end",
       [] {
         storeShared<<<1, 1>>>(4);
         sayOutcome();
       }},
      {"shared_far_past_the_end",
       [] {
         storeShared<<<1, 1>>>(1 << 18);
         sayOutcome();
       }},
      {"atomic_on_local",
       [] {
         atomicOnLocal<<<1, 1>>>(managed(), 1);
         sayOutcome();
       }},
      {"shuffle_from_absent_lane",
       [] {
         int* out = managed();
         shuffleFromAbsentLane<<<1, 2>>>(out);
         sayWords(out, 2);
       }},
      {"subnormal_atomics",
       [] {
         int* out = managed();
         addSubnormals<<<1, 1>>>(reinterpret_cast<float*>(out));
         sayWords(out, 2);
       }},
      {"division_by_zero",
       [] {
         int* out = managed();
         divide<<<1, 1>>>(out, 0);
         sayWords(out, 2);
       }},
      {"time_of_unrecorded_events",
       [] {
         cudaEvent_t event;
         float time;
         cudaEventCreate(&event);
         say(cudaEventElapsedTime(&time, event, event));
       }},
  };
}

}  // namespace

int main(int count, char** arguments) {
  for (const auto& [name, probe] : probes()) {
    if (count == 1) puts(name.c_str());
    if (count == 2 && name == arguments[1]) probe();
  }
}
