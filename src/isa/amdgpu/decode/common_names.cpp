#include "isa/amdgpu/decode/common_names.h"

#include <span>

#include "support/text.h"

namespace lockstep::amdgpu {
namespace {

/// In names that hold `within`, the first `part` is replaced. A $ is the end of the name. Each rule
/// sees what those before it have made.
struct Rule {
  std::string_view within, part, replacement;
};

// clang-format off
constexpr Rule kOlder[] = {
    {"", "dwordx16$", "b512$"}, {"", "dwordx8$", "b256$"}, {"", "dwordx4$", "b128$"},
    {"", "dwordx3$", "b96$"}, {"", "dwordx2$", "b64$"}, {"", "dword$", "b32$"},
    {"", "ubyte_d16$", "d16_u8$"}, {"", "sbyte_d16$", "d16_i8$"}, {"", "short_d16$", "d16_b16$"},
    {"", "ubyte_d16_hi$", "d16_hi_u8$"}, {"", "sbyte_d16_hi$", "d16_hi_i8$"},
    {"", "byte_d16_hi$", "d16_hi_b8$"}, {"", "short_d16_hi$", "d16_hi_b16$"},
    {"", "ubyte$", "u8$"}, {"", "sbyte$", "i8$"}, {"", "_byte$", "_b8$"},
    {"", "ushort$", "u16$"}, {"", "sshort$", "i16$"}, {"", "_short$", "_b16$"},

    {"_atomic_", "swap$", "swap_b32$"}, {"_atomic_", "swap_x2$", "swap_b64$"},
    {"_atomic_", "and$", "and_b32$"}, {"_atomic_", "and_x2$", "and_b64$"},
    {"_atomic_", "or$", "or_b32$"}, {"_atomic_", "or_x2$", "or_b64$"},
    {"_atomic_", "smin$", "min_i32$"}, {"_atomic_", "smin_x2$", "min_i64$"},
    {"_atomic_", "smax$", "max_i32$"}, {"_atomic_", "smax_x2$", "max_i64$"},
    {"_atomic_", "_umin", "_min"}, {"_atomic_", "_umax", "_max"}, {"_atomic_", "_x2$", "_u64$"},
    {"_atomic_", "add$", "add_u32$"}, {"_atomic_", "sub$", "sub_u32$"},
    {"_atomic_", "min$", "min_u32$"}, {"_atomic_", "max$", "max_u32$"},
    {"_atomic_", "inc$", "inc_u32$"}, {"_atomic_", "dec$", "dec_u32$"},

    {"ds_", "2st64_", "_2addr_stride64_"}, {"ds_", "read2_", "read_2addr_"},
    {"ds_", "write2_", "write_2addr_"}, {"ds_", "xchg2_", "xchg_2addr_"},
    {"", "ds_read", "ds_load"}, {"", "ds_write", "ds_store"}, {"", "ds_wrxchg", "ds_storexchg"},
    {"", "ds_cmpst_", "ds_cmpstore_"},

    {"", "andn1", "and_not0"}, {"", "andn2", "and_not1"}, {"", "orn1", "or_not0"},
    {"", "orn2", "or_not1"}, {"", "s_ff1_", "s_ctz_"}, {"", "flbit_i32_b", "clz_i32_u"},
    {"", "flbit_", "cls_"},

    {"", "v_ffbh_u32", "v_clz_i32_u32"}, {"", "v_ffbh_i32", "v_cls_i32"},
    {"", "v_ffbl_b32", "v_ctz_i32_b32"}, {"", "v_addc_co_", "v_add_co_ci_"},
    {"", "v_subb_co_", "v_sub_co_ci_"}, {"", "v_subbrev_co_", "v_subrev_co_ci_"},
    {"", "v_add_u", "v_add_nc_u"}, {"", "v_add_i", "v_add_nc_i"}, {"", "v_sub_u", "v_sub_nc_u"},
    {"", "v_sub_i", "v_sub_nc_i"}, {"", "v_subrev_u", "v_subrev_nc_u"}, {"v_cmp", "_tru_", "_t_"},
    {"", "_flr_", "_floor_"}, {"", "_rpi_", "_nearest_"}, {"", "_pknorm_", "_pk_norm_"},
    {"", "_pkrtz_", "_pk_rtz_"}, {"", "v_dot2c_f32", "v_dot2acc_f32"},
    {"", "v_mul_legacy_", "v_mul_dx9_zero_"}, {"", "_legacy_", "_"},
    {"", "v_accvgpr_read_", "v_mov_"}, {"", "v_accvgpr_write_", "v_mov_"},
    {"", "v_accvgpr_mov_", "v_mov_"},
};

constexpr Rule kNewer[] = {
    {"", "_num_", "_"}, {"", "v_mad_co_", "v_mad_"}, {"", "s_add_co_ci_", "s_addc_"},
    {"", "s_sub_co_ci_", "s_subb_"}, {"", "s_add_co_", "s_add_"}, {"", "s_sub_co_", "s_sub_"},
    {"", "s_addk_co_", "s_addk_"}, {"", "_sub_clamp_", "_csub_"},
    {"", "s_wait_alu", "s_waitcnt_depctr"}, {"", "s_waitcnt$", "s_wait_idle$"},
    {"", "export$", "exp$"}, {"", "ds_param_", "lds_param_"}, {"", "ds_direct_", "lds_direct_"},
    {"", "s_get_pc_i64", "s_getpc_b64"}, {"", "s_set_pc_i64", "s_setpc_b64"},
    {"", "s_swap_pc_i64", "s_swappc_b64"}, {"", "s_call_i64", "s_call_b64"},
};
// clang-format on

}  // namespace

std::string commonName(Generation generation, std::string name) {
  if (generation == Generation::Gfx11) return name;
  name += '$';
  for (const auto& [within, part, replacement] :
       generation < Generation::Gfx11 ? std::span<const Rule>(kOlder) : kNewer) {
    const size_t at = name.find(part);
    if (at != std::string::npos && contains(name, within))
      name.replace(at, part.size(), replacement);
  }
  name.pop_back();
  return name;
}

}  // namespace lockstep::amdgpu
