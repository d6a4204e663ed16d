// hipRTC, hipBLAS and hipRAND, and the calls whose structures HIP lays out in its own way.
// RUN: lockstep run %s --target gfx1100 -lhiprtc -lhipblas -lhiprand | FileCheck %s
// RUN: lockstep run %s --target sm_80 | FileCheck %s
#include <hip/hip_runtime.h>
#include <hip/hiprtc.h>
#include <hipblas/hipblas.h>
#include <hiprand/hiprand_kernel.h>

#include <vector>

__global__ void add(int* to, int amount) { to[threadIdx.x] += amount; }

__global__ void draw(unsigned* to) {
  hiprandStatePhilox4_32_10_t state;
  hiprand_init(0, 0, 0, &state);
  *to = hiprand(&state);
}

void compile(int* words) {
  const char* source = "template <int N> __global__ void put(int* to) { *to = N * EXTRA; }";
  const char* option = "-DEXTRA=6";
  hiprtcProgram program;
  hiprtcCreateProgram(&program, source, "put.hip", 0, nullptr, nullptr);
  hiprtcAddNameExpression(program, "put<7>");
  // CHECK: HIPRTC_SUCCESS
  puts(hiprtcGetErrorString(hiprtcCompileProgram(program, 1, &option)));
  size_t bytes = 0;
  hiprtcGetCodeSize(program, &bytes);
  std::vector<char> code(bytes);
  hiprtcGetCode(program, code.data());
  const char* symbol = "";
  hiprtcGetLoweredName(program, "put<7>", &symbol);
  hipModule_t module;
  hipFunction_t function;
  hipModuleLoadData(&module, code.data());
  hipModuleGetFunction(&function, module, symbol);
  void* arguments[] = {&words};
  hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
  hipDeviceSynchronize();
  // CHECK-NEXT: _Z3putILi7EEvPi 42
  printf("%s %d\n", symbol, *words);
}

void multiply(float* x) {
  const float a[] = {1, 2, 3, 4}, one = 1, zero = 0;
  memcpy(x, a, sizeof a);
  hipblasHandle_t blas;
  hipblasCreate(&blas);
  hipblasSgemm(blas, HIPBLAS_OP_T, HIPBLAS_OP_N, 2, 2, 2, &one, x, 2, x, 2, &zero, x + 4, 2);
  hipblasGemmEx(blas, HIPBLAS_OP_N, HIPBLAS_OP_N, 2, 2, 2, &one, x, HIPBLAS_R_32F, 2, x, HIP_R_32F,
                2, &zero, x + 8, HIPBLAS_R_32F, 2, HIPBLAS_COMPUTE_32F, HIPBLAS_GEMM_DEFAULT);
  hipblasStrmv(blas, HIPBLAS_FILL_MODE_UPPER, HIPBLAS_OP_N, HIPBLAS_DIAG_UNIT, 2, x, 2, x + 10, 1);
  hipDeviceSynchronize();
  // CHECK-NEXT: 5 11 11 25 7 10 81 22
  for (int index = 4; index < 12; ++index) printf("%g ", x[index]);
  // CHECK-NEXT: HIPBLAS_STATUS_INVALID_VALUE
  printf("\n%s\n", hipblasStatusToString(hipblasSgemm(blas, HIPBLAS_OP_N, HIPBLAS_OP_N, -1, 2, 2,
                                                      &one, x, 2, x, 2, &zero, x, 2)));
}

void generate(unsigned* words) {
  hiprandGenerator_t generator;
  hiprandCreateGenerator(&generator, HIPRAND_RNG_PSEUDO_PHILOX4_32_10);
  hiprandSetPseudoRandomGeneratorSeed(generator, 0);
  hiprandGenerate(generator, words, 1);
  draw<<<1, 1>>>(words + 1);
  hipDeviceSynchronize();
  // Random123's first known answer for Philox.
  // CHECK-NEXT: 6627e8d5 6627e8d5
  printf("%x %x\n", words[0], words[1]);
}

void buildGraph(int* words) {
  int amount = 5;
  void* arguments[] = {&words, &amount};
  hipMemsetParams fill{};
  fill.dst = words, fill.elementSize = 4, fill.width = 3, fill.height = 1, fill.value = 10;
  hipGraphNodeParams launch{hipGraphNodeTypeKernel};
  launch.kernel.func = (void*)add, launch.kernel.kernelParams = arguments;
  launch.kernel.gridDim = 1, launch.kernel.blockDim = 2;
  hipGraph_t graph;
  hipGraphNode_t first, second;
  hipGraphExec_t executable;
  hipGraphCreate(&graph, 0);
  hipGraphAddMemsetNode(&first, graph, nullptr, 0, &fill);
  hipGraphAddNode(&second, graph, &first, 1, &launch);
  hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
  hipGraphLaunch(executable, nullptr);
  hipDeviceSynchronize();
  hipKernelNodeParams found;
  hipGraphKernelNodeGetParams(second, &found);
  // CHECK-NEXT: 15 15 10 in blocks of 2
  printf("%d %d %d in blocks of %u\n", words[0], words[1], words[2], found.blockDim.x);
}

int main() {
  void* memory;
  hipHostMalloc(&memory, 64, hipHostMallocNonCoherent);
  compile((int*)memory);
  multiply((float*)memory);
  generate((unsigned*)memory);
  buildGraph((int*)memory);
  // CHECK-NEXT: hipSuccess
  puts(hipGetErrorName(hipGetLastError()));
}
