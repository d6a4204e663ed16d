#include "driver/fixture.h"

namespace lockstep::driver {
namespace {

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

  INVALID(cuMemAddressFree(base, 3 * page));
  OK(cuMemUnmap(base, 2 * page));
  OK(cuMemAddressFree(base, 3 * page));
}

TEST_F(MappingsTest, MisuseIsAnError) {
  INVALID(cuMemcpy(base, cell(0), 4));
  INVALID(cuMemMap(base + page, page, 0, memory, 0));
  INVALID(cuMemSetAccess(base, 3 * page, &kReadWrite, 1));
  INVALID(cuMemUnmap(base, page / 2));

  const CUmemAccessDesc readOnly{kDevice, CU_MEM_ACCESS_FLAGS_PROT_READ};
  OK(cuMemSetAccess(base, page, &readOnly, 1));
  INVALID(cuMemFree(base));
  OK(launch("append", nullptr, reinterpret_cast<void*>(base), 3));
  EXPECT_EQ(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS);
}

TEST_F(MappingsTest, TheRangeOfAPointerIsItsReservation) {
  OK(cuMemSetAccess(base + page, page, &kReadWrite, 1));
  CUdeviceptr start = 0;
  size_t bytes = 0;
  OK(cuPointerGetAttribute(&start, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, base + page));
  OK(cuPointerGetAttribute(&bytes, CU_POINTER_ATTRIBUTE_RANGE_SIZE, base + page));
  EXPECT_EQ(std::pair(start, bytes), std::pair(base, 3 * page));
}

TEST_F(MappingsTest, CreatedMemoryIsNoLongerAvailable) {
  size_t before = 0;
  size_t after = 0;
  OK(cuMemGetInfo(&before, nullptr));
  OK(cuMemCreate(&memory, page, &kProperties, 0));
  OK(cuMemGetInfo(&after, nullptr));
  EXPECT_EQ(before - after, page);
}

}  // namespace
}  // namespace lockstep::driver
