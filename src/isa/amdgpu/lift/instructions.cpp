#include "isa/amdgpu/lift/instructions.h"

#include "support/error.h"

namespace lockstep::amdgpu {
namespace {

Table buildTable() {
  Table table;
  for (const auto add : {addScalarAlu, addScalarFloat, addScalarControl, addVectorAlu,
                         addVectorPacked, addLaneAccess, addRelativeMoves, addMatrix,
                         addFusedMatrix, addScalarMemory, addVectorMemory, addDataShare}) {
    add(table);
  }
  return table;
}

/// docs/rdna3.md lists the same instructions.
std::string_view whyRefused(std::string_view name) {
  constexpr std::string_view kTyped = "image and typed-buffer instructions are not supported";
  constexpr std::string_view kGraphics = "graphics instructions are not supported";
  constexpr std::string_view kWaveSync = "global wave sync and ordered counts are not supported";
  constexpr std::string_view kHandler = "there is no trap handler or debugger to serve it";
  constexpr std::string_view kSparse = "sparse matrix products are not supported";
  constexpr std::string_view kScalarWrites = "scalar stores, atomics and scratch are not supported";
  static constexpr std::pair<std::string_view, std::string_view> kRefusals[] = {
      {"_load_lds_", "loads that go straight to LDS are not supported"},
      {"v_swmmac_", kSparse},
      {"v_smfmac_", kSparse},
      {"s_store_", kScalarWrites},
      {"s_buffer_store_", kScalarWrites},
      {"s_atomic_", kScalarWrites},
      {"s_buffer_atomic_", kScalarWrites},
      {"s_scratch_", kScalarWrites},
      {"v_cvt_sr_", "stochastic rounding is not supported"},
      {"barrier", "named barriers are not supported"},
      {"image_", kTyped},
      {"_format_", kTyped},
      {"v_interp_", kGraphics},
      {"lds_", kGraphics},
      {"_gs_reg_", kGraphics},
      {"ds_bvh_", kGraphics},
      {"s_wait_event", kGraphics},
      {"s_endpgm_ordered_ps_done", kGraphics},
      {"ds_gws_", kWaveSync},
      {"ds_ordered_count", kWaveSync},
      {"s_rfe_b64", kHandler},
      {"s_endpgm_saved", kHandler},
      {"s_sethalt", kHandler},
      {"s_setkill", kHandler},
      {"s_sendmsghalt", kHandler},
  };
  for (const auto& [part, reason] : kRefusals) {
    if (name.find(part) != std::string_view::npos) return reason;
  }
  return name == "exp"                     ? kGraphics
         : name.starts_with("s_subvector") ? "the RDNA3 manual does not define it"
                                           : "it is not supported";
}

}  // namespace

void liftInstruction(Wave& wave, const Instruction& instruction) {
  // Never destroyed: a program may launch a kernel from a static destructor.
  static const Table& table = *new Table(buildTable());
  if (wave.generation() == Generation::Gfx9 && instruction.isVectorAlu() &&
      (wave.knownMode().bits >> kIndexesVgprs & 1) != 0)
    return liftWithIndexedVgprs(wave, instruction);
  const auto row = table.find(instruction.name);
  if (row == table.end()) fail("{}", whyRefused(instruction.name));
  row->second(wave, instruction);
}

}  // namespace lockstep::amdgpu
