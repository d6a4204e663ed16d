// Managed variables are part of the program's code, so they are no leak.
// RUN: lockstep check --leaks --target gfx1100 %s
#include <hip/hip_runtime.h>

static __managed__ double terms[3] = {1, 2};
__global__ void sum() { terms[2] = terms[0] + terms[1]; }

int main() {
  sum<<<1, 1>>>();
  return hipDeviceSynchronize() != hipSuccess || terms[2] != 3;
}
