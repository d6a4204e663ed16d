// RUN: lockstep run %s -lnvrtc -lcuda | FileCheck %s
// CHECK: bad.cu:1:{{.*}} error: {{.*}} 'missing'
// CHECK: 142
#include <cuda.h>
#include <nvrtc.h>

#include <string>

std::string textOf(nvrtcProgram program, nvrtcResult (*measure)(nvrtcProgram, size_t*),
                   nvrtcResult (*get)(nvrtcProgram, char*)) {
  size_t bytes = 0;
  assert(!measure(program, &bytes));
  std::string text(bytes, 'x');
  assert(!get(program, text.data()) && text.back() == '\0');
  return text;
}

int main() {
  nvrtcProgram program;
  assert(!nvrtcCreateProgram(&program, "__global__ void k() { missing(); }", "bad.cu", 0, 0, 0));
  const char* unknown = "--no-such-option";
  assert(nvrtcCompileProgram(program, 1, &unknown) == NVRTC_ERROR_INVALID_OPTION);
  assert(nvrtcCompileProgram(program, 0, nullptr) == NVRTC_ERROR_COMPILATION);
  puts(textOf(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog).c_str());
  assert(!nvrtcDestroyProgram(&program));

  // A function without a qualifier is the device's here, as one of the options asks.
  const char *header = "int twice(int x) { return 2 * x; }", *name = "twice.h", *symbol = nullptr;
  const char* source = R"(
    #include "twice.h"
    typedef unsigned long long uint64_t;
    namespace std { template <class A, class B> struct is_same {}; }
    __device__ uint64_t time;
    static __constant__ int added;
    template <int kValue> __global__ void show() { printf("%d\n", twice(kValue) + EXTRA + added); })";
  const char* options[] = {"--gpu-architecture=compute_75", "-DEXTRA=2", "-default-device"};
  assert(!nvrtcCreateProgram(&program, source, "good.cu", 1, &header, &name));
  assert(!nvrtcAddNameExpression(program, "show<20>"));
  assert(!nvrtcCompileProgram(program, 3, options));
  assert(!nvrtcGetLoweredName(program, "show<20>", &symbol));
  assert(std::string(symbol) == "_Z4showILi20EEvv");

  CUmodule module;
  CUfunction kernel;
  assert(!cudaFree(nullptr));
  assert(!cuModuleLoadData(&module, textOf(program, nvrtcGetPTXSize, nvrtcGetPTX).c_str()));
  assert(!cuModuleGetFunction(&kernel, module, symbol));
  CUdeviceptr added;
  assert(!cuModuleGetGlobal(&added, nullptr, module, "added") && !cuMemsetD32(added, 100, 1));
  assert(!cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0) && !cuCtxSynchronize());
}
