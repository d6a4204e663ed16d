// One wave issues instructions in order, with the latencies of LLVM's scheduling model. A basic
// block starts with its predecessors' memory operations still in flight, so that a wait is charged
// wherever its load was issued. Their ALU results are taken to be ready.
#include <algorithm>

#include "isa/amdgpu/decode/disassembler.h"
#include "isa/amdgpu/inspect/code.h"

namespace lockstep::isa {
namespace {

/// By instruction, the cycle in which its result is ready, from the start of a block.
using ReadyTimes = std::map<uint32_t, unsigned>;

class Clock {
 public:
  Clock(const MachineCode& code, const Target& target, unsigned lanes, Listing listing)
      : code_(code), listing_(listing), isAwaited_(listing.size()) {
    amdgpu::Disassembler disassembler(target, lanes);
    for (const amdgpu::Instruction& each : code.instructions) {
      timings_.push_back(disassembler.timingOf(each));
      if (each.is(Role::Nop)) timings_.back().issueCycles += each.fields.count;
    }
    for (uint32_t index = 0; index < listing.size(); ++index) {
      for (const uint32_t load : awaitedBy(index)) isAwaited_[load] = true;
    }
  }

  /// Sets the estimates of a block and its instructions, and gives what it leaves in flight.
  ReadyTimes run(InspectedBlock& block, ReadyTimes ready) const {
    unsigned now = 0;
    unsigned vectorAluReady = 0;
    block.estimatedIssueCycles = 0;
    for (uint32_t index = block.first; index < block.end; ++index) {
      const amdgpu::Instruction& instruction = code_.instructions[index];
      unsigned start = std::max(now, operandsReady(index, ready));
      if (waitsForVectorAlu(instruction)) start = std::max(start, vectorAluReady);
      ready[index] = start + timings_[index].latency;
      if (instruction.isVectorAlu()) vectorAluReady = std::max(vectorAluReady, ready[index]);
      if (isCall(instruction)) ready.clear();  // A function starts by waiting for everything.
      listing_[index].estimatedStallCycles = start - now;
      block.estimatedIssueCycles += timings_[index].issueCycles;
      now = start + timings_[index].issueCycles;
    }
    block.estimatedStallCycles = now - block.estimatedIssueCycles;
    ReadyTimes left;
    for (const auto& [index, time] : ready) {
      if (time > now && isAwaited_[index]) left[index] = time - now;
    }
    return left;
  }

 private:
  Indices awaitedBy(uint32_t index) const {
    Indices loads;
    for (const InspectionNote& note : listing_[index].notes) {
      if (note.kind == "wait") loads.insert(loads.end(), note.related.begin(), note.related.end());
    }
    return loads;
  }

  unsigned operandsReady(uint32_t index, const ReadyTimes& ready) const {
    Indices needed = awaitedBy(index);
    for (const RegisterDependency& dependency : listing_[index].dependencies) {
      if (dependency.kind == "RAW") needed.push_back(dependency.on);
    }
    unsigned time = 0;
    for (const uint32_t other : needed) {
      if (const auto found = ready.find(other); found != ready.end()) {
        time = std::max(time, found->second);
      }
    }
    return time;
  }

  const MachineCode& code_;
  Listing listing_;
  std::vector<amdgpu::Timing> timings_;
  std::vector<bool> isAwaited_;
};

}  // namespace

void estimateCycles(const MachineCode& code, const Target& target, unsigned lanes,
                    InspectedKernel& kernel) {
  const Clock clock(code, target, lanes, kernel.instructions);
  const Indices order = code.graph.forwardOrder();
  std::vector<ReadyTimes> left(order.size());
  // The second sweep sees what one trip of a loop leaves to the next.
  for (int sweep = 0; sweep < 2; ++sweep) {
    for (const uint32_t block : order) {
      ReadyTimes worst;
      for (const uint32_t predecessor : code.graph.predecessors[block]) {
        for (const auto& [load, time] : left[predecessor])
          worst[load] = std::max(worst[load], time);
      }
      left[block] = clock.run(kernel.basicBlocks[block], std::move(worst));
    }
  }
}

}  // namespace lockstep::isa
