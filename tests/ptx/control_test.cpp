#include <array>

#include "ptx/kernel_fixture.h"

namespace lockstep::ptx {
namespace {

using testing::ElementsAre;

class Control : public KernelTest {};
LOCKSTEP_TEST_ON_EACH_ENGINE(Control);

TEST_P(Control, BlocksHaveTheirOwnLabelsAndRegisters) {
  expectPerThread(R"(
    mov.u32 r0, 0; mov.u32 r1, 100;
    { .reg .b32 r1; mov.u32 r1, tid;
      again: setp.eq.u32 p1, r1, 0; @p1 bra done; add.u32 r0, r0, r1; sub.u32 r1, r1, 1; bra.uni again; done: }
    { bra done; mov.u32 r0, 0; done: }
    add.u32 r0, r0, r1;)",
                  40, [](uint32_t thread) { return 100 + thread * (thread + 1) / 2; });
}

TEST_P(Control, GuardedReturnsEndOnlyTheirThreads) {
  expectPerThread(
      "setp.eq.u32 p1, tid, 1; @p1 ret; setp.eq.u32 p1, tid, 2; @p1 exit; mov.u32 r0, 7;", 4,
      [](uint32_t thread) { return thread == 1 || thread == 2 ? 0 : 7; });
}

TEST_P(Control, BranchTables) {
  const std::string targets = R"(
    table: .branchtargets a, b, c, a, c;
    brx.idx r1, table;
    a: mov.u32 r0, 10; bra end;
    b: mov.u32 r0, 20; bra end;
    c: mov.u32 r0, 30;
    end:)";
  expectPerThread("mov.u32 r1, tid;" + targets, 5,
                  [](uint32_t thread) { return std::array{10, 20, 30, 10, 30}[thread]; });
  EXPECT_EQ(faultOf("mov.u32 r1, 5;" + targets).trap, ir::TrapReason::InvalidJump);
}

TEST_P(Control, NumberedLabelsAndVariables) {
  expectPerThread(
      R"(
    table: .branchtargets case<2>, end;
    st.shared.u32 [s0], 5; st.shared.u32 [s1], 6; mov.u32 r0, 7;
    brx.idx tid, table;
    case0: ld.shared.u32 r0, [s0]; bra end;
    case1: ld.shared.u32 r0, [s1];
    end:)",
      3, [](uint32_t thread) { return 5 + thread; }, ".shared .align 4 .u32 s<2>;");
}

TEST_P(Control, TheLastParameterMayHaveAnyLength) {
  expectPerThread(
      R"(
    { .param .align 4 .b8 three[12]; st.param.b32 [three], 1; st.param.b32 [three+4], 20; st.param.b32 [three+8], tid;
      call (r1), sum, (3, three); }
    call (r2), sum, (0);
    add.u32 r0, r1, r2;)",
      3, [](uint32_t thread) { return 221 + thread; }, R"(
    .func (.reg .u32 total) sum(.reg .u32 count, .param .align 4 .b8 rest[]) {
      .reg .u32 word; .reg .u64 at; .reg .pred p;
      mov.u32 total, 100; mov.u64 at, rest;
      next: setp.eq.u32 p, count, 0; @p ret;
      ld.local.u32 word, [at]; add.u32 total, total, word; add.u64 at, at, 4; sub.u32 count, count, 1; bra next;
    })");
}

TEST_P(Control, TrapsEndTheLaunch) {
  EXPECT_EQ(faultOf("trap;").kind, engine::FaultKind::Trap);
  EXPECT_EQ(faultOf("nanosleep.u32 10; pmevent 1; brkpt;").trap, ir::TrapReason::Breakpoint);
}

TEST_P(Control, StructuresTravelByValue) {
  expectPerThread(
      R"(
    { .param .align 8 .b8 in[16]; .param .align 4 .b8 out[8];
      st.param.b8 [in+1], -2; st.param.b16 [in+2], 300; st.param.b32 [in+4], tid; st.param.b64 [in+8], 0x500000000;
      call.uni (out), f, (in);
      ld.param.v2.b32 {r1, r2}, [out]; }
    add.u32 r0, r1, r2;)",
      3, [](uint32_t thread) { return 298 + thread + 5; }, R"(
    .func (.param .align 4 .b8 result[8]) f(.param .align 8 .b8 s[16]) {
      .reg .b32 r<4>; .reg .b64 d;
      ld.param.s8 r0, [s+1]; ld.param.u16 r1, [s+2]; ld.param.u32 r2, [s+4]; ld.param.u64 d, [s+8];
      add.u32 r0, r0, r1; add.u32 r0, r0, r2; mov.b64 {_, r1}, d;
      st.param.b32 [result+4], r1; st.param.b32 [result], r0;
    })");
}

TEST_P(Control, RegistersAndConstantsAreArgumentsToo) {
  expectPerThread(
      "mov.u32 r0, 9; setp.ne.u32 p2, tid, 2; @p2 call (r0), alias, (tid, "
      "2.0, tid);",
      3, [](uint32_t thread) { return std::array<uint32_t, 3>{0, 0x40000000, 9}[thread]; }, R"(
    .func (.reg .b32 r) choose(.reg .b32 i, .reg .f32 a, .reg .b32 b) {
      .reg .pred p; setp.eq.u32 p, i, 1; selp.b32 r, a, b, p;
    }
    .func (.reg .b32 r) alias(.reg .b32 i, .reg .f32 a, .reg .b32 b);
    .alias alias, choose;)");
}

TEST_P(Control, AParameterWhoseAddressIsTakenLivesInTheFrame) {
  expectPerThread(
      R"(
    .local .u32 own; st.local.u32 [own], 100;
    { .param .align 4 .b8 in[12]; st.param.b32 [in], 1; st.param.b32 [in+4], 2; st.param.b32 [in+8], 3;
      call (r0), pick, (in, tid); }
    ld.local.u32 r1, [own]; add.u32 r0, r0, r1;)",
      3, [](uint32_t thread) { return 101 + thread; }, R"(
    .func (.reg .b32 r) pick(.param .align 4 .b8 s[12], .reg .b32 i) {
      .reg .b64 d; mov.b64 d, s; mad.wide.u32 d, i, 4, d; ld.local.u32 r, [d];
    })");
}

TEST_P(Control, RecursionGivesEachCallAFrame) {
  const std::string sum = R"(
    .func (.reg .b32 r) sum(.reg .b32 n) {
      .local .align 16 .u32 kept; .reg .pred p; .reg .b32 x;
      st.local.u32 [kept], n; mov.u32 r, 0; setp.eq.u32 p, n, 0; @p ret;
      sub.u32 x, n, 1; call (r), sum, (x);
      ld.local.u32 x, [kept]; add.u32 r, r, x;
    })";
  expectPerThread("call (r0), sum, (tid);", 33, [](uint32_t n) { return n * (n + 1) / 2; }, sum);
  EXPECT_TRUE(load(moduleAround("call (r0), sum, (tid);", sum)).kernels()[0].dynamicStack);
}

TEST_P(Control, IndirectCallsDivergeByLane) {
  const std::string functions = R"(
    .func (.param .b32 r) twice(.param .b32 x) { .reg .b32 v; ld.param.b32 v, [x]; shl.b32 v, v, 1; st.param.b32 [r], v; }
    .func (.param .b32 r) square(.param .b32 x) { .reg .b32 v; ld.param.b32 v, [x]; mul.lo.u32 v, v, v; st.param.b32 [r], v; }
    .global .u64 table[2] = {twice, square};)";
  for (const std::string targets : {"prototype", "list", "table"}) {
    expectPerThread(
        R"(
      prototype: .callprototype (.param .b32 _) _ (.param .b32 _);
      list: .calltargets twice, square;
      and.b32 r1, tid, 1; mov.u64 d1, table; mad.wide.u32 d1, r1, 8, d1; ld.global.u64 d1, [d1];
      call (r0), d1, (tid), )" +
            targets + ";",
        8, [](uint32_t x) { return x % 2 == 0 ? 2 * x : x * x; }, functions);
  }
}

TEST_P(Control, AllocaMovesTheStack) {
  expectPerThread(R"(
    .local .u8 first; st.local.u8 [first], 1;
    stacksave.u64 d0; cvt.u64.u32 d4, tid; add.u64 d4, d4, 4;
    alloca.u64 d1, d4, 16; st.local.u32 [d1], tid;
    alloca.u64 d2, 4; st.local.u32 [d2], 50;
    ld.local.u32 r1, [d1]; ld.local.u32 r2, [d2]; ld.local.u8 r3, [first];
    stackrestore.u64 d0; alloca.u64 d3, 4, 16; sub.u64 d3, d3, d1; cvt.u32.u64 r0, d3;
    add.u32 r0, r0, r1; add.u32 r0, r0, r2; add.u32 r0, r0, r3;)",
                  20, [](uint32_t thread) { return thread + 51; });
}

TEST_P(Control, SystemCallsBecomeServices) {
  const ir::ModuleContents& module = load(moduleAround(R"(
    call (d1), malloc, (24); st.u32 [d1], 1; call free, (d1);
    cvta.global.u64 d1, text; call (r0), vprintf, (d1, 0);
    call __assertfail, (d1, d1, 12, d1, 1);)",
                                                       R"(
    .extern .func (.param .b32 r) vprintf(.param .b64 format, .param .b64 values);
    .extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e) .noreturn;
    .extern .func (.param .b64 r) malloc(.param .b64 size);
    .extern .func free(.param .b64 p);
    .global .b8 text[3] = {104, 105};)"));
  const harness::Outcome outcome = gpu.tryRun(module, "k", {}, {uint64_t{0}});
  ASSERT_EQ(outcome.serviceCalls.size(), 4);
  EXPECT_THAT(outcome.serviceCalls[0].arguments, ElementsAre(24));
  EXPECT_EQ(outcome.serviceCalls[1].service, ir::Service::Free);
  EXPECT_EQ(outcome.serviceCalls[2].text, "hi");
  EXPECT_EQ(outcome.serviceCalls[3].arguments[2], 12);
  EXPECT_EQ(outcome.fault.value().kind, engine::FaultKind::FailedAssertion);
}

TEST_P(Control, SpecialRegistersPlaceTheThread) {
  const ir::ModuleContents& module = load(moduleAround(R"(
    mov.v4.u32 {r0, r1, r2, r3}, %tid; mov.u32 r4, %ctaid.y;
    setp.eq.u32 p1, r1, 4; setp.eq.and.u32 p1, r2, 2, p1; setp.eq.and.u32 p1, r0, 2, p1; setp.eq.and.u32 p1, r4, 1, p1;
    @!p1 ret;
    mov.u32 r0, %laneid; mov.u32 r1, %warpid; mov.u32 r2, %ntid.y; cvt.u32.u16 r3, %nctaid.y;
    st.global.v4.u32 [data], {r0, r1, r2, r3};
    mov.u32 r0, %lanemask_eq; mov.u32 r1, %lanemask_lt; mov.u32 r2, %lanemask_le; mov.u32 r3, %lanemask_gt;
    st.global.v4.u32 [data+16], {r0, r1, r2, r3};)"));
  const std::span<uint32_t> out = gpu.allocate<uint32_t>(8);
  gpu.run(module, "k", {.grid = {1, 2}, .block = {3, 5, 3}}, {out});
  EXPECT_THAT(out, ElementsAre(12, 1, 5, 2, 0x1000, 0xfff, 0x1fff, 0xffffe000));
}

TEST_P(Control, EachLaunchHasItsOwnGridId) {
  const std::string body = "mov.u64 d0, %gridid; st.global.u64 [data], d0;";
  const std::vector<uint32_t> first = run(body, {0, 0});
  EXPECT_NE(run(body, {0, 0}), first);
}

}  // namespace
}  // namespace lockstep::ptx
