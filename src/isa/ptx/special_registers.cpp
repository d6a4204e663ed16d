#include "isa/ptx/special_registers.h"

#include <algorithm>
#include <array>
#include <cstddef>

#include "isa/ptx/instruction.h"
#include "target/target.h"

namespace lockstep::ptx {
namespace {

using ir::Special;

constexpr std::string_view kUnsupported = "%current_graph_exec";
constexpr std::string_view kClusterAxes = "%clusterid %nclusterid %cluster_ctaid %cluster_nctaid";

constexpr uint32_t kWarpsPerProcessor = 64;

Value laneBit(Builder& b) { return b.shl(b.b32(1), b.special(Special::Lane)); }
Value lanesBelow(Builder& b) { return b.sub(laneBit(b), 1); }
Value lanesAbove(Builder& b) { return b.shl(b.b32(~1U), b.special(Special::Lane)); }

/// Blocks are dealt out in turn.
Value processorOfBlock(Builder& b) {
  const Value row = b.add(b.mul(b.special(Special::BlockZ), b.special(Special::GridSizeY)),
                          b.special(Special::BlockY));
  const Value block = b.add(b.mul(row, b.special(Special::GridSizeX)), b.special(Special::BlockX));
  return b.binary(Opcode::RemU, block, kVirtualProcessors);
}

Value fromLaunchTail(FunctionLifter& lifter, size_t offset, uint8_t bytes) {
  Builder& b = lifter.builder();
  const ir::Access access{
      .space = ir::Space::Argument, .elementBytes = bytes, .alignment = bytes, .perWave = true};
  return b.load(access, b.b32(*lifter.context().layout.launchTail + offset)).front();
}

Value clusterExtent(FunctionLifter& lifter, unsigned axis) {
  return fromLaunchTail(lifter, offsetof(LaunchTail, cluster) + 4 * axis, 4);
}

Value alongAxis(Builder& b, Special first, unsigned axis) {
  return b.special(static_cast<Special>(static_cast<unsigned>(first) + axis));
}

Value ofCluster(FunctionLifter& lifter, std::string_view name, unsigned axis) {
  Builder& b = lifter.builder();
  const Value extent = clusterExtent(lifter, axis);
  if (name == "%cluster_nctaid") return extent;
  return b.binary(name == "%cluster_ctaid" ? Opcode::RemU : Opcode::DivU,
                  alongAxis(b, name == "%nclusterid" ? Special::GridSizeX : Special::BlockX, axis),
                  extent);
}

Value totalSharedBytes(FunctionLifter& lifter, Builder& b) {
  return b.add(b.special(Special::DynamicSharedBytes),
               lifter.context().layout.info.staticSharedBytes);
}

struct Row {
  std::string_view names;
  Value (*read)(FunctionLifter& lifter, Builder& b);
};

template <uint32_t kValue>
Value always(FunctionLifter& /*lifter*/, Builder& b) {
  return b.b32(kValue);
}

template <Special kWhich>
Value special(FunctionLifter& /*lifter*/, Builder& b) {
  return b.special(kWhich);
}

constexpr auto kScalars = std::to_array<Row>({
    {"%laneid", special<Special::Lane>},
    {"%warpid", special<Special::Wave>},
    {"%nwarpid", always<kWarpsPerProcessor>},
    {"%smid", [](FunctionLifter&, Builder& b) { return processorOfBlock(b); }},
    {"%nsmid", always<kVirtualProcessors>},
    {"%lanemask_eq", [](FunctionLifter&, Builder& b) { return laneBit(b); }},
    {"%lanemask_lt", [](FunctionLifter&, Builder& b) { return lanesBelow(b); }},
    {"%lanemask_ge", [](FunctionLifter&, Builder& b) { return b.bitNot(lanesBelow(b)); }},
    {"%lanemask_gt", [](FunctionLifter&, Builder& b) { return lanesAbove(b); }},
    {"%lanemask_le", [](FunctionLifter&, Builder& b) { return b.bitNot(lanesAbove(b)); }},
    {"%clock64 %globaltimer", [](FunctionLifter&, Builder& b) { return b.clock(); }},
    {"%clock %globaltimer_lo", [](FunctionLifter&, Builder& b) { return b.truncate(b.clock()); }},
    {"%clock_hi %globaltimer_hi",
     [](FunctionLifter&, Builder& b) { return b.highHalf(b.clock()); }},
    {"%dynamic_smem_size", special<Special::DynamicSharedBytes>},
    {"%total_smem_size", totalSharedBytes},
    {"%aggr_smem_size",
     [](FunctionLifter& lifter, Builder& b) {
       return b.add(totalSharedBytes(lifter, b), kReservedSharedBytes);
     }},
    {"%cluster_ctarank", special<Special::ClusterRank>},
    {"%cluster_nctarank",
     [](FunctionLifter& lifter, Builder& b) {
       const Value area = b.mul(clusterExtent(lifter, 0), clusterExtent(lifter, 1));
       return b.mul(area, clusterExtent(lifter, 2));
     }},
    {"%is_explicit_cluster",
     [](FunctionLifter& lifter, Builder& b) {
       return b.ne(fromLaunchTail(lifter, offsetof(LaunchTail, isClusterStated), 4), 0);
     }},
    {"%reserved_smem_offset_begin %reserved_smem_offset_0", always<0>},
    {"%reserved_smem_offset_1", always<kReservedSharedBytes / 4>},
    {"%reserved_smem_offset_end %reserved_smem_offset_cap", always<kReservedSharedBytes>},
    {"%gridid", [](FunctionLifter& lifter,
                   Builder&) { return fromLaunchTail(lifter, offsetof(LaunchTail, launchId), 8); }},
    // Cooperative groups find the address of the grid's barrier here, high half first.
    {"%envreg1",
     [](FunctionLifter& lifter,
        Builder&) { return fromLaunchTail(lifter, offsetof(LaunchTail, gridWorkspace) + 4, 4); }},
    {"%envreg2",
     [](FunctionLifter& lifter,
        Builder&) { return fromLaunchTail(lifter, offsetof(LaunchTail, gridWorkspace), 4); }},
    {"%envreg0 %envreg3 %envreg4 %envreg5 %envreg6 %envreg7 %envreg8 %envreg9 %envreg10 %envreg11 "
     "%envreg12 %envreg13 %envreg14 %envreg15 %envreg16 %envreg17 %envreg18 %envreg19 %envreg20 "
     "%envreg21 %envreg22 %envreg23 %envreg24 %envreg25 %envreg26 %envreg27 %envreg28 %envreg29 "
     "%envreg30 %envreg31",
     always<0>},
    {"%pm0 %pm1 %pm2 %pm3 %pm4 %pm5 %pm6 %pm7 %pm0_64 %pm1_64 %pm2_64 %pm3_64 %pm4_64 %pm5_64 "
     "%pm6_64 %pm7_64",
     always<0>},
});

const Row* findScalar(std::string_view name) {
  const auto found =
      std::ranges::find_if(kScalars, [&](const Row& row) { return isAmong(name, row.names); });
  return found == kScalars.end() ? nullptr : &*found;
}

/// The x component of a register that has three.
std::optional<Special> firstAxisOf(std::string_view name) {
  if (name == "%tid") return Special::ThreadX;
  if (name == "%ntid") return Special::BlockSizeX;
  if (name == "%ctaid") return Special::BlockX;
  if (name == "%nctaid") return Special::GridSizeX;
  return {};
}

}  // namespace

bool isSpecialRegister(std::string_view name) {
  return firstAxisOf(name) || findScalar(name) != nullptr || isAmong(name, kClusterAxes) ||
         isAmong(name, kUnsupported);
}

bool isInLaunchTail(std::string_view name) {
  return isAmong(name, "%gridid %envreg1 %envreg2 %cluster_nctarank %is_explicit_cluster") ||
         isAmong(name, kClusterAxes);
}

bool isAboutReservedShared(std::string_view name) { return name.starts_with("%reserved_smem_"); }

Value readSpecialRegister(FunctionLifter& lifter, const Operand& special) {
  Builder& b = lifter.builder();
  if (const std::optional<Special> first = firstAxisOf(special.name);
      first || isAmong(special.name, kClusterAxes)) {
    if (!isAmong(special.selector, "x y z w")) lifter.fail("{} needs .x, .y or .z", special.name);
    if (special.selector == "w") return b.b32(0);
    const unsigned axis = special.selector[0] - 'x';
    return first ? alongAxis(b, *first, axis) : ofCluster(lifter, special.name, axis);
  }
  const Row* row = findScalar(special.name);
  if (row == nullptr) lifter.fail("the virtual GPU does not support the register {}", special.name);
  if (!special.selector.empty())
    lifter.fail("{} has no component .{}", special.name, special.selector);
  return row->read(lifter, b);
}

}  // namespace lockstep::ptx
