#include "device/faults.h"

#include <fmt/core.h>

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

}  // namespace

Failure failureOf(const engine::Fault& fault) {
  switch (fault.kind) {
    case FaultKind::IllegalAddress:
    case FaultKind::ReadOnlyAddress:
      return Failure::IllegalAddress;
    case FaultKind::MisalignedAddress:
      return Failure::MisalignedAddress;
    case FaultKind::FailedAssertion:
      return Failure::FailedAssertion;
    case FaultKind::InvalidCall:
      return Failure::InvalidJump;
    case FaultKind::StackOverflow:
      return Failure::StackOverflow;
    case FaultKind::InvalidBarrier:
      return Failure::IllegalInstruction;
    case FaultKind::Trap:
      if (fault.trap == ir::TrapReason::IllegalInstruction) return Failure::IllegalInstruction;
      return fault.trap == ir::TrapReason::InvalidJump ? Failure::InvalidJump : Failure::Other;
    case FaultKind::Deadlock:
      break;
  }
  return Failure::Other;
}

std::string describeFault(const engine::Fault& fault, const std::string& kernelName,
                          const ir::Program& program, const engine::Launch& launch,
                          const Memory& memory) {
  const Dim3 block = launch.grid.position(fault.block);
  const Dim3 thread = launch.block.position(fault.thread);
  return fmt::format("{}; in kernel {}, block ({},{},{}), thread ({},{},{}){}",
                     describeCause(fault, launch, memory), kernelName, block.x, block.y, block.z,
                     thread.x, thread.y, thread.z, describeOrigin(program, fault.origin));
}

}  // namespace lockstep::device
