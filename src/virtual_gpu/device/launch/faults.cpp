#include "virtual_gpu/device/launch/faults.h"

#include <fmt/core.h>

#include <bit>

#include "virtual_gpu/device/limits.h"

namespace lockstep::device {
namespace {

using engine::FaultKind;

ir::Space spaceOf(const engine::Fault& fault) {
  if (fault.access.space != ir::Space::Generic && fault.access.space != ir::Space::Global) {
    return fault.access.space;
  }
  const uint64_t aperture = fault.address >> 32 << 32;
  if (aperture == ir::kSharedAperture) return ir::Space::Shared;
  return aperture == ir::kLocalAperture ? ir::Space::Local : ir::Space::Global;
}

std::string describePlace(const engine::Fault& fault, const engine::Launch& launch,
                          const Memory& memory) {
  const auto within = [&](const char* what, uint64_t size) {
    return fmt::format("at offset {} in the {} bytes of {}", static_cast<int32_t>(fault.address),
                       size, what);
  };
  switch (spaceOf(fault)) {
    case ir::Space::Shared:
      if (const uint32_t mark = static_cast<uint32_t>(fault.address) >> ir::kRankShift;
          mark - 1 < kMaxClusterBlocks && launch.cluster.volume() > 1) {
        return fmt::format(
            "at offset {} in the shared memory of rank {}, in a cluster of {} blocks with {} bytes "
            "each",
            fault.address & ir::kSharedOffsetMask, mark - 1, launch.cluster.volume(),
            launch.sharedBytes);
      }
      return within("shared memory", launch.sharedBytes);
    case ir::Space::Local:
      return within("local memory", launch.localBytes);
    case ir::Space::Argument:
      return within("arguments", launch.arguments.size());
    default:
      return memory.describeStray(fault.address);
  }
}

std::string describeTrap(ir::TrapReason reason) {
  switch (reason) {
    case ir::TrapReason::Requested:
      return "trap";
    case ir::TrapReason::Breakpoint:
      return "breakpoint";
    case ir::TrapReason::IllegalInstruction:
      return "illegal instruction";
    case ir::TrapReason::InvalidJump:
      return "jump outside the code";
  }
  return {};
}

std::string describeCause(const engine::Fault& fault, const engine::Launch& launch,
                          const Memory& memory) {
  if (!fault.why.empty()) return fault.why;
  const auto access = [&](const char* problem) {
    return fmt::format("{} address {:#x}: {}-byte {} {}", problem, fault.address,
                       fault.access.bytes(), fault.isWrite ? "write" : "read",
                       describePlace(fault, launch, memory));
  };
  switch (fault.kind) {
    case FaultKind::IllegalAddress:
      return access("illegal");
    case FaultKind::MisalignedAddress:
      return access("misaligned");
    case FaultKind::ReadOnlyAddress:
      return access("read-only");
    case FaultKind::InvalidAddressSpace:
      return fmt::format("atomic operation on local memory, {}; it needs global or shared memory",
                         describePlace(fault, launch, memory));
    case FaultKind::ExitedBlock:
      return fmt::format("access to the shared memory of the block of rank {}, which has exited",
                         (static_cast<uint32_t>(fault.address) >> ir::kRankShift) - 1);
    case FaultKind::InvalidRequest:
    case FaultKind::TensorMemoryLeak:
    case FaultKind::Trap:
      return describeTrap(fault.trap);
    case FaultKind::FailedAssertion:
      return "failed assertion";
    case FaultKind::InvalidCall:
      return fmt::format("call of address {:#x}, which is no function of that type", fault.address);
    case FaultKind::StackOverflow:
      return "stack overflow (cudaLimitStackSize sets the size)";
    case FaultKind::InvalidBarrier:
      return "invalid barrier";
    case FaultKind::Deadlock:
      return "deadlock: every thread of the block waits for another";
  }
  return {};
}

std::string describeOrigin(const ir::Program& program, uint32_t index) {
  if (index >= program.origins.size()) return {};
  const ir::Origin& origin = program.origins[index];
  std::string text = origin.text.empty() ? "" : fmt::format(", at `{}`", origin.text);
  for (const SourceLocation& place : origin.source) {
    const bool innermost = &place == &origin.source.front();
    text += fmt::format("{} {}:{}", innermost ? " from" : ", inlined at", place.file, place.line);
  }
  return text;
}

std::string describeThread(const engine::Launch& launch, uint64_t flatBlock, uint32_t flatThread) {
  const Dim3 block = launch.grid.position(flatBlock);
  const Dim3 thread = launch.block.position(flatThread);
  return fmt::format("block ({},{},{}), thread ({},{},{})", block.x, block.y, block.z, thread.x,
                     thread.y, thread.z);
}

}  // namespace

Failure failureOf(const engine::Fault& fault) {
  switch (fault.kind) {
    case FaultKind::IllegalAddress:
    case FaultKind::ReadOnlyAddress:
      return Failure::IllegalAddress;
    case FaultKind::MisalignedAddress:
      return Failure::MisalignedAddress;
    case FaultKind::InvalidAddressSpace:
      return Failure::InvalidAddressSpace;
    case FaultKind::FailedAssertion:
      return Failure::FailedAssertion;
    case FaultKind::InvalidCall:
      return Failure::InvalidJump;
    case FaultKind::StackOverflow:
      return Failure::StackOverflow;
    case FaultKind::InvalidBarrier:
    case FaultKind::InvalidRequest:
      return Failure::IllegalInstruction;
    case FaultKind::TensorMemoryLeak:
      return Failure::TensorMemoryLeak;
    case FaultKind::Trap:
      if (fault.trap == ir::TrapReason::IllegalInstruction) return Failure::IllegalInstruction;
      return fault.trap == ir::TrapReason::InvalidJump ? Failure::InvalidJump : Failure::Other;
    case FaultKind::Deadlock:
    case FaultKind::ExitedBlock:
      break;
  }
  return Failure::Other;
}

std::string describeFault(const engine::Fault& fault, const std::string& kernelName,
                          const ir::Program& program, const engine::Launch& launch,
                          const Memory& memory) {
  return fmt::format("{}; in kernel {}, {}{}", describeCause(fault, launch, memory), kernelName,
                     describeThread(launch, fault.block, fault.thread),
                     describeOrigin(program, fault.origin));
}

std::string describeStop(const Progress& progress, const std::string& kernelName,
                         const ir::Program& program, const engine::Launch& launch) {
  constexpr size_t kMostPlaces = 16;
  struct Crowd {
    std::string first;
    uint64_t waves = 0;
    uint64_t threads = 0;
  };
  std::map<uint32_t, Crowd> crowds;
  for (const auto& [block, positions] : progress.positionsByBlock) {
    for (const engine::LanePosition& at : positions) {
      Crowd& crowd = crowds[at.origin];
      if (crowd.waves++ == 0) {
        crowd.first =
            describeThread(launch, block, at.wave * program.lanes + std::countr_zero(at.lanes));
      }
      crowd.threads += std::popcount(at.lanes);
    }
  }
  std::string text =
      fmt::format("kernel {} was stopped with {} of its {} blocks not yet started", kernelName,
                  progress.unstartedBlocks * launch.cluster.volume(), launch.grid.volume());
  if (crowds.empty())
    return text + "; with --engine interpreter, this says where its threads stood";
  for (size_t shown = 0; const auto& [origin, crowd] : crowds) {
    if (shown++ == kMostPlaces) return text + "\n  and others";
    const std::string place = describeOrigin(program, origin);
    text += fmt::format("\n  {} thread{} in {} wave{}, from {}{}", crowd.threads,
                        crowd.threads == 1 ? "" : "s", crowd.waves, crowd.waves == 1 ? "" : "s",
                        crowd.first,
                        origin == engine::LanePosition::kReady ? ", waiting for a turn" : place);
  }
  return text;
}

}  // namespace lockstep::device
