#include <gmock/gmock.h>

#include "amdgpu/assembler.h"
#include "amdgpu/cases.h"

namespace lockstep::amdgpu {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class Control : public Cases {};
LOCKSTEP_TEST_ON_EACH_ENGINE(Control);

/// Puts the address of `symbol` in s[36:37].
std::string addressOf(const std::string& symbol, const std::string& kind = "rel32") {
  const std::string operand = symbol + "@" + kind;
  return "s_getpc_b64 s[36:37] | s_add_u32 s36, s36, " + operand + "@lo+4 | s_addc_u32 s37, s37, " +
         operand + "@hi+12 | ";
}

const std::string kCall = "s_swappc_b64 s[30:31], s[36:37] | ";

/// `sum` adds the numbers up to s32 to v1, keeping its return addresses in the lanes of v40 and
/// v41.
const std::string kFunctions = R"(
  .globl twice | .type twice,@function
twice: | v_lshlrev_b32 v1, 1, v1 | s_setpc_b64 s[30:31]
  .type next,@function
next: | v_add_nc_u32 v1, 1, v1 | s_setpc_b64 s[30:31]
  .type both,@function
both: | s_mov_b64 s[34:35], s[30:31] | s_call_b64 s[30:31], next | s_mov_b64 s[30:31], s[34:35]
)" + addressOf("twice", "gotpcrel32") +
                               R"(s_load_b64 s[36:37], s[36:37], 0 | s_setpc_b64 s[36:37]
  .type sum,@function
sum: | v_writelane_b32 v40, s30, s32 | v_writelane_b32 v41, s31, s32 | s_cmp_eq_u32 s32, 0
  s_cbranch_scc1 .Lbottom | s_sub_u32 s32, s32, 1 | s_call_b64 s[30:31], sum | s_add_u32 s32, s32, 1
.Lbottom: | v_add_nc_u32 v1, s32, v1 | v_readlane_b32 s30, v40, s32 | v_readlane_b32 s31, v41, s32
  s_setpc_b64 s[30:31]
  .data | .p2align 3
table: | .quad twice, next
)";

TEST_P(Control, Branches) {
  checkLanes({
      LANES("v_mov_b32 v3, v0 | .Lloop: | v_add_nc_u32 v1, v1, v3 | v_subrev_nc_u32 v3, 1, v3 | "
            "v_cmpx_lt_i32 0, v3 | s_cbranch_execnz .Lloop",
            1000 + lane + lane * (lane + 1) / 2),
      LANES("v_cmp_eq_u32 VCC, 40, v0 | s_cbranch_vccz .Lnone | v_mov_b32 v1, 1 | .Lnone:",
            lanes == 64 ? 1 : 1000 + lane),
      LANES("v_cmpx_eq_u32 99, v0 | s_mov_b32 s3, 1 | s_cbranch_execz .Lskip | s_mov_b32 s3, 2 | "
            ".Lskip: | s_mov_MASK EXEC, -1 | v_mov_b32 v1, s3",
            1),
      LANES("s_getpc_b64 s[36:37] | .Lfrom: | s_add_u32 s36, s36, .Lfar-.Lfrom | s_addc_u32 s37, "
            "s37, 0 | s_setpc_b64 s[36:37] | v_illegal | .Lfar: | s_trap 3 | v_mov_b32 v1, 2",
            2),
      LANES("s_sendmsg_rtn_b64 s[30:31], sendmsg(MSG_RTN_GET_REALTIME) | s_sleep 1 | "
            "s_sendmsg_rtn_b64 s[32:33], sendmsg(MSG_RTN_GET_REALTIME) | v_cmp_le_u64 VCC, "
            "s[30:31], s[32:33] | v_cndmask_b32 v1, 0, 1, VCC",
            1),
      // The two paths reach the addition in different rounding modes.
      LANES("v_cmp_eq_u32 VCC, 40, v0 | s_cbranch_vccz .Lsame | s_round_mode 1 | .Lsame: | "
            "v_add_f32 v1, 1.0, 1",
            lanes == 64 ? 0x3f800001 : 0x3f800000),
  });
}

TEST_P(Control, CallsKnownFunctions) {
  checkLanes(
      {
          LANES(addressOf("next") + kCall + kCall, 1002 + lane),
          LANES(addressOf("both") + kCall, 2 * (1001 + lane)),
      },
      kFunctions);
}

TEST_P(Control, CallsThroughPointersAndRecursively) {
  checkLanes(
      {
          LANES("s_mov_b32 s32, 10 | s_call_b64 s[30:31], sum", 1055 + lane),
          LANES(addressOf("table") + R"(v_and_b32 v3, 8, v0 | global_load_b64 v[4:5], v3, s[36:37]
            s_mov_MASK VCC, EXEC
          .Lwaterfall: | v_readfirstlane_b32 s36, v4 | v_readfirstlane_b32 s37, v5
            v_cmpx_eq_u64 s[36:37], v[4:5] | )" +
                    kCall + "s_and_not1_wrexec_MASK VCC, VCC | s_cbranch_scc1 .Lwaterfall",
                lane % 16 < 8 ? 2000 + 2 * lane : 1001 + lane),
      },
      kFunctions);
}

TEST_P(Control, TrapsAtTheInstructionThatWentWrong) {
  using enum ir::TrapReason;
  const std::tuple<const char*, ir::TrapReason, const char*> cases[] = {
      {"s_trap 2", Requested, "s_trap 2"},
      {".long 0xffffffff", IllegalInstruction, ".long 0xffffffff"},
      {"s_nop 0 | s_code_end", IllegalInstruction, "s_code_end"},
      {"s_nop 1", InvalidJump, "s_nop 1"},
      {"s_branch 9999", InvalidJump, "s_branch"},
      {"s_setpc_b64 s[0:1]", InvalidJump, "s_setpc_b64"},
  };
  std::vector<std::unique_ptr<CodeModule>> modules;
  for (const auto& [body, reason, text] : cases) {
    const harness::Outcome outcome =
        gpu.tryRun(*modules.emplace_back(moduleOf(KernelSource{body})), "k", {}, {0L, 0L, 0L});
    ASSERT_TRUE(outcome.fault) << body;
    EXPECT_EQ(outcome.fault->trap, reason) << body;
    EXPECT_THAT(outcome.faultingInstruction, HasSubstr(text));
  }
}

TEST_P(Control, RefusesWhatAPointerMightLeadToOnlyWhenItDoes) {
  const auto module = moduleOf(KernelSource{
      addressOf("pointers") + "s_load_b32 s3, s[0:1], 0 | s_load_b64 s[36:37], s[36:37], s3 | " +
          kCall + "s_endpgm",
      32,
      "good: | s_setpc_b64 s[30:31] | bad: | s_sethalt 1 | .data | pointers: | .quad good, bad"});
  gpu.run(*module, "k", {}, {0L, 0L, 0L});
  EXPECT_THAT(gpu.tryRun(*module, "k", {}, {8L, 0L, 0L}).faultingInstruction,
              HasSubstr("s_sethalt 1 ; there is no trap handler"));
}

TEST_P(Control, AWaveThatPollsLdsLetsTheOthersRun) {
  const auto module = moduleOf(KernelSource{R"(
      s_load_b64 s[4:5], s[0:1], 0 | v_readfirstlane_b32 s3, v0 | s_cmp_eq_u32 s3, 0 | s_cbranch_scc1 .Lwait
      v_mov_b32 v1, 0 | v_mov_b32 v2, 7 | ds_store_b32 v1, v2 | s_endpgm
    .Lwait: | v_mov_b32 v1, 0 | ds_load_b32 v1, v1 | v_cmp_eq_u32 VCC, 0, v1 | s_cbranch_vccnz .Lwait
      v_lshlrev_b32 v0, 2, v0 | global_store_b32 v0, v1, s[4:5] | s_endpgm)"});
  const auto out = gpu.allocate<uint32_t>(32);
  gpu.run(*module, "k", {.block = {64}}, {out, 0L, 0L});
  EXPECT_THAT(out, Each(7));
}

TEST_P(Control, StartsWithWhatTheDescriptorAsksFor) {
  // The last thread of the last block writes last.
  const auto module = moduleOf(KernelSource{
      .body = R"(
        s_load_b64 s[20:21], s[2:3], 0 | s_load_b128 s[24:27], s[0:1], 4 | s_load_b64 s[22:23], s[2:3], 24
        v_mov_b32 v1, s6 | v_mov_b32 v2, s7 | v_mov_b32 v3, s8 | v_mov_b32 v4, s24 | v_mov_b32 v5, s27
        v_mov_b32 v6, s22 | v_mov_b32 v7, s23 | v_mov_b32 v8, 0
        global_store_b128 v8, v[0:3], s[20:21] | global_store_b128 v8, v[4:7], s[20:21] offset:16 | s_endpgm)",
      .directives = R"(.amdhsa_user_sgpr_dispatch_ptr 1 | .amdhsa_user_sgpr_count 6
        .amdhsa_system_sgpr_workgroup_id_z 1 | .amdhsa_system_sgpr_workgroup_info 1
        .amdhsa_system_vgpr_workitem_id 2)",
      .hidden = "      - {.offset: 24, .size: 4, .value_kind: hidden_block_count_z}\n"
                "      - {.offset: 28, .size: 4, .value_kind: hidden_dynamic_lds_size}"});
  const auto out = gpu.allocate<uint32_t>(8);
  gpu.run(*module, "k", {{2, 3, 4}, {5, 6, 3}, 48}, {out, 0L, 0L});
  EXPECT_THAT(out,
              ElementsAre(4 | 5 << 10 | 2 << 20, 1, 3, 2 << 20 | 3, 5 | 6 << 16, 3 * 6, 4, 48));
}

}  // namespace
}  // namespace lockstep::amdgpu
