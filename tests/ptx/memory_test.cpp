#include <array>

#include "ptx/kernel_fixture.h"

namespace lockstep::ptx {
namespace {

using engine::FaultKind;
using testing::ElementsAre;

class Memory : public KernelTest {};
LOCKSTEP_TEST_ON_EACH_ENGINE(Memory);

TEST_P(Memory, NarrowLoadsExtendToTheirRegisters) {
  const std::string store = ".local .align 8 .b8 x[8]; st.local.b64 [x], d1;";
  expectCases({
      {store + "ld.local.s8 h0, [x+1]", {0x8000}, 0xff80},
      {store + "ld.local.s16 d0, [x+2]", {0x80010000}, 0xffffffffffff8001},
      {store + "ld.local.s32 d0, [x]", {0x80000000}, 0xffffffff80000000},
      {store + "ld.local.u8 r0, [x+7]", {0xfe00000000000000}, 0xfe},
      {store + "st.local.u8 [x+1], d2; ld.local.b64 d0, [x]", {0x11111111, 0x2222}, 0x11112211},
      {store + "ld.local.v4.u8 {h4, _, h0, h5}, [x]", {0x44332211}, 0x33},
  });
}

TEST_P(Memory, VectorsAndCacheHints) {
  EXPECT_THAT(run(R"(
    createpolicy.fractional.L2::evict_last.b64 d1, 0.5;
    prefetch.global.L2 [data+4096];
    ld.global.nc.L1::no_allocate.L2::cache_hint.L2::128B.v4.u32 {r0, r1, r2, r3}, [data], d1;
    st.global.cs.v4.u32 [data], {r3, r2, 7, r0};
    ld.acquire.gpu.global.b128 q0, [data];
    add.u64 d2, data, 32;
    st.volatile.b128 [d2+-16], q0;)",
                  {1, 2, 3, 4, 0, 0, 0, 0}),
              ElementsAre(4, 3, 7, 1, 4, 3, 7, 1));
}

TEST_P(Memory, GenericAddressesReachEverySpace) {
  expectPerThread(
      R"(
    .shared .u32 s; .local .u32 l;
    st.shared.u32 [s], 10; st.local.u32 [l], 20;
    cvta.shared.u64 d1, s; mov.u64 d2, l; cvta.local.u64 d2, d2; cvta.const.u64 d3, c; cvta.global.u64 d4, g;
    setp.eq.u32 p1, tid, 1; @p1 mov.b64 d1, d2;
    setp.eq.u32 p1, tid, 2; @p1 mov.b64 d1, d3;
    setp.eq.u32 p1, tid, 3; @p1 mov.b64 d1, d4;
    ld.u32 r0, [d1];
    isspacep.shared p1, d1; @p1 add.u32 r0, r0, 1;
    isspacep.local p1, d1; @p1 add.u32 r0, r0, 2;
    isspacep.const p1, d1; @p1 add.u32 r0, r0, 3;)",
      4, [](uint32_t thread) { return std::array{11, 22, 33, 40}[thread]; },
      ".const .u32 c = 30; .global .u32 g = 40;");
  expectCases({
      {".shared .u32 s[2]; st.u32 [s+4], r1; cvta.shared.u64 d8, s; cvta.to.shared.u64 d8, d8; "
       "ld.shared.u32 r0, [d8+4]",
       {9},
       9},
      {"isspacep.global p0, data; cvta.param.u64 d8, argument; isspacep.param p7, d8", {}, 3},
  });
}

TEST_P(Memory, KernelParametersFollowTheirAlignment) {
  const ir::ModuleContents& module = load(std::string(kHeader) + R"(
    .entry k(.param .s8 a, .param .align 8 .b8 s[16], .param .u64 .ptr .global .align 4 out) {
      .reg .b32 r<4>; .reg .b64 d<4>;
      ld.param.u64 d0, [out]; ld.param.s8 r0, [a];
      mov.u32 r1, %tid.x; mul.wide.u32 d1, r1, 4; add.u64 d0, d0, d1;
      mov.u64 d2, s; add.u64 d2, d2, d1; ld.param.u32 r1, [d2];
      cvta.param.u64 d2, d2; ld.u32 r2, [d2];
      mad.lo.s32 r0, r1, r2, r0; st.global.u32 [d0], r0;
    })");
  const std::span<uint32_t> out = gpu.allocate<uint32_t>(4);
  gpu.run(module, "k", {.block = {4}}, {int8_t{-1}, std::array<uint32_t, 4>{2, 3, 4, 5}, out});
  EXPECT_THAT(out, ElementsAre(3, 8, 15, 24));
  EXPECT_EQ(module.kernels()[0].parameters[1].offset, 8);
  EXPECT_EQ(module.kernels()[0].argumentBytes, 32);
}

TEST_P(Memory, InitialisersHoldNumbersAndAddresses) {
  EXPECT_THAT(run(R"(
    ld.const.u64 d1, [pointers+8]; ld.u32 r0, [d1];
    ld.global.u32 r1, [grid+12]; ld.global.u32 r2, [grid+8];
    ld.global.u64 d1, [packed+8]; ld.f32 r3, [d1];
    st.global.v4.u32 [data], {r0, r1, r2, r3};)",
                  {0, 0, 0, 0}, 1, R"(
    .global .s32 grid[][3] = {{1, 2}, {-4, 5, 6}};
    .global .attribute(.managed) .f32 real = 0.5;
    .const .u64 pointers[2] = {grid, generic(grid) + 20};
    .global .align 8 .u8 packed[16] = {1, 0xFF00(0x1234), 0, 0, 0, 0, 0, 0, 0xFF(generic(real)), 0xFF00(generic(real)),
      0xFF0000(generic(real)), 0xFF000000(generic(real)), 0xFF00000000(generic(real)), 0xFF0000000000(generic(real)),
      0xFF000000000000(generic(real)), 0xFF00000000000000(generic(real))};)"),
              ElementsAre(6, s32(-4), 0, f32(0.5)));
}

TEST_P(Memory, DynamicSharedMemoryFollowsWhatTheKernelReaches) {
  EXPECT_THAT(run("mov.u32 r0, used; mov.u32 r1, dynamic; mov.u32 r2, %dynamic_smem_size; "
                  "st.shared.u32 [dynamic+252], 1;"
                  "st.global.v4.u32 [data], {r0, r1, r2, 0};",
                  {9, 9, 9, 9}, 1,
                  ".shared .b8 unused[1000]; .shared .b8 used[20]; .extern .shared .align 4 .b8 "
                  "dynamic[];"),
              ElementsAre(0, 32, 256, 0));
}

TEST_P(Memory, BadAccessesFault) {
  EXPECT_EQ(faultOf("ld.global.v2.u32 {r0, r1}, [data+4]; st.global.u32 [data], r0;").kind,
            FaultKind::MisalignedAddress);
  EXPECT_EQ(faultOf("st.global.u32 [g+4], 1;", ".global .u32 g;").kind, FaultKind::IllegalAddress);
  EXPECT_EQ(faultOf("cvta.const.u64 d0, c; st.u32 [d0], 1;", ".const .u32 c;").kind,
            FaultKind::ReadOnlyAddress);
}

TEST_P(Memory, AGuardKeepsLanesFromAccessing) {
  expectPerThread(
      "setp.eq.u32 p1, tid, 0; selp.b64 d1, data, 0, p1; mov.b32 r0, 5; @p1 ld.global.u32 r0, "
      "[d1];",
      2, [](uint32_t thread) { return thread * 5; });
}

TEST_P(Memory, AtomicsUpdateMemory) {
  // Input 1 is what memory holds at first, and the result is what it holds afterwards.
  const auto on = [](const std::string& code) {
    return ".shared .align 8 .b8 x[8]; st.shared.b64 [x], d1;" + code + "; ld.shared.b64 d0, [x]";
  };
  expectCases({
      {on("red.shared.add.u64 [x], d2"), {0xffffffff, 1}, 0x100000000},
      {on("atom.shared.min.s32 r8, [x], r2"), {5, s32(-1)}, 0xffffffff},
      {on("atom.relaxed.cta.max.u32 _, [x], r2"), {5, s32(-1)}, 0xffffffff},
      {on("red.release.sys.shared.xor.b32 [x+4], r2"), {5, 3}, 0x300000005},
      {on("atom.shared.inc.u32 r8, [x], r2"), {5, 5}, 0},
      {on("atom.shared.dec.u32 r8, [x], r2"), {0, 7}, 7},
      {on("atom.shared.cas.b32 r8, [x], r2, r3"), {5, 5, 6}, 6},
      {on("atom.shared.cas.b64 d8, [x], d2, d3"), {5, 6, 7}, 5},
      {on("atom.shared.cas.b16 h7, [x+2], h2, h3"), {0x50001, 5, 6}, 0x60001},
      {on("atom.acq_rel.gpu.shared.exch.b32 r8, [x], r2; fence.sc.cta; membar.gl; st.shared.b32 "
          "[x+4], r8"),
       {5, 6},
       0x500000006},
      {on("red.shared.add.f32 [x], r2"), {1, 1}, 2},
      {on("red.shared.add.f64 [x], d2"), {f64(1), f64(2)}, f64(3)},
      {on("red.shared.add.noftz.f16x2 [x], r2"), {0x3c004000, 0x3c004000}, 0x40004400},
      {on("atom.shared.add.noftz.f16 h7, [x+2], h2"), {0x3c004000, 0x3c00}, 0x40004000},
  });
  EXPECT_THAT(run("red.global.add.f32 [data], 0f00000001;", {1}), ElementsAre(0));
}

TEST_P(Memory, AsynchronousCopiesFillWithZeros) {
  constexpr uint32_t kOnes = 0xffffffff;
  EXPECT_THAT(run(R"(
    .shared .align 16 .b8 s[32];
    st.shared.v4.u32 [s], {9, 9, 9, 9}; st.shared.v4.u32 [s+16], {9, 9, 9, 9};
    add.u32 r1, tid, 5; setp.eq.u32 p1, tid, 0;
    cp.async.cg.shared.global [s], [data], 16, r1;
    cp.async.ca.shared::cta.global.L2::128B [s+16], [data+24], 8;
    cp.async.commit_group;
    cp.async.ca.shared.global [s+24], [data+4096], 4, p1;
    cp.async.wait_group 1; cp.async.wait_all;
    ld.shared.v4.u32 {r0, r1, r2, r3}, [s]; st.global.v4.u32 [data], {r0, r1, r2, r3};
    ld.shared.v4.u32 {r0, r1, r2, r3}, [s+16]; st.global.v4.u32 [data+16], {r0, r1, r2, r3};)",
                  {kOnes, kOnes, kOnes, kOnes, 0, 0, 1, 2}),
              ElementsAre(kOnes, 0xff, 0, 0, 1, 2, 0, 9));
}

TEST_P(Memory, ArraysTakeIndicesInElements) {
  expectPerThread(
      R"(
    ld.global.u32 r1, g[tid+1]; st.shared.u32 s[tid], r1; bar.sync 0;
    ld.shared.u32 r2, s[2]; mov.u64 d1, g[tid]; ld.global.u32 r3, [d1];
    add.u32 r0, r2, r3;)",
      3, [](uint32_t thread) { return 40 + 10 * (thread + 1); },
      ".global .u32 g[4] = {10, 20, 30, 40}; .shared .u32 s[3];");
}

}  // namespace
}  // namespace lockstep::ptx
