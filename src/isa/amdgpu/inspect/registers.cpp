// Liveness and dependencies. Both work on 16-bit halves, since VGPRs are written by the half.
#include <fmt/core.h>

#include <algorithm>
#include <bitset>
#include <utility>

#include "isa/amdgpu/inspect/code.h"
#include "isa/common/liveness.h"

namespace lockstep::isa {
namespace {

using amdgpu::Half;

constexpr unsigned kHalves = 2 * amdgpu::kOperandCodes;

/// Every vector instruction reads EXEC; listing that would bury the rest.
RegisterUse useOf(const amdgpu::Instruction& instruction) {
  RegisterUse use;
  for (const amdgpu::RegisterOperand& operand : instruction.registers) {
    const bool isMask = operand.implicit && !operand.written && operand.first == amdgpu::kExec;
    if (isMask && !instruction.isScalar()) continue;
    Indices& halves = operand.written ? use.writes : use.reads;
    const unsigned end = std::min<unsigned>(operand.first + operand.count, amdgpu::kOperandCodes);
    for (unsigned code = operand.first; code < end; ++code) {
      if (operand.half != Half::High) halves.push_back(2 * code);
      if (operand.half != Half::Low) halves.push_back(2 * code + 1);
    }
  }
  return use;
}

std::string nameOf(unsigned code) {
  if (code >= amdgpu::kFirstAgpr) return fmt::format("a{}", code - amdgpu::kFirstAgpr);
  if (code >= amdgpu::kFirstVgpr) return fmt::format("v{}", code - amdgpu::kFirstVgpr);
  if (code == amdgpu::kScc) return "scc";
  if (code == amdgpu::kM0) return "m0";
  if (code >= amdgpu::kExec) return "exec";
  if (code >= amdgpu::kFirstTrapTemporary) {
    return fmt::format("ttmp{}", code - amdgpu::kFirstTrapTemporary);
  }
  return code >= amdgpu::kVcc ? "vcc" : fmt::format("s{}", code);
}

struct History {
  uint32_t writer = kNowhere;
  Indices readers;  ///< Since that write.
};

void addDependencies(const RegisterUse& use, std::map<uint32_t, History>& histories,
                     std::vector<RegisterDependency>& found) {
  const auto add = [&](const char* kind, uint32_t on, uint32_t half) {
    const auto same = [&](const RegisterDependency& each) {
      return each.on == on && each.kind == kind;
    };
    if (on != kNowhere && std::ranges::none_of(found, same)) {
      found.push_back({kind, on, nameOf(half / 2)});
    }
  };
  for (const uint32_t half : use.reads) add("RAW", histories[half].writer, half);
  for (const uint32_t half : use.writes) {
    for (const uint32_t reader : histories[half].readers) add("WAR", reader, half);
    add("WAW", histories[half].writer, half);
  }
}

using Vgprs = std::bitset<amdgpu::kOperandCodes - amdgpu::kFirstVgpr>;

/// Of each instruction, the VGPRs that are live before it. The SGPRs are counted in the listing.
std::vector<Vgprs> findLive(const MachineCode& code, std::span<const RegisterUse> uses,
                            Listing listing) {
  std::vector<Vgprs> vgprs(uses.size());
  findLiveRegisters(code.graphWithCalls, uses, kHalves,
                    [&](uint32_t index, const RegisterSet& live) {
                      listing[index].liveScalar = 0;
                      live.forEach([&](uint32_t half) {
                        if (half / 2 >= amdgpu::kFirstVgpr)
                          vgprs[index].set(half / 2 - amdgpu::kFirstVgpr);
                        if (half / 2 < amdgpu::kFirstTrapTemporary && half % 2 == 0)
                          ++listing[index].liveScalar;
                      });
                    });
  return vgprs;
}

/// Of each instruction, the VGPRs that something before it may have written.
std::vector<Vgprs> findWritten(const FlowGraph& graph, std::span<const RegisterUse> uses) {
  std::vector<Vgprs> before(uses.size(), Vgprs(1));  // v0 comes with the thread's index.
  for (bool changed = true; std::exchange(changed, false);) {
    for (uint32_t index = 0; index < uses.size(); ++index) {
      Vgprs after = before[index];
      for (const uint32_t half : uses[index].writes) {
        if (half / 2 >= amdgpu::kFirstVgpr) after.set(half / 2 - amdgpu::kFirstVgpr);
      }
      for (const uint32_t next : graph.next[index]) {
        changed |= next <= index && (after & ~before[next]).any();
        before[next] |= after;
      }
    }
  }
  return before;
}

}  // namespace

void countLiveRegisters(const MachineCode& code, std::span<const ExecRegion> regions,
                        Listing listing) {
  std::vector<RegisterUse> uses(code.instructions.size());
  std::ranges::transform(code.instructions, uses.begin(), useOf);
  const std::vector<Vgprs> written = findWritten(code.graphWithCalls, uses);
  std::vector<Vgprs> live = findLive(code, uses, listing);
  // A write under a narrowed EXEC leaves what the idle lanes will read after the merge.
  for (const ExecRegion& region : regions) {
    Vgprs kept;
    for (const uint32_t merge : region.merges) kept |= live[merge];
    for (const uint32_t index : region.body) {
      std::erase_if(uses[index].writes, [&](uint32_t half) {
        return half / 2 >= amdgpu::kFirstVgpr && kept[half / 2 - amdgpu::kFirstVgpr];
      });
    }
  }
  if (!regions.empty()) live = findLive(code, uses, listing);
  for (size_t index = 0; index < listing.size(); ++index) {
    listing[index].liveVector = (live[index] & written[index]).count();
  }
}

void findDependencies(const MachineCode& code, Listing listing) {
  for (const InspectedBlock& block : code.graph.blocks) {
    std::map<uint32_t, History> histories;
    for (uint32_t index = block.first; index < block.end; ++index) {
      const RegisterUse use = useOf(code.instructions[index]);
      addDependencies(use, histories, listing[index].dependencies);
      for (const uint32_t half : use.reads) histories[half].readers.push_back(index);
      for (const uint32_t half : use.writes) histories[half] = {.writer = index};
    }
  }
}

}  // namespace lockstep::isa
