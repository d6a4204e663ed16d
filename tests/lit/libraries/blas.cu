// Expected values are worked out by hand from the definitions in cuBLAS's manual.
// RUN: lockstep run %s -lcublas
// RUN: lockstep check %s
// RUN: lockstep run %s --target gfx1100
#include <cublas_v2.h>

#include "Inputs/arrays.h"

cublasHandle_t handle;
const float zero = 0, one = 1, two = 2;
constexpr auto N = CUBLAS_OP_N, T = CUBLAS_OP_T;
constexpr auto kLower = CUBLAS_FILL_MODE_LOWER, kUpper = CUBLAS_FILL_MODE_UPPER;

void vectors() {
  Array<float> x{3, 0, -4}, y{1, 2, 3};
  float result = 0;
  int index = 0;
  assert(!cublasSnrm2(handle, 3, x, 1, &result) && result == 5);
  assert(!cublasSasum(handle, 2, x, 2, &result) && result == 7);
  assert(!cublasSdot(handle, 3, x, 1, y, -1, &result) && result == 5);
  assert(!cublasIsamax(handle, 3, x, 1, &index) && index == 3);
  assert(!cublasIsamin(handle, 3, x, 1, &index) && index == 2);
  assert(!cublasSaxpy(handle, 3, &two, x, 1, y, 1) && y.holds({7, 2, -5}));
  assert(!cublasSrot(handle, 3, x, 1, y, 1, &zero, &one));
  assert(x.holds({7, 2, -5}) && y.holds({-3, 0, 4}));
  assert(!cublasSswap(handle, 2, x, 2, y, 1) && x.holds({-3, 2, 0}) && y.holds({7, -5, 4}));

  Array<cuDoubleComplex> z{{1, 2}, {0, 1}};
  cuDoubleComplex product;
  assert(!cublasZdotc(handle, 2, z, 1, z, 1, &product) && product.x == 6 && product.y == 0);
  assert(!cublasZdotu(handle, 2, z, 1, z, 1, &product) && product.x == -4 && product.y == 4);
}

void matricesAndVectors() {
  // Column-major, with a row of padding: [1 2 3; 4 5 6].
  Array<float> a{1, 4, NAN, 2, 5, NAN, 3, 6, NAN}, x{1, 0, 1}, y{NAN, 9, NAN};
  assert(!cublasSgemv(handle, N, 2, 3, &one, a, 3, x, 1, &zero, y, 2) && y.holds({4, 9, 10}));
  assert(!cublasSsymv(handle, kUpper, 2, &one, a, 3, y, 1, &zero, x, 1) && x.holds({22, 53, 1}));
  assert(!cublasStrmv(handle, kLower, N, CUBLAS_DIAG_NON_UNIT, 2, a, 3, y, 1));
  assert(y.holds({4, 61, 10}));
  assert(!cublasStrsv(handle, kLower, N, CUBLAS_DIAG_UNIT, 2, a, 3, y, 1) && y.holds({4, 45, 10}));
  Array<float> c{1, 1, 1, 1}, u{1, 2};
  assert(!cublasSger(handle, 2, 2, &two, u, 1, u, 1, c, 2) && c.holds({3, 5, 5, 9}));
}

void matrices() {
  Array<float> a{1, 4, NAN, 2, 5, NAN, 3, 6, NAN}, b{1, 0, 1, 0, 1, 1}, c{NAN, 0, 0, 0};
  assert(!cublasSgemm(handle, N, N, 2, 2, 3, &two, a, 3, b, 3, &zero, c, 2));
  assert(c.holds({8, 20, 10, 22}));
  assert(!cublasGemmEx(handle, T, T, 2, 2, 3, &one, b, CUDA_R_32F, 3, a, CUDA_R_32F, 3, &one, c,
                       CUDA_R_32F, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  assert(c.holds({12, 25, 20, 33}));
  assert(!cublasSsyrk(handle, kLower, N, 2, 3, &one, a, 3, &zero, c, 2));
  assert(c.holds({14, 32, 20, 77}));
  Array<float> sides{1, 14, 2, 23};
  assert(!cublasStrsm(handle, CUBLAS_SIDE_LEFT, kLower, N, CUBLAS_DIAG_NON_UNIT, 2, 2, &one, a, 3,
                      sides, 2));
  assert(sides.holds({1, 2, 2, 3}));
  assert(!cublasSgeam(handle, T, N, 2, 2, &one, a, 3, &two, sides, 2, c, 2));
  assert(c.holds({3, 6, 8, 11}));
  assert(cublasSgemm(handle, N, N, 2, 2, 3, &one, a, 1, b, 3, &one, c, 2) ==
         CUBLAS_STATUS_INVALID_VALUE);
}

void batchesAndTypes() {
  Array<__half> a{1.0f, 2.0f, 3.0f, 4.0f};
  Array<float> c{0, 0};
  assert(!cublasGemmStridedBatchedEx(handle, T, N, 1, 1, 2, &one, a, CUDA_R_16F, 2, 2, a,
                                     CUDA_R_16F, 2, 0, &zero, c, CUDA_R_32F, 1, 1, 2,
                                     CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  assert(c.holds({5, 11}));

  Array<signed char> bytes{-128, 127, 1, 2};
  Array<int> sum{5};
  const int unit = 1;
  assert(!cublasGemmEx(handle, T, N, 1, 1, 4, &unit, bytes, CUDA_R_8I, 4, bytes, CUDA_R_8I, 4,
                       &unit, sum, CUDA_R_32I, 1, CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT));
  assert(sum.holds({128 * 128 + 127 * 127 + 5 + 5}));

  // [0 2; 4 4] needs its rows exchanged.
  Array<double> matrix{0, 4, 2, 4}, inverse{0, 0, 0, 0};
  Array<double*> matrices{matrix.data}, inverses{inverse.data};
  Array<int> pivots{0, 0}, info{-1};
  assert(!cublasDgetrfBatched(handle, 2, matrices, 2, pivots, info, 1));
  assert(matrix.holds({4, 0, 4, 2}) && pivots.holds({2, 2}) && info.holds({0}));
  assert(!cublasDgetriBatched(handle, 2, matrices, 2, pivots, inverses, 2, info, 1));
  assert(inverse.holds({-0.5, 0.5, 0.25, 0}));
}

__global__ void increment(float* value) { ++*value; }

// Scalars on the device are read when the stream gets there, each time that the graph runs.
void captured() {
  Array<float> factor{1}, x{1, 1}, sum{0};
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t runnable;
  assert(!cudaStreamCreate(&stream) && !cublasSetStream(handle, stream));
  assert(!cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE));
  assert(!cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  increment<<<1, 1, 0, stream>>>(factor);
  assert(!cublasSscal(handle, 2, factor, x, 1) && !cublasSasum(handle, 2, x, 1, sum));
  assert(!cudaStreamEndCapture(stream, &graph) && !cudaGraphInstantiate(&runnable, graph));
  assert(x.holds({1, 1}));
  assert(!cudaGraphLaunch(runnable, stream) && !cudaGraphLaunch(runnable, stream));
  assert(x.holds({6, 6}) && sum.holds({12}));
}

int main() {
  assert(!cublasCreate(&handle));
  vectors();
  matricesAndVectors();
  matrices();
  batchesAndTypes();
  captured();
  assert(!cublasDestroy(handle));
}
