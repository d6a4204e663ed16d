#include <algorithm>

#include "isa/amdgpu/inspect/code.h"
#include "isa/amdgpu/inspect/kernels.h"
#include "isa/amdgpu/source_lines.h"
#include "isa/common/occupancy.h"
#include "support/bits.h"
#include "support/error.h"
#include "support/installation.h"
#include "support/library_files.h"

namespace lockstep::isa {
namespace {

/// The metadata's count is exact, but may be out of date in code that was written by hand. The
/// descriptor's is rounded up, and may reserve more than the code uses.
unsigned vgprsOf(const amdgpu::KernelEntry& source, const MachineCode& code) {
  unsigned count = source.vgprs;
  if (alignUp(count, 8) < source.descriptor.vgprs) {
    for (const amdgpu::Instruction& instruction : code.instructions) {
      for (const amdgpu::RegisterOperand& operand : instruction.registers) {
        if (operand.isVector() && operand.first < amdgpu::kFirstAgpr)
          count = std::max(count, operand.first + operand.count - amdgpu::kFirstVgpr);
      }
    }
  }
  return std::min(count, source.descriptor.vgprs);
}

InspectedKernel describeResources(const amdgpu::KernelEntry& source, const MachineCode& code,
                                  const Target& target, const InspectOptions& options) {
  const amdgpu::Descriptor& descriptor = source.descriptor;
  const unsigned vgprs = vgprsOf(source, code);
  InspectedKernel kernel{.name = source.name,
                         .registers = vgprs,
                         .scalarRegisters = source.sgprs,
                         .spilledRegisters = source.spilledVgprs,
                         .spilledScalarRegisters = source.spilledSgprs,
                         .sharedBytes = descriptor.ldsBytes,
                         .scratchBytes = descriptor.scratchBytes,
                         .dynamicStack = descriptor.dynamicStack};
  const unsigned required = source.requiredBlock ? source.requiredBlock->volume() : 0;
  describeOccupancy(target,
                    {.registers = vgprs,
                     .reservedRegisters = descriptor.vgprs,
                     .sharedBytes = uint64_t{descriptor.ldsBytes} + options.dynamicSharedBytes,
                     .blockThreads = options.blockThreads != 0 ? options.blockThreads : required,
                     .maxBlockThreads = source.maxThreads,
                     .lanes = descriptor.lanes,
                     .wgpMode = descriptor.wgpMode,
                     .scalarRegisters = source.sgprs},
                    kernel);
  return kernel;
}

/// LLVM prints a branch's raw offset, where a reader wants its target.
std::string textOf(const amdgpu::Instruction& instruction) {
  const bool branches = instruction.flow == amdgpu::Flow::Branch ||
                        instruction.flow == amdgpu::Flow::ConditionalBranch;
  return branches ? fmt::format("{} {:#x}", instruction.name, instruction.branchTarget())
                  : instruction.text;
}

void markCalls(const MachineCode& code, Listing listing) {
  for (uint32_t index = 0; index < listing.size(); ++index) {
    if (const auto known = code.callees.find(index); known != code.callees.end()) {
      const Indices callee{known->second};
      listing[index].notes.push_back(
          {"call", "calls the function at " + addressesOf(code, callee), callee});
    } else if (isCall(code.instructions[index])) {
      listing[index].notes.push_back({"call", "calls through a pointer"});
    }
  }
}

void describeCode(const amdgpu::CodeObject& object, const MachineCode& code,
                  amdgpu::SourceLines& lines, InspectedKernel& kernel) {
  for (const amdgpu::Instruction& each : code.instructions) {
    kernel.instructions.push_back({.position = each.address,
                                   .text = textOf(each),
                                   .source = userPlace(lines.find(each.address))});
  }
  markCalls(code, kernel.instructions);
  kernel.basicBlocks = code.graph.blocks;
  for (InspectedBlock& block : kernel.basicBlocks) {
    const auto function = object.functions.find(code.instructions[block.first].address);
    if (function != object.functions.end()) block.function = function->second.name;
  }
  const std::vector<ExecRegion> regions = markExecRegions(code, kernel.instructions);
  markWaits(code, kernel.instructions);
  markDelays(code, kernel.instructions);
  markEncodings(code, kernel.instructions);
  countLiveRegisters(code, regions, kernel.instructions);
  findDependencies(code, kernel.instructions);
  estimateCycles(code, *object.target, kernel.occupancy.front().lanes, kernel);
}

uint32_t codeEndBytesOf(const amdgpu::CodeObject& object) {
  constexpr std::string_view kCodeEnd("\x00\x00\x9f\xbf", 4);
  uint32_t padding = 0;
  for (const amdgpu::AddressRange& range : object.code) {
    const std::span<const std::byte> bytes = object.codeAt(range.begin);
    std::string_view rest(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    for (; rest.ends_with(kCodeEnd); rest.remove_suffix(4)) padding += 4;
  }
  return padding;
}

}  // namespace

Inspection inspectCodeObject(std::string_view image, const InspectOptions& options,
                             const KernelChoice& choose) {
  const amdgpu::CodeObject object =
      amdgpu::readCodeObject(std::as_bytes(std::span(image)), options.name);
  const Target& target = *object.target;
  if (!options.target.empty() && !requireTarget(options.target).runs(target)) {
    fail("'{}' is code for {}, not for {}", options.name, target.name, options.target);
  }
  amdgpu::SourceLines lines(object);
  std::vector<std::string> symbols(object.kernels.size());
  std::ranges::transform(object.kernels, symbols.begin(), &amdgpu::KernelEntry::name);
  Inspection result{.target = std::string(target.name), .codeEndBytes = codeEndBytesOf(object)};
  for (const size_t index : choose(symbols)) {
    const MachineCode code = listMachineCode(object, object.kernels[index]);
    result.kernels.push_back(describeResources(object.kernels[index], code, target, options));
    describeCode(object, code, lines, result.kernels.back());
  }
  return result;
}

}  // namespace lockstep::isa
