// Variables whose initial values name one another.
// RUN: %everywhere %s
#include "lanes.h"

struct State {
  int label;
  const State* next;
};
extern __device__ State odd;
__device__ State even{10, &odd};
__device__ State odd{11, &even};

__global__ void walk(int* labels) {
  const State* state = &even;
  for (unsigned step = 0; step < threadIdx.x; ++step) state = state->next;
  labels[threadIdx.x] = state->label;
}

int main() {
  int* labels = managed<int>({});
  walk<<<1, 4>>>(labels);
  assert(outcome() == cudaSuccess && labels[2] == 10 && labels[3] == 11);
}
