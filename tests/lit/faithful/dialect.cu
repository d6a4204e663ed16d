// What nvcc takes as it is.
// RUN: lockstep run %s
// RUN: lockstep-nvcc -E -rdc=true -G %s | FileCheck %s
// CHECK: relocatable_and_debugged
#include <type_traits>

#if defined(__CUDACC_RDC__) && defined(__CUDACC_DEBUG__)
int relocatable_and_debugged;
#endif

static_assert(std::is_integral_v<__int128>, "the dialect is GNU's");

struct Policy {
  using Number = int;
  template <int kFactor>
  __device__ int times(int x) {
    return kFactor * x;
  }
  template <class T>
  using Storage = T[2];
};

#define TENFOLD(policy, x) policy.times<(2 > 1 ? 10 : 0)>(x)

template <class P>
__global__ void store(int* out) {
  typename P::Storage<int> cells{4, 2};
  P::Number number = TENFOLD(P(), cells[0]) + cells[1];
  *out = number;
}

int main() {
  int* out;
  cudaMallocManaged(&out, 4);
  store<Policy><<<1, 1>>>(out);
  cudaDeviceSynchronize();
  for (const int wanted : {42}) assert(*out == wanted);
}
