#include "driver/fixture.h"

namespace lockstep::driver {
namespace {

constexpr CUmemLocation kDevice{CU_MEM_LOCATION_TYPE_DEVICE, 0};
constexpr CUmemAllocationProp kProperties{.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                          .location = kDevice};
constexpr CUmemAccessDesc kReadWrite{kDevice, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};

class MappingsTest : public DriverTest {
 protected:
  void SetUp() override {
    DriverTest::SetUp();
    OK(cuMemGetAllocationGranularity(&page, &kProperties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
    OK(cuMemAddressReserve(&base, 3 * page, 0, 0, 0));
    OK(cuMemCreate(&memory, page, &kProperties, 0));
    OK(cuMemMap(base, page, 0, memory, 0));
    OK(cuMemMap(base + page, page, 0, memory, 0));
  }

  size_t page = 0;
  CUdeviceptr base = 0;
  CUmemGenericAllocationHandle memory = 0;
};

TEST_F(MappingsTest, TwoViewsOfOneMemoryFormARingThatOutlivesItsHandle) {
  OK(cuMemRelease(memory));
  OK(cuMemSetAccess(base, 2 * page, &kReadWrite, 1));
  const std::array<unsigned, 2> across{1, 2};
  OK(cuMemcpyHtoD(base + page - 4, across.data(), sizeof across));
  OK(launch("append", nullptr, reinterpret_cast<void*>(base), 3));
  unsigned value = 0;
  OK(cuMemcpyDtoH(&value, base + page, 4));
  EXPECT_EQ(value, 23);

  EXPECT_EQ(cuMemAddressFree(base, 3 * page), CUDA_ERROR_INVALID_VALUE);
  OK(cuMemUnmap(base, 2 * page));
  OK(cuMemAddressFree(base, 3 * page));
}

TEST_F(MappingsTest, MisuseIsAnError) {
  EXPECT_EQ(cuMemcpy(base, reinterpret_cast<CUdeviceptr>(cells), 4), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemMap(base + page, page, 0, memory, 0), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemSetAccess(base, 3 * page, &kReadWrite, 1), CUDA_ERROR_INVALID_VALUE);
  EXPECT_EQ(cuMemUnmap(base, page / 2), CUDA_ERROR_INVALID_VALUE);

  const CUmemAccessDesc readOnly{kDevice, CU_MEM_ACCESS_FLAGS_PROT_READ};
  OK(cuMemSetAccess(base, page, &readOnly, 1));
  EXPECT_EQ(cuMemFree(base), CUDA_ERROR_INVALID_VALUE);
  OK(launch("append", nullptr, reinterpret_cast<void*>(base), 3));
  EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS);
}

}  // namespace
}  // namespace lockstep::driver
