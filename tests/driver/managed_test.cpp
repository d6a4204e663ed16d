#include "driver/fixture.h"

namespace lockstep::driver {
namespace {

constexpr size_t kPage = 4096;

class Managed : public DriverTest {
 protected:
  void SetUp() override {
    DriverTest::SetUp();
    OK(cuMemAllocManaged(&start, 4 * kPage, CU_MEM_ATTACH_GLOBAL));
    pages = (start + kPage - 1) / kPage * kPage;
  }

  int attributeOf(CUmem_range_attribute attribute, size_t firstPage, size_t count) const {
    int value = 99;
    EXPECT_EQ(
        cuMemRangeGetAttribute(&value, 4, attribute, pages + firstPage * kPage, count * kPage),
        CUDA_SUCCESS);
    return value;
  }

  CUdeviceptr start = 0;
  CUdeviceptr pages = 0;  ///< Three whole ones.
};

TEST_F(Managed, AdviceCoversWholePagesAndIsReportedWhereAllAgree) {
  OK(cuMemAdvise(pages + kPage - 1, 2, CU_MEM_ADVISE_SET_READ_MOSTLY, {}));
  EXPECT_EQ(attributeOf(CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, 0, 2), 1);
  EXPECT_EQ(attributeOf(CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, 0, 3), 0);

  OK(cuMemAdvise(pages, 3 * kPage, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, kDevice));
  OK(cuMemAdvise(pages + kPage, 1, CU_MEM_ADVISE_SET_PREFERRED_LOCATION, kHost));
  EXPECT_EQ(attributeOf(CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION, 2, 1), 0);
  EXPECT_EQ(attributeOf(CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION, 1, 1), CU_DEVICE_CPU);
  EXPECT_EQ(attributeOf(CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION, 0, 3), CU_DEVICE_INVALID);

  EXPECT_EQ(attributeOf(CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION, 0, 1), CU_DEVICE_INVALID);
  OK(cuMemPrefetchAsync(pages, kPage, kHost, 0, nullptr));
  EXPECT_EQ(attributeOf(CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE, 0, 1), kHost.type);

  std::array<int, 3> devices{};
  OK(cuMemAdvise(pages, kPage, CU_MEM_ADVISE_SET_ACCESSED_BY, kDevice));
  OK(cuMemRangeGetAttribute(devices.data(), 12, CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY, pages, kPage));
  EXPECT_THAT(devices, testing::ElementsAre(0, CU_DEVICE_INVALID, CU_DEVICE_INVALID));
}

TEST_F(Managed, MisuseIsAnError) {
  uint64_t value = 0;
  INVALID(cuMemRangeGetAttribute(&value, 8, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, start, 1));
  INVALID(cuMemRangeGetAttribute(&value, 4, CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY, cell(0), 1));
  INVALID(
      cuMemAdvise(start, 1, CU_MEM_ADVISE_SET_ACCESSED_BY, {CU_MEM_LOCATION_TYPE_HOST_NUMA, 0}));
  INVALID(cuMemPrefetchAsync(start, 1, {}, 0, nullptr));
  EXPECT_EQ(cuMemPrefetchAsync(start, 1, {kDevice.type, 1}, 0, nullptr), CUDA_ERROR_INVALID_DEVICE);
  INVALID(cuStreamAttachMemAsync(nullptr, start, 0, CU_MEM_ATTACH_SINGLE));
  INVALID(cuStreamAttachMemAsync(newStream(), start, kPage, CU_MEM_ATTACH_SINGLE));
  OK(cuStreamAttachMemAsync(newStream(), start, 4 * kPage, CU_MEM_ATTACH_SINGLE));
}

}  // namespace
}  // namespace lockstep::driver
