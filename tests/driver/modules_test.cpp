#include <dlfcn.h>

#include "driver/fixture.h"

namespace lockstep::driver {
namespace {

using Modules = DriverTest;
using testing::HasSubstr;

TEST_F(Modules, MalformedPtxIsPlacedInTheLog) {
  std::array<char, 200> log{};
  std::array names{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size())};
  CUmodule bad = nullptr;
  EXPECT_EQ(cuModuleLoadDataEx(&bad, (kPtxHeader + ".entry k( {").c_str(), 2, names.data(),
                               values.data()),
            CUDA_ERROR_INVALID_PTX);
  EXPECT_THAT(log.data(), HasSubstr(":4:"));
}

TEST_F(Modules, AQueuedLaunchOutlivesItsModuleButTheHandleDoesNot) {
  CUfunction function = kernel("append");
  close(nullptr);
  OK(launch("append", nullptr, cells, 4));
  OK(cuModuleUnload(module));
  open();
  OK(cuCtxSynchronize());
  EXPECT_EQ(cells[0], 4);
  EXPECT_EQ(cuFuncLoad(function), CUDA_ERROR_INVALID_HANDLE);
}

TEST_F(Modules, PackedArgumentsFollowTheParameterInfo) {
  size_t offset = 0;
  size_t size = 0;
  INVALID(cuFuncGetParamInfo(kernel("append"), 2, &offset, &size));
  OK(cuFuncGetParamInfo(kernel("append"), 1, &offset, &size));
  EXPECT_EQ(offset, 8);
  std::array<uint64_t, 2> packed{reinterpret_cast<uint64_t>(cells), 6};
  size += offset;
  std::array<void*, 5> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, packed.data(),
                             CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  OK(cuLaunchKernel(kernel("append"), 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra.data()));
  OK(cuCtxSynchronize());
  EXPECT_EQ(cells[0], 6);
}

TEST_F(Modules, LargeSharedMemoryNeedsOptingIn) {
  unsigned digit = 1;
  std::array<void*, 2> arguments{&cells, &digit};
  const CUlaunchConfig config{1, 1, 1, 1, 1, 1, 60000, nullptr, nullptr, 0};
  CUfunction function = kernel("append");
  INVALID(cuLaunchKernelEx(&config, function, arguments.data(), nullptr));
  INVALID(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1 << 20));
  OK(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 60000));
  OK(cuLaunchKernelEx(&config, function, arguments.data(), nullptr));
  int blocks = 0;
  OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, 32, 60000));
  EXPECT_EQ(blocks, 2);  // sm_80 has 164 KiB.
}

TEST_F(Modules, LinkedFilesLoadAsALibrary) {
  std::array files{kPtxHeader + ".visible .global .u32 answer = 41;",
                   kPtxHeader + R"(.extern .global .u32 answer;
                       .visible .entry bump() { red.global.add.u32 [answer], 1; ret; })"};
  CUlinkState link = nullptr;
  OK(cuLinkCreate(0, nullptr, nullptr, &link));
  for (std::string& file : files) {
    OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, file.data(), file.size(), "", 0, nullptr, nullptr));
  }
  void* image = nullptr;
  CUlibrary library = nullptr;
  OK(cuLinkComplete(link, &image, nullptr));
  OK(cuLibraryLoadData(&library, image, nullptr, nullptr, 0, nullptr, nullptr, 0));
  OK(cuLinkDestroy(link));

  CUkernel bump = nullptr;
  CUdeviceptr answer = 0;
  EXPECT_EQ(cuLibraryGetKernel(&bump, library, "absent"), CUDA_ERROR_NOT_FOUND);
  OK(cuLibraryGetKernel(&bump, library, "bump"));
  OK(cuLibraryGetGlobal(&answer, nullptr, library, "answer"));
  OK(cuLaunchKernel(reinterpret_cast<CUfunction>(bump), 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr,
                    nullptr));
  OK(cuMemcpyDtoH(cells, answer, 4));
  EXPECT_EQ(cells[0], 42);
  CUmodule itsModule = nullptr;
  OK(cuLibraryGetModule(&itsModule, library));
  INVALID(cuModuleGetGlobal(nullptr, nullptr, itsModule, "answer"));
  EXPECT_EQ(cuModuleUnload(itsModule), CUDA_ERROR_NOT_PERMITTED);
  OK(cuLibraryUnload(library));
}

void* entryPoint(const char* name, int version, unsigned flags = 0) {
  void* address = nullptr;
  EXPECT_EQ(cuGetProcAddress(name, &address, version, flags, nullptr), CUDA_SUCCESS);
  return address;
}

TEST(EntryPoints, AreChosenByVersion) {
  const auto symbol = [](const char* name) { return dlsym(RTLD_DEFAULT, name); };
  EXPECT_EQ(entryPoint("cuCtxCreate", 3020), symbol("cuCtxCreate_v2"));
  EXPECT_EQ(entryPoint("cuCtxCreate", 12050), symbol("cuCtxCreate_v4"));
  EXPECT_EQ(entryPoint("cuCtxSynchronize", 12090), symbol("cuCtxSynchronize"));
  EXPECT_EQ(entryPoint("cuCtxSynchronize", 13000), symbol("cuCtxSynchronize_v2"));
  EXPECT_EQ(entryPoint("cuMemcpyHtoD", 13000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM),
            symbol("cuMemcpyHtoD_v2_ptds"));
  EXPECT_EQ(entryPoint("cuserid", 13000), nullptr);
  EXPECT_EQ(entryPoint("cuMemcpyBatchAsync", 12080), symbol("cuMemcpyBatchAsync"));
}

TEST(EntryPoints, AMissingOneNamesItself) {
  testing::internal::CaptureStderr();
  EXPECT_EQ(reinterpret_cast<CUresult (*)()>(entryPoint("cuMulticastCreate", 13000))(),
            CUDA_ERROR_NOT_SUPPORTED);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("cuMulticastCreate"));
}

}  // namespace
}  // namespace lockstep::driver
