#include <fmt/core.h>

#include "amdgpu/cases.h"
#include "amdgpu/references.h"

namespace lockstep::amdgpu {
namespace {

class Memory : public Cases {};
LOCKSTEP_TEST_ON_EACH_ENGINE(Memory);

/// How one family spells its instructions, given a name and registers.
struct Family {
  const char* load;
  const char* store;
};

constexpr Family kGlobal{"global_load_{} {}, v10, s[8:9] offset:{} | ",
                         "global_store_{} v[12:13], {}, off offset:{} | "};
constexpr Family kFlat{"flat_load_{} {}, v[12:13] offset:{} | ",
                       "flat_store_{} v[12:13], {} offset:{} | "};
constexpr Family kScratch{"scratch_load_{} {}, off, off offset:{} | ",
                          "scratch_store_{} off, {}, off offset:{} | "};
constexpr Family kBuffer{"buffer_load_{} {}, v10, s[24:27], 0 offen offset:{} | ",
                         "buffer_store_{} {}, v10, s[24:27], 0 offen offset:{} | "};
constexpr Family kLds{"ds_load_{} {}, v10 offset:{} | ", "ds_store_{} v10, {} offset:{} | "};

std::string spell(const char* form, const char* name, const char* registers, unsigned offset = 0) {
  return fmt::format(fmt::runtime(form), name, registers, offset);
}

TEST_P(Memory, MovesEverySize) {
  for (const Family& family : {kGlobal, kFlat, kScratch, kBuffer, kLds}) {
    const bool ds = family.load == kLds.load;
    const auto loads = [&](const char* name, const char* registers, unsigned offset) {
      return spell(family.load, name, registers, offset);
    };
    const auto stores = [&](const char* name, const char* registers, unsigned offset) {
      return spell(family.store, name, registers, offset) + loads("b64", "v[8:9]", 0);
    };
    checkVector(
        {
            CASE(stores("b128", "v[2:5]", 0), b64(a.u64)),
            CASE(loads("b64", "v[8:9]", 5), b64(a.u64 >> 40 | b.u64 << 24)),
            CASE(loads("b96", "v[30:32]", 4) + "v_mov_b32 v8, v32", b32(b.u64 >> 32)),
            CASE(loads("i8", "v8", 3), b32(a.i >> 24)),
            CASE(loads("u16", "v8", 2), b32(a.u16High)),
            CASE(loads(ds ? "i8_d16" : "d16_i8", "v8", 3), low16(a.i >> 24)),
            CASE(loads(ds ? "u16_d16_hi" : "d16_hi_b16", "v8", 8), high16(b.u16)),
            CASE(stores("b16", "v6", 0), b64(a.u64 >> 16 << 16 | c.u16)),
            CASE(stores(ds ? "b8_d16_hi" : "d16_hi_b8", "v6", 0),
                 b64(a.u64 >> 16 << 16 | (c.u16 & 0xff00) | c.u16High % 256)),
        },
        {ds || family.load == kGlobal.load ? 64U : 32U});
  }
}

/// The memory starts as c and the operands are a and b. The flag tells whether c was returned.
std::string atomic(const Family& family, bool wide, const std::string& code) {
  const char* size = wide ? "b64" : "b32";
  return spell(family.store, size, wide ? "v[6:7]" : "v6") + code + " | " +
         spell(family.load, size, wide ? "v[8:9]" : "v8") +
         (wide ? "v_cmp_eq_u64 VCC, v[6:7], v[30:31]" : "v_cmp_eq_u32 VCC, v6, v30");
}

Expected old(Expected memory) { return memory.with(true); }

TEST_P(Memory, UpdatesGlobalMemoryAtomically) {
  const auto word = [](const char* name, const char* data = "v2") {
    return atomic(kGlobal, false,
                  fmt::format("global_atomic_{} v30, v10, {}, s[8:9] glc", name, data));
  };
  const auto pair = [](const char* name, const char* data = "v[2:3]") {
    return atomic(kFlat, true,
                  fmt::format("flat_atomic_{} v[30:31], v[12:13], {} glc", name, data));
  };
  checkVector({
      CASE(word("swap_b32"), old(b32(a.u))),
      CASE(word("sub_u32"), old(b32(c.u - a.u))),
      CASE(word("csub_u32"), old(b32(c.u < a.u ? 0 : c.u - a.u))),
      CASE(word("min_i32"), old(b32(std::min(a.i, c.i)))),
      CASE(word("inc_u32"), old(b32(c.u >= a.u ? 0 : c.u + 1))),
      CASE(word("add_f32"), old(f32(flush(flush(a.f) + flush(c.f))))),
      CASE("v_mov_b32 v32, v2 | v_mov_b32 v33, 0 | " + word("cmpswap_f32", "v[32:33]"),
           old(b32(c.f == 0 ? a.u : c.u))),
      CASE(pair("cmpswap_b64", "v[4:7]"), old(b64(b.u64))),
      CASE(pair("max_u64"), old(b64(std::max(a.u64, c.u64)))),
      CASE(pair("xor_b64"), old(b64(a.u64 ^ c.u64))),
      CASE(pair("dec_u64"), old(b64(c.u64 == 0 || c.u64 > a.u64 ? a.u64 : c.u64 - 1))),
      CASE(atomic(kBuffer, false,
                  "v_mov_b32 v30, v2 | buffer_atomic_or_b32 v30, v10, s[24:27], 0 offen glc"),
           old(b32(a.u | c.u))),
  });
}

TEST_P(Memory, UpdatesLdsAtomically) {
  const auto word = [](const char* name, const char* data = "v2") {
    return atomic(kLds, false, fmt::format("ds_{} v30, v10, {}", name, data));
  };
  const auto pair = [](const char* name, const char* data = "v[2:3]") {
    return atomic(kLds, true, fmt::format("ds_{} v[30:31], v10, {}", name, data));
  };
  const auto exchanged = [](uint64_t old, uint64_t value) {
    return bitOf(value, 31) ? value & INT32_MAX : old & UINT32_MAX;
  };
  checkVector({
      CASE(word("add_rtn_f32"), old(f32(a.f + c.f))),
      CASE(word("rsub_rtn_u32"), old(b32(a.u - c.u))),
      CASE(word("and_rtn_b32"), old(b32(a.u & c.u))),
      CASE(word("mskor_rtn_b32", "v2, v4"), old(b32((c.u & ~a.u) | b.u))),
      CASE(word("wrap_rtn_b32", "v2, v4"), old(b32(c.u >= a.u ? c.u - a.u : c.u + b.u))),
      CASE(word("cmpstore_rtn_b32", "v2, v4"), old(b32(c.u == b.u ? a.u : c.u))),
      CASE(pair("cmpstore_rtn_f64", "v[2:3], v[6:7]"), old(b64(std::isnan(c.d) ? c.u64 : a.u64))),
      CASE(pair("max_rtn_i64"), old(b64(std::max(a.i64, c.i64)))),
      CASE(pair("condxchg32_rtn_b64"),
           old(b64(exchanged(c.u64 >> 32, a.u64 >> 32) << 32 | exchanged(c.u, a.u)))),
      CASE(pair("storexchg_2addr_rtn_b32", "v2, v4 offset1:1"), old(b64(b.u64 << 32 | a.u))),
  });
  checkVector({
      CASE("s_denorm_mode 0 | " + word("add_rtn_f32"), old(f32(flush(flush(a.f) + flush(c.f))))),
  });
}

TEST_P(Memory, FindsAddresses) {
  checkLanes({
      LANES("ds_store_2addr_b32 v10, v2, v0 offset0:1 offset1:3 | ds_load_2addr_b32 v[4:5], v10 "
            "offset0:3 offset1:1 | v_mad_u32_u24 v1, v4, v5, 0",
            lane * (100 + lane)),
      LANES("v_lshlrev_b32 v3, 2, v0 | ds_store_2addr_stride64_b32 v3, v0, v2 offset1:2 | "
            "ds_load_b32 v1, v3 offset:512",
            100 + lane),
      LANES("s_mov_b32 m0, 8 | ds_store_addtid_b32 v2 offset:4 | ds_load_b32 v1, v3 offset:12",
            100 + lane),
      LANES("ds_store_b32 v10, v2 offset:60000 | ds_load_b32 v1, v10 offset:60000", 0),
      LANES("global_store_addtid_b32 v2, s[8:9] | v_add_nc_u32 v4, 16, v3 | global_load_b32 v1, "
            "v4, s[8:9] offset:-16",
            100 + lane),
      LANES("s_mov_b32 s3, 7 | s_load_b64 s[30:31], s[8:9], s3 offset:8 | v_mov_b32 v1, s31", 104),
      LANES("s_mov_b32 s26, 8 | s_buffer_load_b64 s[30:31], s[24:27], 4 | v_lshl_or_b32 v1, s31, "
            "16, s30",
            101),
      LANES("s_mov_b32 s26, 40 | buffer_load_b64 v[4:5], v3, s[24:27], 4 offen | v_add_nc_u32 v1, "
            "v4, v5",
            (lane < 9 ? 101 + lane : 0) + (lane < 8 ? 102 + lane : 0)),
      // Ten records of 8 bytes, then the same swizzled in groups of 8.
      LANES("s_mov_b32 s26, 10 | s_or_b32 s25, s9, 0x80000 | s_mov_b32 s27, 0x4000 | "
            "buffer_load_b32 v1, v0, s[24:27], 0 idxen offset:4",
            lane < 10 ? 101 + 2 * lane : 0),
      LANES("s_bitset1_b32 s25, 30 | buffer_load_b32 v1, v0, s[24:27], 0 idxen offset:4",
            lane < 10 ? 108 + lane / 8 * 16 + lane % 8 : 0),
      LANES("s_mov_b32 s3, 16 | v_and_b32 v4, 12, v3 | scratch_store_b32 v4, v2, s3 offset:4 | "
            "scratch_load_b32 v1, v4, off offset:20",
            100 + lane),
      LANES("s_mov_b64 s[30:31], src_private_base | v_mov_b32 v5, s31 | flat_load_b32 v1, v[4:5] "
            "offset:20",
            100 + lane),
      LANES("s_mov_b64 s[30:31], src_shared_base | v_mov_b32 v4, s31 | flat_load_b32 v1, v[3:4] "
            "offset:512",
            100 + lane),
  });
}

TEST_P(Memory, CountsInLdsAndGds) {
  checkLanes({
      LANES("v_mov_b32 v3, 0 | ds_store_b32 v3, v3 | ds_mskor_b32 v3, v3, v0 | ds_load_b32 v1, v3",
            lanes - 1),
      LANES("s_mov_b32 m0, 0 | v_cmpx_lt_u32 9, v0 | ds_append v4 | ds_consume v1",
            lane > 9 ? 2 * lanes - 11 : 1000 + lane),
      LANES("s_mov_b32 m0, 0x1000040 | ds_store_b32 v10, v2 gds | ds_load_b32 v1, v10 gds",
            lane < 4 ? 100 + lane : 0),
      LANES("s_mov_b32 m0, 0x1000 | ds_add_u32 v3, v0 offset:272 gds | ds_load_b32 v1, v3 "
            "offset:272 gds",
            101 + lanes * (lanes - 1) / 2),
  });
}

}  // namespace
}  // namespace lockstep::amdgpu
