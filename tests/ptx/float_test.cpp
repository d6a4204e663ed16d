#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <random>

#include "ptx/kernel_fixture.h"

namespace lockstep::ptx {
namespace {

constexpr uint64_t kNan = 0x7fffffff;
constexpr uint64_t kInfinity = 0x7f800000;
constexpr uint64_t kOne = 0x3f800000;
constexpr uint64_t kSign = 0x80000000;

class Float : public KernelTest {
 public:
  /// The largest error of `instruction r0, r1` over a range, in units of `unit(exact)`.
  double worstError(const std::string& instruction, float low, float high, double (*exact)(double),
                    double (*unit)(double)) {
    constexpr uint32_t kCount = 1024;
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same input each time
    std::vector<uint32_t> inputs(kCount);
    for (uint32_t& input : inputs)
      input = f32(low + (high - low) * std::ldexp(static_cast<float>(random()), -32));
    const std::vector<uint32_t> results =
        run("ld.global.b32 r1, [mine];" + instruction + " r0, r1; st.global.b32 [mine], r0;",
            inputs, kCount);
    double worst = 0;
    for (uint32_t index = 0; index < kCount; ++index) {
      const double wanted = exact(std::bit_cast<float>(inputs[index]));
      const double error = std::abs(std::bit_cast<float>(results[index]) - wanted) / unit(wanted);
      worst = std::isnan(error) ? std::numeric_limits<double>::infinity() : std::max(worst, error);
    }
    return worst;
  }
};
LOCKSTEP_TEST_ON_EACH_ENGINE(Float);

TEST_P(Float, RoundingFlushingAndSaturation) {
  expectCases({
      {"add.f32 r0, r1, r2", {kOne, f32(0x1p-24F)}, kOne},
      {"add.rp.f32 r0, r1, r2", {kOne, f32(0x1p-40F)}, kOne + 1},
      {"sub.rz.f32 r0, r1, r2", {kOne, f32(0x1p-40F)}, kOne - 1},
      {"sub.rm.f64 d0, d1, d1", {f64(3)}, f64(-0.0)},
      {"add.f32 r0, r1, r1", {1}, 2},
      {"add.ftz.f32 r0, r1, r1", {kSign | 0x400000}, kSign},
      {"mul.ftz.f32 r0, r1, r2", {f32(0x1p-126F), f32(0.5)}, 0},
      {"add.ftz.f32 r0, r1, 0f00400000", {0x800000}, 0x800000},
      // A register that was flushed once holds a denormal again.
      {"neg.ftz.f32 r8, r1; mov.b32 r8, r1; mul.ftz.f32 r0, r8, 4.0", {0x400000}, 0},
      {"@p2 neg.ftz.f32 r1, r1; mul.ftz.f32 r0, r1, 4.0", {0x400000, 0}, 0},
      {"@p1 bra on; neg.ftz.f32 r1, r1; on: mul.ftz.f32 r0, r1, 4.0", {0x400000}, 0},
      {"mul.sat.f32 r0, r1, r2", {f32(3), f32(0.5)}, kOne},
      {"sub.sat.f32 r0, r1, r1", {kInfinity}, 0},
      {"sub.f32 r0, r1, r1", {kInfinity}, kNan},
      {"fma.rn.f32 r0, r1, r1, r2", {f32(1 + 0x1p-12F), f32(-1 - 0x1p-11F)}, f32(0x1p-24F)},
      {"mad.rp.f64 d0, d1, d1, d2", {f64(0x1p-60), f64(1)}, f64(1) + 1},
      {"div.rn.f32 r0, r1, r2", {kOne, f32(3)}, 0x3eaaaaab},
      {"div.rz.f32 r0, r1, r2", {kOne, f32(3)}, 0x3eaaaaaa},
      {"div.approx.ftz.f32 r0, r1, r2", {kOne, 1}, kInfinity},
      {"div.approx.f32 r0, r1, r2", {f32(0x1p127F), f32(0x1p126F)}, f32(2)},
      {"div.approx.f32 r0, r1, r2", {f32(0x1p127F), f32(-0x1.000002p126F)}, f32(-0.0F)},
      {"div.approx.f32 r0, r1, r2", {kInfinity, f32(0x1p127F)}, 0x7fffffff},
      {"div.full.f32 r0, r1, r2", {f32(0x1p127F), f32(0x1p127F)}, kOne},
      {"div.full.f32 r0, r1, 4.0", {kOne}, f32(0.25)},
      {"rcp.rm.f32 r0, r1", {f32(3)}, 0x3eaaaaaa},
      {"rcp.approx.ftz.f64 d0, d1", {f64(3) + 99}, 0x3fd5555500000000},
      {"sqrt.rp.f32 r0, r1", {f32(2)}, 0x3fb504f4},
      {"sqrt.rn.f64 d0, d1", {f64(2)}, 0x3ff6a09e667f3bcd},
      {"rsqrt.approx.f32 r0, r1", {kSign}, kSign | kInfinity},
      {"rsqrt.approx.f64 d0, d1", {f64(16)}, f64(0.25)},
      {"rsqrt.approx.ftz.f64 d0, d1", {f64(-1)}, 0x7fffffff00000000},
  });
}

TEST_P(Float, SignsOrderAndClasses) {
  expectCases({
      {"abs.f64 d0, d1", {f64(-2)}, f64(2)},
      {"neg.ftz.f32 r0, r1", {5}, kSign},
      {"copysign.f32 r0, r1, r2", {f32(-1), f32(7)}, f32(-7)},
      {"min.f32 r0, r1, r2", {kNan, f32(2)}, f32(2)},
      {"min.f32 r0, r1, r2", {0, kSign}, kSign},
      {"max.NaN.f32 r0, r1, r2", {0xffc00000, f32(2)}, kNan},
      {"max.xorsign.abs.f32 r0, r1, r2", {f32(-1), f32(2)}, f32(-2)},
      {"max.f64 d0, d1, d2", {f64(-1), f64(-2)}, f64(-1)},
      {"testp.normal.f32 p0, r1; testp.subnormal.f32 p7, r1", {0}, 1},
      {"testp.normal.f64 p0, d1; testp.subnormal.f64 p7, d1", {1}, 2},
      {"testp.finite.f32 p0, r1; testp.infinite.f32 p7, r1", {kSign | kInfinity}, 2},
      {"testp.number.f32 p0, r1; testp.notanumber.f32 p7, r1", {kInfinity + 1}, 2},
      {"setp.ne.f32 p0, r1, r2; setp.neu.f32 p7, r1, r2", {kNan, kOne}, 2},
      {"setp.eq.f32 p0, r1, r2; setp.equ.f32 p7, r1, r2", {kNan, kOne}, 2},
      {"setp.ge.f64 p0, d1, d2; setp.ltu.f64 p7, d1, d2", {f64(2), f64(2)}, 1},
      {"setp.gtu.f32 p0, r1, r2; setp.leu.f32 p7, r1, r2", {f32(3), f32(2)}, 1},
      {"setp.num.f32 p0, r1, r2; setp.nan.f32 p7, r1, r2", {kOne, kNan}, 2},
      {"setp.gt.ftz.f32 p0, r1, 0.0; setp.gt.f32 p7, r1, 0.0", {1}, 2},
  });
}

TEST_P(Float, HalvesAndTheirPairs) {
  expectCases({
      {"add.f16 h0, h1, h2", {0x3c00, 0x4000}, 0x4200},
      {"mul.f16x2 r0, r1, r2", {0x7bff4000, 0x40004200}, 0x7c004600},
      {"sub.sat.f16 h0, h1, h2", {0x3c00, 0x4000}, 0},
      {"add.ftz.f16 h0, h1, h1", {0x8200}, 0x8000},
      // Each product is a tie, which an addend too small to survive an earlier rounding breaks.
      {"fma.rn.f16 h0, h1, h2, h3", {0x4200, 0x6156, 0x0001}, 0x6801},
      {"fma.rn.bf16 h0, h1, h2, h3", {0x4040, 0x42ae, 0x0001}, 0x4383},
      {"fma.rn.relu.bf16x2 r0, r1, r2, r3", {0xbf804000, 0x40004000, 0x3f803f80}, 0x000040a0},
      {"fma.rn.relu.f16 h0, h1, h2, h2", {0x7c00, 0}, 0x7fff},
      {"neg.bf16x2 r0, r1", {0x3f80bf80}, 0xbf803f80},
      {"abs.f16 h0, h1", {0xc000}, 0x4000},
      {"min.f16x2 r0, r1, r2", {0x7e00c000, 0x3c003c00}, 0x3c00c000},
      {"max.NaN.bf16 h0, h1, h2", {0x7fc0, 0}, 0x7fff},
      {"setp.lt.f16x2 p0|p7, r1, r2", {0x3c004000, 0x40003c00}, 2},
      {"set.eq.f16x2.f16x2 r0, r1, r2", {0x80000001, 0}, 0x3c000000},
      {"set.neu.u32.f16x2 r0, r1, r2", {0x00007e00, 0x00007e00}, 0x0000ffff},
      {"set.gt.f16.f32 h0, r1, r2", {f32(2), kOne}, 0x3c00},
      {"ex2.approx.f16x2 r0, r1", {0xbc004200}, 0x38004800},
      {"tanh.approx.f16 h0, h1", {0xfc00}, 0xbc00},
  });
}

TEST_P(Float, ApproximationsAtTheirCorners) {
  expectCases({
      {"ex2.approx.f32 r0, r1", {kSign | kInfinity}, 0},
      {"ex2.approx.f32 r0, r1", {f32(128)}, kInfinity},
      {"ex2.approx.f32 r0, r1", {f32(-149)}, 1},
      {"ex2.approx.ftz.f32 r0, r1", {f32(-130)}, 0},
      {"ex2.approx.f32 r0, r1", {0xffc00000}, kNan},
      {"lg2.approx.f32 r0, r1", {1}, f32(-149)},
      {"lg2.approx.f32 r0, r1", {kOne}, 0},
      {"lg2.approx.f32 r0, r1", {kSign}, kSign | kInfinity},
      {"lg2.approx.f32 r0, r1", {kInfinity}, kInfinity},
      {"lg2.approx.f32 r0, r1", {f32(-1)}, kNan},
      {"sin.approx.f32 r0, r1", {kSign}, kSign},
      {"sin.approx.f32 r0, r1", {kInfinity}, kNan},
      {"cos.approx.f32 r0, r1", {kSign}, kOne},
      {"tanh.approx.f32 r0, r1", {kSign | 1}, kSign | 1},
      {"tanh.approx.f32 r0, r1", {kInfinity}, kOne},
      {"tanh.approx.f32 r0, r1", {0xffc00000}, kNan},
  });
}

TEST_P(Float, ApproximationsStayWithinTheirBounds) {
  const auto ulp = [](double x) { return std::ldexp(1.0, std::max(std::ilogb(x), -126) - 23); };
  const auto one = [](double) { return 1.0; };
  EXPECT_LE(worstError("ex2.approx.f32", -148, 127, std::exp2, ulp), 1);
  EXPECT_LE(worstError("ex2.approx.f32", -1, 1, std::exp2, ulp), 1);
  EXPECT_LE(worstError("lg2.approx.f32", 0.25, 4, std::log2, ulp), 1);
  EXPECT_LE(worstError("sin.approx.f32", -6.28, 6.28, std::sin, one), std::exp2(-20.5));
  EXPECT_LE(worstError("cos.approx.f32", -314, 314, std::cos, one), std::exp2(-14.7));
  EXPECT_LE(worstError("tanh.approx.f32", -3, 3, std::tanh, ulp), 16);
}

TEST_P(Float, ConversionsBetweenIntegers) {
  expectCases({
      {"cvt.s64.s8 d0, r1", {0x1f0}, s64(-16)},
      {"cvt.u64.s16 d0, h1", {0xffff}, s64(-1)},
      {"cvt.s64.u32 d0, r1", {0xffffffff}, 0xffffffff},
      {"cvt.s8.u32 h0, r1", {0x180}, 0xff80},
      {"cvt.u16.s8 r0, r1", {0x80}, 0xff80},
      {"cvt.u8.u64 d0, d1", {0x1234}, 0x34},
      {"cvt.sat.u8.s32 r0, r1", {s32(-5)}, 0},
      {"cvt.sat.s8.s64 r0, d1", {s64(-500)}, s32(-128)},
      {"cvt.sat.s32.u32 r0, r1", {0xffffffff}, 0x7fffffff},
      {"cvt.sat.u64.s32 d0, r1", {s32(-1)}, 0},
      {"cvt.pack.sat.s16.s32 r0, r1, r2", {s32(-40000), 40000}, 0x80007fff},
      {"cvt.pack.sat.u4.s32.b32 r0, r1, r2, r3", {20, s32(-1), 0x12345678}, 0x345678f0},
  });
}

TEST_P(Float, Conversions) {
  expectCases({
      {"cvt.rni.s32.f32 r0, r1", {f32(2.5)}, 2},
      {"cvt.rmi.s32.f32 r0, r1", {kSign | 1}, s32(-1)},
      {"cvt.rmi.ftz.s32.f32 r0, r1", {kSign | 1}, 0},
      {"cvt.rzi.u8.f32 r0, r1", {f32(300)}, 255},
      {"cvt.rpi.s16.f16 h0, h1", {0xfbff}, 0x8000},
      {"cvt.rzi.s32.f32 r0, r1", {kNan}, 0},
      {"cvt.rzi.u64.f32 d0, r1", {kNan}, uint64_t{1} << 63},
      {"cvt.rzi.s32.f64 r0, d1", {0x7ff8000000000000}, kSign},
      {"cvt.rp.f32.u32 r0, r1", {0x1000001}, f32(0x1000002)},
      {"cvt.rn.f64.s16 d0, h1", {0xffff}, f64(-1)},
      {"cvt.rz.f16.s64 h0, d1", {1000000}, 0x7bff},
      {"cvt.rni.f64.f64 d0, d1", {f64(-0.5)}, f64(-0.0)},
      {"cvt.rpi.f16.f16 h0, h1", {0x3c01}, 0x4000},
      {"cvt.sat.f32.f32 r0, r1", {kNan}, 0},
      {"cvt.rm.f32.f64 r0, d1", {f64(-1) + 1}, f32(-1) + 1},
      {"cvt.ftz.f64.f32 d0, r1", {1}, 0},
      {"cvt.rp.ftz.f16.f32 h0, r1", {1}, 1},  // As on the GPUs of vosen/ptx_tests.
      {"cvt.f32.f16 r0, h1", {1}, f32(0x1p-24F)},
      {"cvt.f32.bf16 r0, h1", {0xc040}, f32(-3)},
      {"cvt.rn.f16.f64 h0, d1", {f64(1 + 0x1p-11) + 1}, 0x3c01},
      {"cvt.rn.bf16x2.f32 r0, r1, r2", {kOne, 0x40018000}, 0x3f804002},
      {"cvt.rn.relu.f16x2.f32 r0, r1, r2", {f32(-1), kNan}, 0x00007fff},
      {"cvt.rn.satfinite.f16.f32 h0, r1", {f32(-1e9)}, 0xfbff},
      {"cvt.rna.tf32.f32 r0, r1", {0x3f801000}, 0x3f802000},
      {"cvt.rn.tf32.f32 r0, r1", {0x3f801000}, kOne},
      {"cvt.rna.satfinite.tf32.f32 r0, r1", {0x7f7fffff}, 0x7f7fe000},
      {"cvt.rn.satfinite.e4m3x2.f32 h0, r1, r2", {f32(-1000), f32(1.0625)}, 0xfe38},
      {"cvt.rn.satfinite.e4m3x2.f32 h0, r1, r2", {kNan, f32(0x1.8p-9F)}, 0x7f02},
      {"cvt.rn.satfinite.relu.e5m2x2.f16x2 h0, r1", {0x7c00bc00}, 0x7b00},
      {"cvt.rn.f16x2.e4m3x2 r0, h1", {0xfe01}, 0xdf001800},
      {"cvt.rn.f16x2.e4m3x2 r0, h1", {0xff38}, 0x7fff3c00},
      {"cvt.rn.f16x2.e5m2x2 r0, h1", {0x7c01}, 0x7c000100},
  });
}

TEST_P(Float, EveryFiniteFloat8SurvivesARoundTrip) {
  for (const auto& [type, largest] : {std::pair{std::string("e4m3x2"), 0x7eU}, {"e5m2x2", 0x7bU}}) {
    expectPerThread(fmt::format("cvt.u16.u32 h1, tid; cvt.rn.f16x2.{0} r1, h1;"
                                "cvt.rn.satfinite.{0}.f16x2 h0, r1; cvt.u32.u16 r0, h0;",
                                type),
                    256, [&](uint32_t code) {
                      if ((code & 0x7f) <= largest) return code;
                      return (code & 0x7f) == 0x7c ? code - 1 : 0x7f;
                    });
  }
}

}  // namespace
}  // namespace lockstep::ptx
