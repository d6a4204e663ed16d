#include "ptx/kernel_fixture.h"

namespace lockstep::ptx {
namespace {

class Integer : public KernelTest {};
LOCKSTEP_TEST_ON_EACH_ENGINE(Integer);

constexpr uint64_t kOnes = ~uint64_t{0};

TEST_P(Integer, Arithmetic) {
  expectCases({
      {"add.u16 h0, h1, h2", {0xffff, 2}, 1},
      {"add.s64 d0, d1, -1", {uint64_t{1} << 32}, 0xffffffff},
      {"add.sat.s32 r0, r1, r2", {0x7fffffff, 5}, 0x7fffffff},
      {"sub.sat.s32 r0, r1, r2", {0x80000000, 5}, 0x80000000},
      {"add.u16x2 r0, r1, r2", {0x0001ffff, 0x00020002}, 0x00030001},
      {"mul.lo.s16 h0, h1, h2", {0xfffe, 3}, 0xfffa},
      {"mul.hi.s16 h0, h1, h2", {0x8000, 4}, 0xfffe},
      {"mul.hi.u16 h0, h1, h2", {0xffff, 0xffff}, 0xfffe},
      {"mul.wide.s16 r0, h1, h2", {0x8000, 4}, s32(-131072)},
      {"mul.wide.s32 d0, r1, -4", {0x7fffffff}, s64(-8589934588)},
      {"mul.wide.u32 d0, r1, r2", {0xffffffff, 0xffffffff}, 0xfffffffe00000001},
      {"mul.hi.s32 r0, r1, r2", {s32(-1), 1}, 0xffffffff},
      {"mul.hi.u64 d0, d1, d2", {kOnes, kOnes}, kOnes - 1},
      {"mad.lo.s32 r0, r1, r2, r3", {6, s32(-7), 2}, s32(-40)},
      {"mad.wide.s32 d0, r1, r2, d3", {s32(-2), 3, uint64_t{1} << 32}, 0xfffffffa},
      {"mad.hi.sat.s32 r0, r1, r2, r3", {0x40000000, 16, 0x7ffffffe}, 0x7fffffff},
      {"mul24.lo.s32 r0, r1, r2", {0x55ffffff, 5}, s32(-5)},
      {"mul24.hi.u32 r0, r1, r2", {0xffffff, 0xffffff}, 0xfffffe00},
      {"mad24.hi.s32 r0, r1, r2, r3", {0x800000, 2, 1}, s32(-255)},
      {"sad.s32 r0, r1, r2, r3", {s32(-3), 4, 10}, 17},
      {"sad.u16 h0, h1, h2, h3", {0xffff, 1, 3}, 1},
      {"div.s16 h0, h1, h2", {0xfff9, 2}, 0xfffd},
      {"rem.s32 r0, r1, r2", {s32(-7), 2}, s32(-1)},
      {"div.u64 d0, d1, d2", {kOnes, 3}, 0x5555555555555555},
      {"abs.s16 h0, h1", {0xfffb}, 5},
      {"abs.s32 r0, r1", {0x80000000}, 0x80000000},
      {"neg.s64 d0, d1", {1}, kOnes},
      {"min.s16 h0, h1, h2", {0xffff, 1}, 0xffff},
      {"max.u32 r0, r1, r2", {0xffffffff, 1}, 0xffffffff},
      {"min.relu.s32 r0, r1, r2", {s32(-4), 1}, 0},
      {"max.s16x2 r0, r1, r2", {0xffff0005, 0x00018000}, 0x00010005},
      {"dp4a.s32.u32 r0, r1, r2, r3", {0xff020304, 0xff010203, 100}, s32(-255 + 2 + 6 + 12 + 100)},
      {"dp2a.hi.u32.s32 r0, r1, r2, r3", {0xffff0002, 0xff030000, 0}, s32(6 - 65535)},
  });
}

TEST_P(Integer, CarryChains) {
  expectCases({
      {"add.cc.u32 r8, r1, r2; addc.u32 r9, r3, 0; mov.b64 d0, {r8, r9}",
       {0xffffffff, 2, 7},
       0x800000001},
      {"add.cc.u64 d8, d1, 1; addc.cc.u64 d9, d1, 0; addc.u64 d0, 5, 0", {kOnes}, 6},
      {"sub.cc.u32 r8, r1, r2; subc.u32 r9, r3, 0; mov.b64 d0, {r8, r9}", {1, 2, 7}, 0x6ffffffff},
      {"sub.cc.u32 r8, r1, r1; subc.cc.u32 r8, r1, r1; subc.u32 r0, 9, 0", {4}, 9},
      {"sub.cc.u32 r8, 0, r1; subc.cc.u32 r8, r1, r1; subc.u32 r0, 9, 0", {4}, 8},
      {"mad.lo.cc.u32 r8, r1, r1, r1; madc.hi.u32 r9, r1, r1, 0; mov.b64 d0, {r8, r9}",
       {0xffffffff},
       0xffffffff00000000},
      {"add.cc.u32 r8, r1, r1; @p2 add.cc.u32 r8, 0, 0; addc.u32 r0, 0, 0", {0x80000000, 0}, 1},
      // On hardware, a subtraction that does not borrow leaves a carry for an addition to see.
      {"sub.cc.u32 r8, r1, r2; addc.u32 r0, 0, 0", {5, 3}, 1},
  });
}

TEST_P(Integer, LogicAndShifts) {
  expectCases({
      {"xor.pred p0, p1, p2; and.pred p7, p1, !p2", {1, 0}, 3},
      {"not.b16 h0, h1", {0x00ff}, 0xff00},
      {"cnot.b64 d0, d1", {0}, 1},
      {"shl.b16 h0, h1, r2", {0x4001, 2}, 4},
      {"shl.b32 r0, r1, r2", {1, 32}, 0},
      {"shl.b64 d0, d1, 70", {1}, 0},
      {"shr.s16 h0, h1, r2", {0x8000, 40}, 0xffff},
      {"shr.s64 d0, d1, r2", {uint64_t{1} << 63, 200}, kOnes},
      {"shr.u32 r0, r1, r2", {0x80000000, 31}, 1},
      {"shf.l.wrap.b32 r0, r1, r2, r3", {0x89abcdef, 0x01234567, 36}, 0x12345678},
      {"shf.l.wrap.b32 r0, r1, r2, 4", {0x89abcdef, 0x01234567}, 0x12345678},
      {"shf.r.wrap.b32 r0, r1, r2, 8", {0x89abcdef, 0x01234567}, 0x6789abcd},
      {"shf.r.clamp.b32 r0, r1, r2, r3", {1, 2, 99}, 2},
      {"shf.l.clamp.b32 r0, r1, r2, 32", {1, 2}, 1},
      {"lop3.or.b32 r8|p0, r1, r2, r3, 0x80, p4", {1, 3, 5, 0}, 1},
  });
}

TEST_P(Integer, Lop3GivesItsTableOnTheManualsThreeConstants) {
  std::string body = "ld.global.v4.b32 {r1, r2, r3, r4}, [mine];";
  std::vector<uint32_t> tables(256);
  for (uint32_t table = 0; table < tables.size(); ++table) {
    body += "lop3.b32 r0, r1, r2, r3, " + std::to_string(table) + "; st.global.b32 [data+" +
            std::to_string(4 * table) + "], r0;";
    tables[table] = table * 0x01010101;
  }
  std::vector<uint32_t> data{0xf0f0f0f0, 0xcccccccc, 0xaaaaaaaa};
  data.resize(tables.size());
  EXPECT_EQ(run(body, data), tables);
}

TEST_P(Integer, BitFields) {
  expectCases({
      {"popc.b64 r0, d1", {kOnes}, 64},
      {"clz.b64 r0, d1", {1}, 63},
      {"clz.b32 r0, r1", {0}, 32},
      {"brev.b32 r0, r1", {6}, 0x60000000},
      {"bfind.u32 r0, r1", {0}, 0xffffffff},
      {"bfind.s64 r0, d1", {s64(-9)}, 3},
      {"bfind.shiftamt.u32 r0, r1", {0x100}, 23},
      {"bfind.shiftamt.s32 r0, r1", {s32(-1)}, 0xffffffff},
      {"fns.b32 r0, r1, r2, r3", {0xaaaaaaaa, 3, 1}, 3},
      {"fns.b32 r0, r1, r2, r3", {0xaaaaaaaa, 2, s32(-1)}, 1},
      {"fns.b32 r0, r1, r2, r3", {0xaaaaaaaa, 0, 16}, 31},
      {"fns.b32 r0, r1, r2, r3", {0xaaaaaaaa, 0, 17}, 0xffffffff},
      {"fns.b32 r0, r1, r2, r3", {0xaaaaaaaa, 2, 0}, 0xffffffff},
      {"bfe.u32 r0, r1, 8, 12", {0x12345678}, 0x456},
      {"bfe.s32 r0, r1, 4, 4", {0xa0}, s32(-6)},
      {"bfe.s32 r0, r1, r2, r3", {0xa0, 0x104, 0x104}, s32(-6)},
      {"bfe.s32 r0, r1, r2, r3", {0x80000000, 28, 10}, s32(-8)},
      {"bfe.s32 r0, r1, r2, r3", {0xffffffff, 3, 0}, 0},
      {"bfe.s64 d0, d1, r2, r3", {uint64_t{1} << 63, 100, 1}, kOnes},
      {"bfe.u64 d0, d1, r2, r3", {kOnes, 60, 200}, 15},
      // As on the GPUs of vosen/ptx_tests.
      {"bfe.u64 d0, d1, r2, r3", {kOnes, 256, 4}, 0},
      {"bfi.b64 d0, d1, d2, r3, r4", {kOnes, 0, 0, 256}, kOnes},
      {"bfi.b32 r0, r1, r2, r3, r4", {0xabc, 0x11111111, 8, 8}, 0x1111bc11},
      {"bfi.b32 r0, r1, r2, r3, r4", {0xff, 0, 28, 8}, 0xf0000000},
      {"bfi.b64 d0, d1, d2, r3, r4", {1, 6, 64, 8}, 6},
      {"szext.wrap.s32 r0, r1, r2", {0x1f0, 40}, s32(-16)},
      {"szext.clamp.u32 r0, r1, r2", {0xffffffff, 40}, 0xffffffff},
      {"szext.wrap.s32 r0, r1, r2", {0xffffffff, 0}, 0},
      {"bmsk.wrap.b32 r0, r1, r2", {33, 2}, 6},
      {"bmsk.clamp.b32 r0, r1, r2", {4, 40}, 0xfffffff0},
      {"bmsk.clamp.b32 r0, r1, r2", {32, 1}, 0},
  });
}

TEST_P(Integer, BytePermutation) {
  constexpr uint64_t kLow = 0x33221100;
  constexpr uint64_t kHigh = 0xf7665544;
  expectCases({
      {"prmt.b32 r0, r1, r2, 0x0572", {kLow, kHigh}, 0x0055f722},
      {"prmt.b32 r0, r1, r2, 0x9ff1", {kLow, kHigh}, 0x00ffff11},
      {"prmt.b32 r0, r1, r2, r3", {kLow, kHigh, 0xabcd9f71}, 0x00fff711},
      {"prmt.b32.f4e r0, r1, r2, r3", {kLow, kHigh, 5}, 0x44332211},
      {"prmt.b32.b4e r0, r1, r2, r3", {kLow, kHigh, 0}, 0x5566f700},
      {"prmt.b32.rc8 r0, r1, r2, r3", {kLow, kHigh, 2}, 0x22222222},
      {"prmt.b32.ecl r0, r1, r2, r3", {kLow, kHigh, 1}, 0x33221111},
      {"prmt.b32.ecr r0, r1, r2, r3", {kLow, kHigh, 2}, 0x22221100},
      {"prmt.b32.rc16 r0, r1, r2, r3", {kLow, kHigh, 3}, 0x33223322},
  });
}

TEST_P(Integer, ComparisonAndSelection) {
  expectCases({
      {"setp.lt.s16 p0|p7, h1, h2", {0xffff, 1}, 1},
      {"setp.lo.u16 p0|p7, h1, h2", {0xffff, 1}, 2},
      {"setp.hs.u64 p0, d1, d2", {5, 5}, 1},
      {"setp.gt.s32 p0, r1, -1", {0}, 1},
      {"setp.eq.and.b32 p0|p7, r1, r2, !p3", {1, 2, 0}, 2},
      {"setp.ne.xor.b64 _|p7, d1, d2, p3", {1, 2, 1}, 2},
      {"set.ge.u32.s32 r0, r1, r2", {3, 3}, 0xffffffff},
      {"set.le.or.f32.u32 r0, r1, r2, p3", {4, 3, 1}, f32(1)},
      {"selp.s16 h0, -1, h1, p2", {7, 1}, 0xffff},
      {"slct.b64.s32 d0, d1, d2, r3", {10, 20, s32(-1)}, 20},
      {"slct.u32.f32 r0, r1, r2, r3", {10, 20, f32(-0.0F)}, 10},
      {"slct.ftz.u32.f32 r0, r1, r2, r3", {10, 20, 0x80000001}, 10},
  });
}

TEST_P(Integer, Moves) {
  expectCases({
      {"mov.b32 r0, {h1, h2}", {1, 2}, 0x00020001},
      {"mov.b64 d0, {h1, h2, h3, h4}", {1, 2, 3, 4}, 0x0004000300020001},
      {"mov.b64 {_, r0}, d1", {0x1122334455667788}, 0x11223344},
      {"mov.b32 {c0, c1, c2, c3}, r1; mov.b16 h0, {c3, c0}", {0x11223344}, 0x4411},
      {"mov.b128 q0, {d1, d2}; mov.b128 q1, q0; mov.b128 {_, d0}, q1", {1, 2}, 2},
      {".reg .v2 .b32 v; mov.b64 v, d1; add.u32 v.x, v.r, v.y; mov.b64 d0, v",
       {0x200000003},
       0x200000005},
      {"mov.v2.b32 {r1, r2}, {r2, r1}; mov.b64 d0, {r1, r2}", {1, 2}, 0x100000002},
      {"mov.b32 r0, 5; @!p1 mov.b32 r0, 6", {1}, 5},
  });
}

TEST_P(Integer, ConstantExpressions) {
  expectCases({
      {"mov.s32 r0, 1 + 2 * 3 - (8 >> 1) + 010 + 0b11", {}, 14},
      {"mov.s64 d0, -7 / 2", {}, s64(-3)},
      {"mov.u64 d0, -8U >> 62", {}, 3},
      {"mov.s32 r0, (.s64)~0 < 0 ? WARP_SZ : 1", {}, 32},
      {"mov.b32 r0, !0 + (5 % 3 == 2 && 1 | 4)", {}, 2},
      {"mov.f32 r0, 1.5e1 / 2.", {}, f32(7.5)},
      {"mov.f64 d0, -.25", {}, f64(-0.25)},
      {"mov.f32 r0, 0d3FF8000000000000", {}, f32(1.5)},
      {"mov.f32 r0, 0f7FC00001", {}, 0x7fc00001},
  });
}

TEST_P(Integer, VideoInstructions) {
  expectCases({
      {"vadd.s32.u32.s32.sat r0, r1, r2", {0xffffffff, 1}, 0x7fffffff},
      {"vsub.u32.u32.u32.sat r0.b1, r1.b0, r2.h1, r3", {5, 0x00090000, 0x11223344}, 0x11220044},
      {"vabsdiff.s32.s32.s32.add r0, r1.b3, r2.b0, r3", {0x80000000, 0x7f, 1}, 256},
      {"vmin.s32.s32.u32.max r0, r1, r2, r3", {s32(-9), 0xffffffff, s32(-4)}, s32(-4)},
      {"vshl.u32.u32.u32.wrap r0, r1.b0, r2", {0x1ff, 36}, 0xff0},
      {"vshr.s32.s32.u32.clamp.add r0, r1, r2, r3", {0x80000000, 99, 3}, 2},
      {"vmad.u32.u32.u32.po.shr7 r0, r1.h0, r2.h0, r3", {0x100, 0x100, 127}, 513},
      {"vmad.s32.s32.u32.sat r0, -r1, r2, r3", {0x10000, 0x10000, 0}, 0x80000000},
      {"vset.s32.u32.lt r0, r1, r2", {0xffffffff, 0xffffffff}, 1},
      {"vadd2.u32.u32.u32.sat r0, r1, r2, r3", {0xffff0001, 0x00020003, 0}, 0xffff0004},
      {"vavrg2.s32.s32.s32 r0.h1, r1.h01, r2.h23, r3", {0xfffc, 0x0001, 0xaaaabbbb}, 0xfffebbbb},
      {"vabsdiff4.u32.u32.u32.add r0, r1, r2, r3", {0x01020304, 0x04030201, 100}, 108},
      {"vmax4.s32.s32.s32 r0.b20, r1, r2, r3", {0x00800005, 0x00ff00fe, 0x11223344}, 0x11ff3305},
      {"vset4.u32.u32.ge r0, r1, r2, r3", {0x01020304, 0x02020202, 0}, 0x00010101},
  });
}

}  // namespace
}  // namespace lockstep::ptx
