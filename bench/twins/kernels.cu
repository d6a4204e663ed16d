// The CUDA twins of the Rust examples, as CUDA is commonly written: 32-bit indices, and no checks
// of bounds but the one that the algorithm needs. It takes and prints the same as kernels.rs.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <vector>

constexpr int kBlock = 256;
constexpr int kTile = 16;
constexpr unsigned kLaunches = 7;

__global__ void vectorAdd(const float* a, const float* b, float* sum, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) sum[i] = a[i] + b[i];
}

template <class Function>
__global__ void map(const float* input, float* output, int n, Function function) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) output[i] = function(input[i]);
}

__global__ void sum(const unsigned* input, int n, unsigned* total) {
  __shared__ unsigned partial[kBlock];
  const int own = threadIdx.x, i = blockIdx.x * blockDim.x + own;
  partial[own] = i < n ? input[i] : 0;
  for (int half = kBlock / 2; half > 0; half /= 2) {
    __syncthreads();
    if (own < half) partial[own] += partial[own + half];
  }
  if (own == 0) atomicAdd(total, partial[0]);
}

__global__ void multiply(const float* a, const float* b, float* product, int n) {
  __shared__ float aTile[kTile][kTile], bTile[kTile][kTile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int column = blockIdx.x * blockDim.x + x, row = blockIdx.y * blockDim.y + y;
  float sum = 0;
  for (int start = 0; start < n; start += kTile) {
    aTile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    bTile[y][x] = start + y < n && column < n ? b[(start + y) * n + column] : 0;
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum = fmaf(aTile[y][k], bTile[k][x], sum);
    __syncthreads();
  }
  if (row < n && column < n) product[row * n + column] = sum;
}

template <class T>
T* filled(T value, int length) {
  T* buffer = nullptr;
  cudaMalloc(&buffer, length * sizeof(T));
  cudaMemcpy(buffer, std::vector<T>(length, value).data(), length * sizeof(T), cudaMemcpyDefault);
  return buffer;
}

template <class T>
bool allEqual(const T* buffer, int length, T wanted) {
  std::vector<T> values(length);
  cudaMemcpy(values.data(), buffer, length * sizeof(T), cudaMemcpyDefault);
  return std::count(values.begin(), values.end(), wanted) == length;
}

template <class Launch>
double fastest(Launch launch) {
  double best = HUGE_VAL;
  for (unsigned round = 0; round < kLaunches; ++round) {
    const std::clock_t start = std::clock();
    launch();
    cudaDeviceSynchronize();
    best = std::min(best, double(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return best;
}

void report(const char* name, double seconds, bool isRight) {
  std::printf("%s %.9f %s\n", name, seconds, isRight ? "ok" : "WRONG");
  if (!isRight) std::exit(1);
}

int main(int argc, char** argv) {
  const double scale = argc > 1 ? std::atof(argv[1]) : 1;
  const int n = scale * (1 << 22), blocks = (n + kBlock - 1) / kBlock;
  float *a = filled(2.0f, n), *b = filled(3.0f, n), *out = filled(0.0f, n);

  double seconds = fastest([&] { vectorAdd<<<blocks, kBlock>>>(a, b, out, n); });
  report("vector_add", seconds, allEqual(out, n, 5.0f));
  report("indexed_add", seconds, true);  // Two Rust kernels have this twin.

  float factor = 2.5f, offset = 1.0f;
  const auto function = [=] __device__(float x) { return fmaf(x, factor, offset); };
  seconds = fastest([&] { map<<<blocks, kBlock>>>(a, out, n, function); });
  report("closure_map", seconds, allEqual(out, n, 6.0f));

  unsigned *ones = filled(1u, n), *total = filled(0u, 1);
  seconds = fastest([&] { sum<<<blocks, kBlock>>>(ones, n, total); });
  report("reduction", seconds, allEqual(total, 1, kLaunches * n));

  const int side = 400 * std::cbrt(scale), tiles = (side + kTile - 1) / kTile;
  a = filled(2.0f, side * side), b = filled(3.0f, side * side), out = filled(0.0f, side * side);
  seconds = fastest([&] { multiply<<<dim3(tiles, tiles), dim3(kTile, kTile)>>>(a, b, out, side); });
  report("matrix_product", seconds, allEqual(out, side * side, 6.0f * side));
}
