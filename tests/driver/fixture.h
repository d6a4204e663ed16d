// A fresh context for each test of the driver API, with a few kernels.
#pragma once

#include <cuda.h>
#include <gmock/gmock.h>

#include <array>
#include <atomic>
#include <string>

#define OK(call) ASSERT_EQ(call, CUDA_SUCCESS)
#define INVALID(call) EXPECT_EQ(call, CUDA_ERROR_INVALID_VALUE)

namespace lockstep::driver {

inline const std::string kPtxHeader = ".version 7.0\n.target sm_80\n.address_size 64\n";

constexpr CUmemLocation kDevice{CU_MEM_LOCATION_TYPE_DEVICE, 0};
constexpr CUmemLocation kHost{CU_MEM_LOCATION_TYPE_HOST, 0};

/// Each kernel takes a pointer and a number.
inline const std::string kKernels = kPtxHeader + R"(
// *p = *p * 10 + n
.visible .entry append(.param .u64 p, .param .u32 n) {
  .reg .b64 %a; .reg .b32 %n, %v;
  ld.param.u64 %a, [p]; ld.param.u32 %n, [n];
  ld.global.u32 %v, [%a]; mad.lo.u32 %v, %v, 10, %n; st.global.u32 [%a], %v;
  ret;
}
// Adds 1 to *p, then waits until it is at least n.
.visible .entry meet(.param .u64 p, .param .u32 n) {
  .reg .b64 %a; .reg .b32 %n, %v; .reg .pred %more;
  ld.param.u64 %a, [p]; ld.param.u32 %n, [n];
  red.global.add.u32 [%a], 1;
again:
  ld.volatile.global.u32 %v, [%a]; setp.lt.u32 %more, %v, %n; @%more bra again;
  ret;
}
)";

class DriverTest : public testing::Test {
 protected:
  void SetUp() override {
    OK(cuInit(0));
    OK(cuCtxCreate(&context, nullptr, 0, 0));
    OK(cuModuleLoadData(&module, kKernels.c_str()));
    OK(cuMemAllocHost(reinterpret_cast<void**>(&cells), 64));
  }

  void TearDown() override { OK(cuCtxDestroy(context)); }

  CUfunction kernel(const char* name) const {
    CUfunction function = nullptr;
    EXPECT_EQ(cuModuleGetFunction(&function, module, name), CUDA_SUCCESS);
    return function;
  }

  CUresult launch(const char* name, CUstream stream, const void* pointer, unsigned number,
                  unsigned blocks = 1) const {
    std::array<void*, 2> arguments{&pointer, &number};
    return cuLaunchKernel(kernel(name), blocks, 1, 1, 1, 1, 1, 0, stream, arguments.data(),
                          nullptr);
  }

  /// Holds up `stream` until open() is called.
  void close(CUstream stream) const { OK(launch("meet", stream, &cells[15], 1000)); }
  void open() const { cells[15] += 1000; }

  CUdeviceptr cell(size_t index) const { return reinterpret_cast<CUdeviceptr>(&cells[index]); }

  static CUstream newStream(unsigned flags = CU_STREAM_DEFAULT) {
    CUstream stream = nullptr;
    EXPECT_EQ(cuStreamCreate(&stream, flags), CUDA_SUCCESS);
    return stream;
  }

  static CUevent newEvent(unsigned flags = CU_EVENT_DEFAULT) {
    CUevent event = nullptr;
    EXPECT_EQ(cuEventCreate(&event, flags), CUDA_SUCCESS);
    return event;
  }

  CUcontext context = nullptr;
  CUmodule module = nullptr;
  std::atomic<unsigned>* cells = nullptr;  ///< 16 of them, in pinned memory, zero at first.
};

}  // namespace lockstep::driver
