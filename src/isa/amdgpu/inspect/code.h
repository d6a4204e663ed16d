// A kernel's machine code as a numbered list, and the analyses that annotate it.
#pragma once

#include <span>

#include "isa/amdgpu/reachable_code.h"
#include "isa/common/flow_graph.h"

namespace lockstep::isa {

using amdgpu::Role;

/// As amdgpu::Waterfall, by the instructions' indices.
struct IndexedWaterfall {
  uint32_t header = 0;
  uint32_t retire = 0;
  uint32_t repeat = 0;
};

struct MachineCode {
  std::vector<amdgpu::Instruction> instructions;  ///< The kernel's own come first.
  FlowGraph graph;                                ///< A call goes on to the next instruction.
  FlowGraph graphWithCalls;  ///< A call goes to its callees, and their returns come back.
  std::map<uint32_t, uint32_t> callees;  ///< Where a call goes, if that is known.
  std::vector<IndexedWaterfall> waterfalls;
};

MachineCode listMachineCode(const amdgpu::CodeObject& object, const amdgpu::KernelEntry& kernel);

bool waitsForVectorAlu(const amdgpu::Instruction& instruction);

/// As in "0x1a04, 0x1a0c and 3 more".
std::string addressesOf(const MachineCode& code, const Indices& indices);

/// One for each of the code's instructions.
using Listing = std::span<InspectedInstruction>;

/// The instructions that run with some of the lanes that came to `start`.
struct ExecRegion {
  uint32_t start = 0;
  Indices body;  ///< Sorted.
  Indices otherSides;
  Indices merges;
};

/// Uniform and divergent branches, EXEC regions and waterfall loops.
std::vector<ExecRegion> markExecRegions(const MachineCode& code, Listing listing);
/// What each s_waitcnt waits for.
void markWaits(const MachineCode& code, Listing listing);
/// What each s_delay_alu names.
void markDelays(const MachineCode& code, Listing listing);
/// Clauses, wide accesses, cache controls, scratch accesses, VOPD pairs and VGPR banks.
void markEncodings(const MachineCode& code, Listing listing);
void countLiveRegisters(const MachineCode& code, std::span<const ExecRegion> regions,
                        Listing listing);
void findDependencies(const MachineCode& code, Listing listing);
/// Needs the waits and the dependencies.
void estimateCycles(const MachineCode& code, const Target& target, unsigned lanes,
                    InspectedKernel& kernel);

}  // namespace lockstep::isa
