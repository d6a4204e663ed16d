#include "virtual_gpu/device/memory/memory.h"

#include <gmock/gmock.h>

#include <array>
#include <random>

#include "virtual_gpu/device/memory/heap.h"

namespace lockstep::device {
namespace {

using testing::HasSubstr;

TEST(Memory, AnAllocationIsFoundToTheByte) {
  Memory memory;
  const uint64_t address = memory.allocate({.size = 100});
  EXPECT_EQ(address % 512, 0);
  EXPECT_EQ(memory.find(address + 99).begin, address);
  EXPECT_EQ(memory.find(address + 100).size, 0);
  EXPECT_EQ(memory.find(address - 1).size, 0);
}

TEST(Memory, AnOverrunByMostOfTheSizeReachesNoNeighbour) {
  Memory memory;
  for (const uint64_t size : {1000, 1 << 17, 1 << 21, 5 << 20}) {
    const uint64_t first = memory.allocate({.size = size});
    const uint64_t second = memory.allocate({.size = size});
    EXPECT_GT(second, first + size + size * 9 / 10);
  }
}

TEST(Memory, FreedAddressesRestAndComeBackZeroed) {
  Memory memory;
  const uint64_t first = memory.allocate({.size = 8});
  *memory.storageOf(first) = std::byte{1};
  memory.release(first);
  int allocations = 0;
  for (uint64_t next = 0; (next = memory.allocate({.size = 8})) != first; memory.release(next)) {
    ASSERT_LT(++allocations, 10000);
  }
  EXPECT_GT(allocations, 1000);
  EXPECT_EQ(*memory.storageOf(first), std::byte{0});
}

TEST(Memory, HoldsMoreAllocationsThanTheKernelAllowsMappings) {
  Memory memory;
  for (int count = 0; count < 70000; ++count) memory.allocate({.size = 4});
  EXPECT_EQ(memory.totalBytes() - memory.availableBytes(), 280000);
  EXPECT_THROW(memory.allocate({.size = memory.totalBytes()}), std::bad_alloc);
}

TEST(Memory, HostRangesMayTouchButNotOverlap) {
  Memory memory;
  const std::array<char, 64> host{};
  const uint64_t start = addressOf(host.data());
  EXPECT_TRUE(memory.adopt({.address = start + 16, .size = 16}));
  EXPECT_FALSE(memory.adopt({.address = start, .size = 17}));
  EXPECT_FALSE(memory.adopt({.address = start + 31, .size = 8}));
  EXPECT_TRUE(memory.adopt({.address = start, .size = 16}));
}

TEST(Memory, SaysWhereAStrayAddressLies) {
  Memory memory;
  const uint64_t address = memory.allocate({.size = 64});
  EXPECT_THAT(memory.describeStray(address + 68), HasSubstr("4 bytes past the end of the 64-byte"));
  EXPECT_THAT(memory.describeStray(address - 8), HasSubstr("8 bytes before the 64-byte"));
  EXPECT_THAT(memory.describeStray(16), HasSubstr("null pointer"));
  EXPECT_THAT(memory.describeStray(addressOf(&memory)), HasSubstr("host pointer"));
  memory.release(address);
  EXPECT_THAT(memory.describeStray(address + 4), HasSubstr("was freed"));
}

TEST(Heap, PiecesNeverOverlapAndJoinUpAgain) {
  constexpr uint64_t kBegin = 4096;
  constexpr uint64_t kSize = 1 << 16;
  Heap heap(kBegin, kSize);
  std::map<uint64_t, uint64_t> ends;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  for (int step = 0; step < 3000; ++step) {
    const uint64_t size = 1 + random() % 700;
    if (const uint64_t address = random() % 3 != 0 ? heap.allocate(size) : 0) {
      ASSERT_TRUE(address % 16 == 0 && address >= kBegin && address + size <= kBegin + kSize);
      const auto next = ends.lower_bound(address);
      ASSERT_TRUE(next == ends.end() || next->first >= address + size);
      ASSERT_TRUE(next == ends.begin() || std::prev(next)->second <= address);
      ends[address] = address + size;
    } else if (!ends.empty()) {
      ASSERT_TRUE(
          heap.release(ends.extract(std::next(ends.begin(), random() % ends.size())).key()));
    }
  }
  for (const auto& [address, end] : ends) ASSERT_TRUE(heap.release(address));
  EXPECT_FALSE(heap.release(kBegin));
  EXPECT_EQ(heap.allocate(~uint64_t{0}), 0);
  EXPECT_EQ(heap.allocate(kSize), kBegin);
}

}  // namespace
}  // namespace lockstep::device
