// The manuals name instructions regularly, so a new one seldom needs a row here.
#include "isa/amdgpu/decode/mnemonics.h"

#include <algorithm>
#include <vector>

#include "support/text.h"

namespace lockstep::amdgpu {
namespace {

using Kind = ir::Cost::Kind;
using ResultRole = ir::ResultFacts::Role;

/// `patterns` have spaces between them, and may start or end with a star.
bool matches(std::string_view name, std::string_view patterns) {
  return std::ranges::any_of(split(patterns, ' '), [&](std::string_view pattern) {
    const bool anyStart = pattern.starts_with('*');
    const bool anyEnd = pattern.ends_with('*');
    const std::string_view part = pattern.substr(anyStart, pattern.size() - anyStart - anyEnd);
    if (anyStart) return anyEnd ? contains(name, part) : name.ends_with(part);
    return anyEnd ? name.starts_with(part) : name == part;
  });
}

template <class Value>
struct Row {
  std::string_view patterns;
  Value value;
};

/// The first row that matches decides.
template <class Value, size_t Count>
Value lookUp(std::string_view name, const Row<Value> (&rows)[Count], Value otherwise) {
  const auto* row =
      std::ranges::find_if(rows, [&](const auto& each) { return matches(name, each.patterns); });
  return row != std::end(rows) ? row->value : otherwise;
}

constexpr Row<Role> kRoles[] = {
    {"s_mov_b*", Role::Move},
    {"s_and_b*", Role::And},
    {"s_or_b*", Role::Or},
    {"s_xor_b*", Role::Xor},
    {"s_and_not1_b*", Role::AndNot},
    {"s_and_saveexec_*", Role::AndSaveExec},
    {"s_or_saveexec_*", Role::OrSaveExec},
    {"s_xor_saveexec_*", Role::XorSaveExec},
    {"s_and_not1_saveexec_*", Role::AndNotSaveExec},
    {"s_and_not1_wrexec_*", Role::AndNotWriteExec},
    {"s_and_not0_wrexec_*", Role::NotAndWriteExec},
    {"v_cmp_*", Role::Compare},
    {"v_cmpx_*", Role::CompareToExec},
    {"s_cbranch_scc1", Role::IfScc},
    {"s_cbranch_scc0", Role::IfNotScc},
    {"s_cbranch_vccz", Role::IfNoVcc},
    {"s_cbranch_vccnz", Role::IfAnyVcc},
    {"s_cbranch_execz", Role::IfNoLane},
    {"s_cbranch_execnz", Role::IfAnyLane},
    {"s_getpc_b64", Role::GetPc},
    {"s_add_u32", Role::AddWord},
    {"s_sub_u32", Role::SubtractWord},
    {"v_mov_b32", Role::VectorMove},
    {"*_movrel* v_swaprel_* s_set_gpr_idx_*", Role::IndexedMove},
    {"v_swap_*", Role::Swap},
    {"v_readfirstlane_b32", Role::ReadFirstLane},
    {"v_readlane_b32", Role::ReadLane},
    {"v_writelane_b32", Role::WriteLane},
    {"v_div_scale_*", Role::DivideScale},
    {"v_div_fmas_*", Role::DivideFmas},
    {"v_div_fixup_f32 v_div_fixup_f64", Role::DivideFixup},
    {"v_rcp_f32 v_rcp_f64", Role::Reciprocal},
    {"v_mul_f32 v_mul_f64", Role::Multiply},
    {"v_fma_f32 v_fma_f64 v_fmac_f32 v_fmac_f64", Role::FusedMultiplyAdd},
    {"v_dot2acc_f32_f16", Role::DotOfHalves},
    {"v_dot2acc_f32_bf16", Role::DotOfBfloats},
    {"s_waitcnt", Role::Wait},
    {"s_waitcnt_vmcnt s_wait_loadcnt", Role::WaitForLoads},
    {"s_waitcnt_lgkmcnt s_wait_kmcnt", Role::WaitForScalars},
    {"s_waitcnt_vscnt s_wait_storecnt", Role::WaitForStores},
    {"s_wait_dscnt", Role::WaitForShared},
    {"s_wait_loadcnt_dscnt", Role::WaitForLoadsAndShared},
    {"s_wait_storecnt_dscnt", Role::WaitForStoresAndShared},
    {"s_wait_idle", Role::WaitForAll},
    {"s_waitcnt_depctr", Role::WaitForDependencies},
    {"s_delay_alu", Role::Delay},
    {"s_clause", Role::Clause},
    {"s_nop", Role::Nop},
    {"s_barrier s_barrier_signal*", Role::Barrier},
    {"*_inv", Role::InvalidateCache},
    {"s_getreg_*", Role::GetRegister},
    {"s_setreg_*", Role::SetRegister},
    {"s_round_mode s_denorm_mode", Role::SetMode},
    {"s_sendmsg*", Role::SendMessage},
    {"s_trap", Role::Trap},
};

constexpr Row<Flow> kFlows[] = {
    {"s_branch", Flow::Branch},
    {"s_cbranch_*", Flow::ConditionalBranch},
    {"s_call_b64", Flow::Call},
    {"s_swappc_b64", Flow::IndirectCall},
    {"s_setpc_b64", Flow::IndirectJump},
    {"s_endpgm", Flow::End},
    {"s_trap s_code_end v_illegal", Flow::Trap},
};

constexpr Row<Traits::Access> kAccesses[] = {
    {"*_load_*", Traits::Access::Load},
    {"*_store_*", Traits::Access::Store},
    {"*_atomic_*", Traits::Access::Atomic},
};

constexpr Row<Half> kHalves[] = {
    {"*_format_*", Half::Both},
    {"*_d16_hi*", Half::High},
    {"*_d16*", Half::Low},
};

constexpr Row<Kind> kKinds[] = {
    {"s_wait* s_delay_alu s_clause s_nop s_sleep* s_barrier* s_setprio s_set_inst* s_dcache* "
     "s_icache* s_gl1* buffer_gl* buffer_inv buffer_wbl2 global_inv global_wb* *_prefetch_* v_nop "
     "ds_nop",
     Kind::Wait},
    {"s_branch s_cbranch* s_setpc* s_swappc* s_call* s_endpgm* s_trap s_sendmsg*", Kind::Control},
    {"ds_permute* ds_bpermute* ds_swizzle* v_readlane* v_readfirstlane* v_writelane* v_permlane*",
     Kind::CrossLane},
    {"s_load* s_buffer_load* ds_* global_* flat_* scratch_* buffer_*", Kind::Memory},
    {"v_wmma_* v_swmmac_* v_mfma_* v_smfmac_*", Kind::Matrix},
    {"v_rcp_* v_rsq_* v_sqrt_* v_exp_* v_log_* v_sin_* v_cos_* v_s_*", Kind::Special},
    {"*_f16* *_bf16* *_f32* *_f64*", Kind::Floating},
};

/// By the word after "v_" or "v_pk_".
constexpr Row<uint32_t> kFlops[] = {
    {"dot2 dot2acc", 4},
    {"fma fmac fmaak fmamk", 2},
    {"add sub subrev mul rcp rsq sqrt exp log sin cos", 1},
};

constexpr Row<ResultRole> kResults[] = {
    {"cndmask", ResultRole::Chooses},
    {"mov xor bfi min max", ResultRole::Carries},
    {"cvt ldexp", ResultRole::Computes},
};

constexpr Row<uint64_t> kExponents[] = {
    {"f16", ir::kHalfExponent},
    {"bf16", ir::kBfloatExponent},
    {"f32", ir::kSingleExponent},
    {"f64", ir::kDoubleExponent},
};

/// A name gives its result's type first.
uint64_t resultExponent(const std::vector<std::string_view>& words) {
  for (const std::string_view word : words) {
    if (isAmong(word, "u8 i16 u16 i32 u32 b32")) return 0;
    if (const uint64_t exponent = lookUp(word, kExponents, uint64_t{0})) return exponent;
  }
  return 0;
}

/// From the notes on each instruction in the RDNA3 manual.
std::string_view errorBoundOf(std::string_view name, uint64_t exponent) {
  if (matches(name, "v_sin_* v_cos_* v_rcp_iflag_*")) return "not documented";
  if (exponent == ir::kDoubleExponent) return "2^29 ULP";
  return exponent == ir::kSingleExponent ? "1 ULP" : "0.51 ULP";
}

/// From the words of a name such as v_mfma_f32_32x32x4_2b_f16.
uint32_t flopsOfProduct(const std::vector<std::string_view>& words) {
  uint32_t flops = 2;
  for (const std::string_view word : words) {
    if (word.empty() || std::isdigit(word[0]) == 0) continue;
    for (const std::string_view factor : split(word.substr(0, word.find('b')), 'x'))
      flops *= parseInteger<uint32_t>(factor).value_or(1);
  }
  return flops;
}

void describeArithmetic(std::string_view name, Role role, ir::Facts& facts) {
  const std::vector<std::string_view> words = split(name, '_');
  const bool isPacked = words[1] == "pk";
  const std::string_view verb = words[isPacked ? 2 : 1];
  const uint64_t exponent = resultExponent(words);
  ir::Cost& cost = facts.cost;
  if (matches(name, "*_f16* *_bf16* *_f32* *_f64*"))
    cost.flops = cost.kind == Kind::Matrix  ? flopsOfProduct(words)
                 : role == Role::DivideFmas ? 2
                                            : lookUp(verb, kFlops, 0U) * (isPacked ? 2 : 1);
  cost.precision =
      cost.kind == Kind::Matrix ? ir::Cost::Precision::Matrix : ir::precisionOf(exponent);
  if (cost.kind == Kind::Special) facts.errorBound = errorBoundOf(name, exponent);

  ir::ResultFacts result{
      lookUp(verb, kResults, cost.flops != 0 ? ResultRole::Computes : ResultRole::Other)};
  if (result.role == ResultRole::Computes) result.exponent = exponent;
  if (role == Role::DivideScale) result = {ResultRole::Scales, exponent};
  if (name.starts_with("v_div_fixup")) result = {ResultRole::Chooses, exponent};
  facts.results.fill(result);
}

}  // namespace

Traits traitsOf(std::string_view name) {
  const std::string_view last = name.substr(name.rfind('_') + 1);
  Traits traits{
      .role = lookUp(name, kRoles, Role::Other),
      .flow = lookUp(name, kFlows, Flow::Next),
      .access = lookUp(name, kAccesses, Traits::Access::None),
      .bits =
          last.starts_with('b') ? parseInteger<uint16_t>(last.substr(1)).value_or(0) : uint16_t{0},
      .half = lookUp(name, kHalves, Half::Both),
      .twoAddresses = matches(name, "*_2addr_*"),
      .addsLane = matches(name, "*_addtid_*"),
      .facts = {.cost = {.kind = lookUp(name, kKinds, Kind::Integer),
                         .scalar = matches(
                             name, "s_* buffer_gl* buffer_inv buffer_wbl2 global_inv global_wb*"),
                         .constantLoad = matches(name, "s_load* s_buffer_load*")},
                .shuffles = matches(name, "ds_bpermute_*")},
  };
  if (name.starts_with("v_")) describeArithmetic(name, traits.role, traits.facts);
  return traits;
}

}  // namespace lockstep::amdgpu
