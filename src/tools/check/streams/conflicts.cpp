#include "tools/check/streams/conflicts.h"

#include <fmt/core.h>

#include "support/kernel_names.h"

namespace lockstep::check {
namespace {

using engine::StreamKind;
using engine::WorkKind;

const char* nounFor(const Command& command) {
  switch (command.kind) {
    case WorkKind::Launch:
      return command.stream == StreamKind::Vulkan ? "dispatch" : "launch";
    case WorkKind::Copy:
      return "copy";
    case WorkKind::Fill:
      return "fill";
    case WorkKind::Allocation:
      return "allocation";
    case WorkKind::LibraryCall:
      return command.name;
    default:
      return "memory operation";
  }
}

const char* verbFor(Touch touch) {
  return touch == Touch::Updates ? "atomic update" : isWrite(touch) ? "write" : "read";
}

/// As in "a write by kernel fill" or "a copy's read".
std::string describe(const Trace& trace) {
  const Command& command = *trace.command;
  if (command.kind == WorkKind::Allocation) return "its allocation";
  if (command.kind != WorkKind::Launch)
    return fmt::format("a {}'s {}", nounFor(command), verbFor(trace.touch()));
  return fmt::format("{} {} by kernel {}", trace.touch() == Touch::Updates ? "an" : "a",
                     verbFor(trace.touch()), abbreviate(command.kernel, 80));
}

const char* describeStream(const Command& command) {
  if (command.stream == StreamKind::Vulkan) return "in an earlier command";
  return command.stream == StreamKind::Default       ? "on the default stream"
         : command.stream == StreamKind::GraphBranch ? "in a parallel branch of a graph"
                                                     : "on another stream";
}

std::string cureFor(const Command& earlier, const Command& later, const char* laterNoun) {
  if (earlier.stream == StreamKind::GraphBranch && later.stream == StreamKind::GraphBranch)
    return "add a dependency between the two nodes";
  if (later.stream == StreamKind::Vulkan) {
    const auto stageOf = [](const Command& command) {
      return command.kind == WorkKind::Launch                           ? "COMPUTE_SHADER"
             : std::string_view(nounFor(command)).ends_with("Indirect") ? "DRAW_INDIRECT"
                                                                        : "TRANSFER";
    };
    return fmt::format(
        "put a pipeline barrier from {} to {} between them, or a semaphore between queues",
        stageOf(earlier), stageOf(later));
  }
  const bool defaultIsAlone =
      earlier.stream == StreamKind::Default || later.stream == StreamKind::Default;
  return fmt::format(
      "{}put cudaEventRecord after that {}, and cudaStreamWaitEvent before this {}",
      defaultIsAlone ? "a non-blocking stream is in no order with the default one; " : "",
      nounFor(earlier), laterNoun);
}

/// Where it accesses the memory: in its kernel, or else at the host's call.
void addAccess(FindingRecord& record, const Trace& trace, std::string role) {
  if (trace.command->kind != WorkKind::Launch)
    return trace.command->submittedBy.addTo(record, std::move(role), /*evenIfUnknown=*/true);
  record.finding.locations.push_back(trace.place);
  record.finding.locations.back().role = std::move(role);
}

void addLaunch(FindingRecord& record, const Trace& trace, const char* role) {
  if (trace.command->kind == WorkKind::Launch) trace.command->submittedBy.addTo(record, role);
}

std::string roleOfOther(const Trace& trace) {
  return trace.command->kind == WorkKind::Launch
             ? fmt::format("the other {} is here", verbFor(trace.touch()))
             : fmt::format("the {} is here", nounFor(*trace.command));
}

FindingRecord begin(FindingKind kind, std::string message, const Trace& trace) {
  return {.finding = {.kind = kind, .message = std::move(message), .kernel = trace.command->kernel},
          .identifyingPlaces = 2};
}

}  // namespace

FindingRecord describeRace(const Trace& later, const Trace& earlier, const Diagnosis& where) {
  const Command& command = *later.command;
  const std::string access =
      command.kind == WorkKind::Launch
          ? verbFor(later.touch())
          : fmt::format("this {}'s {}", nounFor(command), verbFor(later.touch()));
  FindingRecord record = begin(FindingKind::Race,
                               fmt::format("{} {} races with {} {}: {}", access, where.where,
                                           describe(earlier), describeStream(*earlier.command),
                                           cureFor(*earlier.command, command, nounFor(command))),
                               later);
  addAccess(record, later, {});
  addAccess(record, earlier, roleOfOther(earlier));
  addLaunch(record, later, "launched here");
  addLaunch(record, earlier, "the other kernel is launched here");
  if (earlier.command->kind != WorkKind::Allocation) where.addHistory(record);
  return record;
}

FindingRecord describeEarlyFree(const Trace& use, const Command* freeing, const HostStack& freedBy,
                                const Diagnosis& where) {
  const Command& user = *use.command;
  const std::string cure =
      freeing != nullptr
          ? fmt::format(
                "put cudaEventRecord after this {}, and cudaStreamWaitEvent before the free",
                nounFor(user))
          : "synchronise its stream before the free";
  FindingRecord record =
      begin(FindingKind::UseAfterFree,
            fmt::format("{} {} may come after a free that does not wait for this stream: {}",
                        user.kind == WorkKind::Launch ? verbFor(use.touch()) : describe(use),
                        where.where, cure),
            use);
  addAccess(record, use, {});
  freedBy.addTo(record, "freed here", /*evenIfUnknown=*/true);
  addLaunch(record, use, "launched here");
  where.addHistory(record);
  return record;
}

FindingRecord describeHostRace(const HostStack& host, bool writes, const Trace& work,
                               const Diagnosis& where) {
  FindingRecord record = begin(FindingKind::Race,
                               fmt::format("the host's {} {} races with {}: {} first",
                                           writes ? "write" : "read", where.where, describe(work),
                                           work.command->stream == StreamKind::Vulkan
                                               ? "wait for its fence or semaphore"
                                               : "synchronise its stream, or an event after it,"),
                               work);
  record.finding.kernel.clear();
  host.addTo(record, {}, /*evenIfUnknown=*/true);
  addAccess(record, work, roleOfOther(work));
  addLaunch(record, work, "the kernel is launched here");
  where.addHistory(record);
  return record;
}

}  // namespace lockstep::check
