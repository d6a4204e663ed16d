#include "support/printf_format.h"

#include <gtest/gtest.h>

#include <bit>
#include <deque>

namespace lockstep {
namespace {

/// Remembers the size that each argument was read with. Every string is "string".
class Words : public PrintfArguments {
 public:
  Words(std::initializer_list<uint64_t> words) : words_(words) {}

  uint64_t nextWord(unsigned bytes) override {
    sizes.push_back(bytes);
    const uint64_t word = words_.front();
    words_.pop_front();
    return word;
  }

  std::string nextString(size_t limit) override { return std::string("string").substr(0, limit); }

  std::vector<unsigned> sizes;

 private:
  std::deque<uint64_t> words_;
};

std::string format(std::string_view text, Words words = {}) { return formatPrintf(text, words); }

TEST(PrintfFormat, Integers) {
  EXPECT_EQ(format("%d %u %#x %o %X", {0xffffffff, 0xffffffff, 255, 8, 171}),
            "-1 4294967295 0xff 10 AB");
  EXPECT_EQ(format("[%5d] [%-5d] [%05d] [%+.3d]", {42, 42, 42, 42}),
            "[   42] [42   ] [00042] [+042]");
  EXPECT_EQ(format("%hd %hhu %c", {0x1ffff, 0x1ff, 'x'}), "-1 255 x");
}

TEST(PrintfFormat, LengthsDecideTheArgumentsSize) {
  Words words{1, ~uint64_t{0}, uint64_t{1} << 40, 7, 16};
  EXPECT_EQ(formatPrintf("%hd %ld %llu %zu %p", words), "1 -1 1099511627776 7 0x10");
  EXPECT_EQ(words.sizes, (std::vector<unsigned>{4, 8, 8, 8, 8}));
}

TEST(PrintfFormat, Floats) {
  const auto value = std::bit_cast<uint64_t>(1.5);
  EXPECT_EQ(format("%f %.1e %g %a %8.2lf", {value, value, value, value, value}),
            "1.500000 1.5e+00 1.5 0x1.8p+0     1.50");
}

TEST(PrintfFormat, StringsAndStars) {
  EXPECT_EQ(format("[%s] [%.3s] [%-8s]"), "[string] [str] [string  ]");
  EXPECT_EQ(format("[%*d] [%*d] [%.*s]", {4, 7, 0xfffffffc, 7, 2}), "[   7] [7   ] [st]");
}

TEST(PrintfFormat, WhatIsNoConversionStays) {
  EXPECT_EQ(format("100%% %n %5q %"), "100% %n %5q %");
}

}  // namespace
}  // namespace lockstep
