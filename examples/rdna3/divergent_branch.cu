// A branch on which lanes disagree. RDNA3 runs both sides in turn, with the other side's lanes
// switched off in EXEC. To see it:
//
//     lockstep build examples/rdna3/divergent_branch.cu --target gfx1100 --emit asm -o -
#include <cstdio>

__global__ void sortByParity(const int* values, int* halves, float* roots) {
  const int value = values[threadIdx.x];
  if (value % 2 == 0) {
    halves[threadIdx.x] = value / 2;
  } else {
    roots[threadIdx.x] = sqrtf(value);
  }
}

int main() {
  constexpr int kCount = 4;
  struct Data {
    int values[kCount], halves[kCount];
    float roots[kCount];
  }* data;
  cudaMallocManaged(&data, sizeof *data);
  *data = {{4, 9, 16, 25}};
  sortByParity<<<1, kCount>>>(data->values, data->halves, data->roots);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  for (int i = 0; i < kCount; ++i) {
    printf("%d: half %d, root %g\n", data->values[i], data->halves[i], data->roots[i]);
  }
  cudaFree(data);
}
