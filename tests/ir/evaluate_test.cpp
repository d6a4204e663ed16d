#include "ir/evaluate.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <bit>
#include <cfenv>
#include <cmath>
#include <random>

namespace lockstep::ir {
namespace {

constexpr CanonicalNans kNans;

uint64_t of(Opcode opcode, Type type, uint64_t a, uint64_t b = 0) {
  return evaluate({opcode, type}, kNans, a, b);
}

uint64_t converted(uint64_t bits, Number from, Number to,
                   Rounding rounding = Rounding::NearestEven) {
  return evaluate({Opcode::Convert, typeOf(from), rounding, from, to}, kNans, bits);
}

uint64_t bitsOf(float value) {
  return std::isnan(value) ? kNans.f32 : std::bit_cast<uint32_t>(value);
}
uint64_t bitsOf(double value) {
  return std::isnan(value) ? kNans.f64 : std::bit_cast<uint64_t>(value);
}

class AgainstTheHost : public testing::TestWithParam<Rounding> {
 protected:
  static constexpr int kTrials = 20000;

  void SetUp() override {
    constexpr int kModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    std::fesetround(kModes[static_cast<int>(GetParam())]);
  }
  void TearDown() override { std::fesetround(FE_TONEAREST); }

  /// Short significands and exponents near 0, 1 and infinity make ties and cancellation common.
  template <class Bits>
  Bits interesting() {
    constexpr int kFraction = sizeof(Bits) == 4 ? 23 : 52;
    constexpr Bits kTop = sizeof(Bits) == 4 ? 0xff : 0x7ff;
    const Bits exponents[] = {Bits(random_() % 3), Bits(kTop - random_() % 3),
                              Bits(kTop / 2 - 2 + random_() % 5), Bits(kTop / 2 + random_() % 66),
                              Bits(random_() % kTop)};
    Bits fraction = random_() % 4 == 0 ? ~Bits{0} : Bits(random_());
    if (random_() % 2 == 0) fraction <<= random_() % (kFraction + 1);
    return Bits(random_() % 2) << (8 * sizeof(Bits) - 1) | exponents[random_() % 5] << kFraction |
           (fraction & ((Bits{1} << kFraction) - 1));
  }

  template <class Float, class Bits>
  void compareArithmetic(Type type) {
    for (int trial = 0; trial < kTrials; ++trial) {
      const Bits a = interesting<Bits>();
      const Bits b = interesting<Bits>();
      const auto x = std::bit_cast<Float>(a);
      const auto y = std::bit_cast<Float>(b);
      const Bits c = trial % 4 == 0 ? std::bit_cast<Bits>(-(x * y)) : interesting<Bits>();
      const std::pair<Opcode, uint64_t> expected[] = {
          {Opcode::FAdd, bitsOf(x + y)},
          {Opcode::FSub, bitsOf(x - y)},
          {Opcode::FMul, bitsOf(x * y)},
          {Opcode::FDiv, bitsOf(x / y)},
          {Opcode::FFma, bitsOf(std::fma(x, y, std::bit_cast<Float>(c)))},
          {Opcode::FSqrt, bitsOf(std::sqrt(x))},
          {Opcode::FRound, bitsOf(std::nearbyint(x))},
          {Opcode::FEq, x == y},
          {Opcode::FLt, x < y},
          {Opcode::FLe, x <= y},
          {Opcode::FUnordered, std::isunordered(x, y)}};
      for (const auto& [opcode, bits] : expected) {
        ASSERT_EQ(evaluate({opcode, type, GetParam()}, kNans, a, b, c), bits)
            << fmt::format("{} {:#x} {:#x} {:#x}", infoOf(opcode).text, a, b, c);
      }
    }
  }

  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): the same cases each time
};
INSTANTIATE_TEST_SUITE_P(Rounded, AgainstTheHost,
                         testing::Values(Rounding::NearestEven, Rounding::TowardZero,
                                         Rounding::Down, Rounding::Up));

TEST_P(AgainstTheHost, Binary32) { compareArithmetic<float, uint32_t>(Type::B32); }
TEST_P(AgainstTheHost, Binary64) { compareArithmetic<double, uint64_t>(Type::B64); }

TEST_P(AgainstTheHost, Conversions) {
  using enum Number;
  for (int trial = 0; trial < kTrials; ++trial) {
    const auto wide = interesting<uint64_t>();
    const auto number = std::bit_cast<double>(wide);
    const auto integer = static_cast<int64_t>(wide << trial % 64) >> trial % 61;
    ASSERT_EQ(converted(wide, F64, F32, GetParam()), bitsOf(static_cast<float>(number))) << wide;
    ASSERT_EQ(converted(integer, S64, F32, GetParam()), bitsOf(static_cast<float>(integer)));
    ASSERT_EQ(converted(integer, S64, F64, GetParam()), bitsOf(static_cast<double>(integer)));
    if (std::fabs(number) < 0x1p62) {
      ASSERT_EQ(converted(wide, F64, S64, GetParam()), static_cast<uint64_t>(std::llrint(number)));
    }
  }
}

TEST(Evaluate, ConversionsToIntegersSaturate) {
  using enum Number;
  EXPECT_EQ(converted(bitsOf(3e9F), F32, S32), 0x7fffffff);
  EXPECT_EQ(converted(bitsOf(-3e9F), F32, S32), 0x80000000);
  EXPECT_EQ(converted(bitsOf(3e9F), F32, U32), 3000000000);
  EXPECT_EQ(converted(bitsOf(-0.7F), F32, U32), 0);
  EXPECT_EQ(converted(bitsOf(1e300), F64, U64), ~uint64_t{0});
  EXPECT_EQ(converted(0xff800000, F32, S64), 0x8000000000000000);
  EXPECT_EQ(converted(0x7fc00000, F32, S32), 0);
}

TEST(Evaluate, SixteenBitFormats) {
  using enum Number;
  EXPECT_EQ(converted(bitsOf(65519.0F), F32, F16), 0x7bff);
  EXPECT_EQ(converted(bitsOf(65520.0F), F32, F16), 0x7c00);
  EXPECT_EQ(converted(bitsOf(1e9F), F32, F16, Rounding::TowardZero), 0x7bff);
  EXPECT_EQ(converted(bitsOf(0x1p-25F), F32, F16), 0);
  EXPECT_EQ(converted(bitsOf(-0x1p-99F), F32, F16, Rounding::Down), 0x8001);
  EXPECT_EQ(converted(0xabcd0001, F16, F32), bitsOf(0x1p-24F));
  EXPECT_EQ(converted(0x3f818000, F32, BF16), 0x3f82);
  EXPECT_EQ(converted(bitsOf(1 + 0x1p-8 + 0x1p-40), F64, BF16), 0x3f81);  // Rounded only once.
  EXPECT_EQ(converted(0xfe01, F16, BF16), kNans.bf16);
}

TEST(Evaluate, MinimumAndMaximum) {
  EXPECT_EQ(of(Opcode::FMin, Type::B32, 0, 0x80000000), 0x80000000);
  EXPECT_EQ(of(Opcode::FMax, Type::B32, 0x80000000, 0), 0);
  EXPECT_EQ(of(Opcode::FMax, Type::B32, 0x7f800001, bitsOf(-2.0F)), bitsOf(-2.0F));
  EXPECT_EQ(of(Opcode::FMin, Type::B32, 0x7f800001, 0xffc00000), kNans.f32);
  EXPECT_EQ(of(Opcode::FNeg, Type::B32, 0x7f800001), 0xff800001);
}

TEST(Evaluate, IntegerEdges) {
  EXPECT_EQ(of(Opcode::DivS, Type::B32, 0x80000000, 0xffffffff), 0x80000000);
  EXPECT_EQ(of(Opcode::RemS, Type::B64, 0x8000000000000000, ~uint64_t{0}), 0);
  EXPECT_EQ(of(Opcode::DivU, Type::B32, 5, 0), 0xffffffff);
  EXPECT_EQ(of(Opcode::RemS, Type::B32, 5, 0), 5);
  EXPECT_EQ(of(Opcode::RemS, Type::B32, 0xfffffff9, 2), 0xffffffff);
  EXPECT_EQ(of(Opcode::MulHighS, Type::B32, 0xffffffff, 2), 0xffffffff);
  EXPECT_EQ(of(Opcode::MulHighU, Type::B64, ~uint64_t{0}, 2), 1);
  EXPECT_EQ(of(Opcode::ShrS, Type::B32, 0x80000000, 33), 0xc0000000);
  EXPECT_EQ(of(Opcode::LeadingZeros, Type::B32, 0), 32);
  EXPECT_EQ(of(Opcode::TrailingZeros, Type::B64, 0), 64);
  EXPECT_EQ(of(Opcode::BitReverse, Type::B32, 3), 0xc0000000);
  EXPECT_EQ(of(Opcode::Not, Type::B1, 1), 0);
}

}  // namespace
}  // namespace lockstep::ir
