#include "target/ptx_requirements.h"

#include <algorithm>
#include <array>

#include "support/text.h"

namespace lockstep {
namespace {

constexpr unsigned kAnyLater = 999;

struct Rule {
  /// Instructions, separated by spaces. If empty, any.
  std::string_view names;
  /// Each word must hold: "a|b" that the instruction has one of these modifiers, "!a|b" none.
  std::string_view modifiers;
  PtxRequirement requirement;
};

// From the manual's notes on each instruction. tests/lit/ptx/forms.test checks that it refuses
// nothing that ptxas takes.
constexpr auto kRules = std::to_array<Rule>({
    // Types
    {"", "bf16|bf16x2|tf32", {80, 70}},
    {"", "b128", {70, 83}},
    {"", "s16x2|u16x2", {90, 80}},
    {"", "u2|s2", {75, 65}},
    {"", "u4|s4|b1", {75, 63}},

    // Arithmetic
    {"fns", "", {0, 60}},
    {"bmsk szext", "", {70, 76}},
    {"lop3", "and|or", {70, 82}},
    {"neg", "f16|f16x2", {0, 60}},
    {"abs", "f16|f16x2", {0, 65}},
    {"set", "f16|f16x2 u16|s16|u32|s32 !f16", {0, 65}},
    {"tanh", "", {75, 70}},
    {"ex2", "f16|f16x2", {75, 70}},
    {"min max", "f16|f16x2|NaN", {80, 70}},
    {"min max", "xorsign", {86, 72}},
    {"min max", "relu", {90, 80}},
    {"fma cvt", "relu", {80, 70}},
    {"add sub mul ex2 tanh set setp", "bf16|bf16x2", {90, 78}},

    {"fma", "oob", {90, 81}},
    {"", "f32x2", {100, 86}},
    {"add sub fma", "f32 f16|bf16", {100, 86}},
    {"redux", "f32", {100, 86, 109}},

    // Conversions
    {"cvt", "e3m2x2|e2m3x2|e2m1x2|ue8m0x2", {100, 86, kAnyLater}},
    {"cvt", "rs", {100, 87, 109}},
    {"cvt", "pack", {72, 65}},
    {"cvt", "f16x2", {80, 70}},
    {"cvt", "e4m3x2|e5m2x2", {89, 78}},
    {"cvt", "satfinite !e4m3x2|e5m2x2", {70, 81}},
    {"cvt", "bf16 !f32", {90, 78}},
    {"cvt", "bf16 ftz !rn|rz|rm|rp", {90, 78}},
    {"cvt", "bf16 !rn|rz|rm|rp", {80, 71}},
    {"cvt", "tf32 rn|rz", {90, 78}},
    {"cvt", "tf32 rn|rz satfinite", {100, 86}},

    // Memory
    {"", "weak|relaxed|acquire|release|acq_rel", {70, 60}},
    {"", "mmio", {70, 82}},
    {"", "shared::cta", {0, 78}},
    {"", "cluster|shared::cluster", {90, 78}},
    {"", "param::entry|param::func", {0, 83}},
    {"cvta isspacep", "param|param::entry", {70, 77}},
    {"",
     "L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate",
     {70, 74}},
    {"", "L2::64B|L2::128B", {75, 74}},
    {"", "L2::256B|L2::cache_hint|L2::evict_normal|L2::evict_last", {80, 74}},
    {"ld st", "v8 b32|u32|s32|f32", {100, 88}},
    {"ld st", "v4 b64|u64|s64|f64", {100, 88}},
    {"applypriority discard createpolicy", "", {80, 74}},
    {"atom red", "f16x2", {0, 62}},
    {"atom red", "f16|b16", {70, 63}},
    {"atom red", "bf16|bf16x2", {90, 78}},
    {"atom red", "v2|v4|v8", {90, 81}},
    {"fence", "", {70, 60}},
    {"fence membar", "proxy", {0, 75}},
    {"alloca stacksave stackrestore", "", {0, 73}},
    {"sured", "p b64", {0, 81}},
    {"sured", "min|max u64|s64", {0, 81}},
    {"%reserved_smem_offset_begin %reserved_smem_offset_end %reserved_smem_offset_cap "
     "%reserved_smem_offset_0 %reserved_smem_offset_1",
     "",
     {80, 76}},

    // Barriers, copies and warps
    {"barrier", "", {0, 60}},
    {"bar", "warp", {0, 60}},
    {"bar barrier", "cta", {0, 78}},
    {"cp mbarrier redux", "", {80, 70}},
    {"mbarrier", "parity", {80, 71}},
    {"mbarrier", "cta|acquire|release", {80, 80}},
    {"mbarrier", "try_wait", {90, 78}},
    {"shfl vote", "sync", {0, 60}},
    {"match", "", {70, 60}},
    {"activemask", "", {0, 62}},
    {"nanosleep", "", {70, 62}},
    {"elect", "", {90, 80}},
    {"griddepcontrol stmatrix", "", {90, 78}},

    // Clusters and asynchronous units
    {"mapa getctarank", "", {90, 78}},
    {"%is_explicit_cluster %clusterid %nclusterid %cluster_ctaid %cluster_nctaid %cluster_ctarank "
     "%cluster_nctarank",
     "",
     {90, 78}},
    {"%aggr_smem_size", "", {90, 81}},
    {"mbarrier", "expect_tx|complete_tx|relaxed", {90, 80}},
    {"cp", "bulk", {90, 80}},
    {"cp", "bulk shared::cta global mbarrier::complete_tx::bytes", {90, 86}},
    {"cp", "cp_mask|tile::gather4|tile::scatter4|cta_group::1|cta_group::2", {100, 86}},
    {"fence", "async|mbarrier_init", {90, 80}},
    {"", "tensormap::generic", {90, 83}},
    {"", "sync_restrict::shared::cta|sync_restrict::shared::cluster", {90, 86}},
    {"prefetch", "tensormap", {90, 80}},
    {"st red", "async", {90, 81}},
    {"st red", "async release", {100, 87}},
    {"st", "bulk", {100, 86}},
    {"atom", "b128", {90, 83}},
    {"tensormap", "replace", {90, 83, kAnyLater}},
    {"setmaxnreg", "", {90, 80, kAnyLater}},
    {"clusterlaunchcontrol", "", {100, 86}},

    // Matrices
    {"wgmma", "", {90, 80, 90}},
    {"wgmma", "sp", {90, 82, 90}},
    {"tcgen05", "", {100, 86, 119}},
    {"ldmatrix stmatrix", "m8n16|m16n16|m16n8", {100, 86, kAnyLater}},
    {"mma", "kind::f8f6f4|block_scale", {120, 87, 129}},
    {"ldmatrix", "", {75, 65}},
    {"movmatrix", "", {75, 78}},
    {"wmma", "", {70, 60}},
    {"wmma", "m8n32k16|m32n8k16", {70, 61}},
    {"wmma", "aligned", {70, 63}},
    {"wmma", "s32|s8|u8", {72, 63}},
    {"wmma", "m8n8k32|m8n8k128", {75, 63}},
    {"wmma", "m16n16k8|f64", {80, 70}},
    {"mma", "", {70, 64}},
    {"mma", "m16n8k8|m8n8k16|m8n8k32", {75, 65}},
    {"mma", "m8n8k128", {75, 70}},
    {"mma", "f64|m16n8k4|m16n8k16|m16n8k32|m16n8k64|m16n8k128|m16n8k256", {80, 70}},
    {"mma wmma", "and|sp", {80, 71}},
    {"mma", "sp::ordered_metadata", {80, 85}},
    {"mma", "f64 !m8n8k4", {90, 78}},
    {"mma", "e4m3|e5m2", {89, 84}},
    {"mma", "e4m3|e5m2 f16|m16n8k16", {89, 87}},
});

bool holds(std::string_view condition, std::span<const std::string_view> modifiers) {
  const bool forbids = condition.starts_with('!');
  return forbids != std::ranges::any_of(modifiers, [&](std::string_view modifier) {
           return isAmong(modifier, condition.substr(forbids ? 1 : 0), '|');
         });
}

}  // namespace

PtxRequirement ptxRequirementOf(std::string_view name,
                                std::span<const std::string_view> modifiers) {
  PtxRequirement most;
  const auto isMet = [&](std::string_view word) { return word.empty() || holds(word, modifiers); };
  for (const Rule& rule : kRules) {
    // A declaration has types too, and no name.
    const bool applies = rule.names.empty() ? !name.empty() : isAmong(name, rule.names);
    if (!applies || !std::ranges::all_of(split(rule.modifiers, ' '), isMet)) continue;
    most = {std::max(most.target, rule.requirement.target),
            std::max(most.version, rule.requirement.version),
            std::max(most.lastTarget, rule.requirement.lastTarget)};
  }
  return most;
}

}  // namespace lockstep
