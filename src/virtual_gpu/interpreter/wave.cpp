#include "virtual_gpu/interpreter/wave.h"

#include <algorithm>
#include <utility>

#include "support/bits.h"
#include "virtual_gpu/engine/meeting.h"
#include "virtual_gpu/interpreter/slow_path.h"

namespace lockstep::interpreter {
namespace {

using engine::FaultKind;
using ir::Opcode;

unsigned lowestLane(uint64_t lanes) { return lanes == 0 ? 0 : std::countr_zero(lanes); }

}  // namespace

void Wave::start(uint64_t block, Dim3 position, unsigned rank) {
  frame_.block = block;
  frame_.blockPosition = {position.x, position.y, position.z, rank};
  frame_.active = frame_.live = barriers_.liveLanes(frame_.wave);
  ready_.clear();
  parked_.clear();
  ready_.push_back({.lanes = frame_.live});
}

void Wave::moveTo(uint32_t instruction, uint64_t lanes, uint64_t active) {
  frame_.active = active;
  ready_ = {{.lanes = lanes, .next = instruction}};
}

Wave::Turn Wave::takeTurn() {
  if (!std::exchange(isInterrupted_, false)) {
    wakeParked();
    if (ready_.empty()) return Turn::Idle;
    polled_ = false;
  }
  while (!ready_.empty()) {
    Group group = std::move(ready_.back());
    ready_.pop_back();
    enter(group);
    const Instruction* at = &code_.instructions[group.next];
    at = at->run(at, &frame_);
    if (at == nullptr || !reschedule(group, *at)) return Turn::Stopped;
    if (isInterrupted_) return Turn::Interrupted;
  }
  return polled_ ? Turn::Polling : Turn::Ran;
}

void Wave::listStandstills(std::vector<engine::Standstill>& all) const {
  for (const Group& group : parked_)
    all.push_back({frame_.wave, group.lanes, group.wait->operation});
}

void Wave::listPositions(std::vector<engine::LanePosition>& all) const {
  uint64_t ready = frame_.live;
  for (const Group& group : parked_) {
    all.push_back({frame_.wave, group.lanes, group.wait->operation->origin});
    ready &= ~group.lanes;
  }
  if (ready != 0) all.push_back({frame_.wave, ready});
}

void Wave::reportDeadlock() const {
  fault(*parked_.front().wait, FaultKind::Deadlock, parked_.front().lanes);
}

/// The order that the two would have if all calls were inlined.
bool Wave::precedes(const Group& a, const Group& b) {
  const auto [left, right] = std::ranges::mismatch(a.calls, b.calls);
  return (left == a.calls.end() ? a.next : *left) < (right == b.calls.end() ? b.next : *right);
}

void Wave::makeReady(Group&& group) {
  auto place = ready_.end();
  for (; place != ready_.begin() && !precedes(group, place[-1]); --place) {
    Group& other = place[-1];
    if (other.next == group.next && other.calls == group.calls && other.wait == group.wait &&
        other.outcome == group.outcome && other.luggage == group.luggage) {
      other.lanes |= group.lanes;
      return;
    }
  }
  ready_.insert(place, std::move(group));
}

void Wave::wakeParked() {
  for (size_t index = parked_.size(); index-- > 0;) {
    Group& group = parked_[index];
    const Opcode opcode = group.wait->operation->opcode;
    if (opcode == Opcode::Meet) continue;
    if (opcode == Opcode::Barrier) {
      const auto tally = barriers_.released(frame_.wave, group.lanes, group.barrier);
      if (!tally) continue;
      group.outcome = uint64_t{tally->threads} << 32 | tally->votes;
    } else {
      group.wait = nullptr;
    }
    makeReady(std::move(group));
    parked_.erase(parked_.begin() + index);
  }
}

void Wave::enter(Group& group) {
  if (code_.program->divergence == ir::Divergence::ByBranch) frame_.active = group.lanes;
  frame_.limit = ~uint32_t{0};
  if (!ready_.empty()) {
    const Group& other = ready_.back();
    const auto [own, rest] = std::ranges::mismatch(group.calls, other.calls);
    if (own == group.calls.end()) frame_.limit = rest == other.calls.end() ? other.next : *rest;
  }
  if (group.wait == nullptr) return;

  // Other lanes have used the results' slots since these lanes arrived.
  const std::vector<Slot>& results = group.wait->results;
  frame_.row(results[0]).set(0, group.outcome);
  if (group.luggage == nullptr) {
    frame_.row(results[1]).set(0, group.outcome >> 32);
  } else {
    for (size_t index = 1; index < results.size(); ++index) {
      const engine::Row row = frame_.row(results[index]);
      const auto& values = group.luggage->values[index - 1];
      forEachBit(group.outcome, [&](unsigned lane) { row.set(lane, values[lane]); });
    }
  }
  group.wait = nullptr;
  group.outcome = 0;
  group.luggage = nullptr;
}

bool Wave::reschedule(Group& group, const Instruction& at) {
  const OperationDetail& site = code_.sites[at.site];
  if (frame_.stop->load(std::memory_order_relaxed)) {
    parked_.push_back({.lanes = group.lanes, .wait = &site});
    return false;
  }
  group.next = &at - code_.instructions.data() + 1;
  switch (site.operation->opcode) {
    case Opcode::Jump:
    case Opcode::Branch:
      branch(group, at, site);
      return true;
    case Opcode::Barrier:
    case Opcode::BarrierArrive:
      return arriveAtBarrier(group, site);
    case Opcode::Meet:
      arriveAtMeeting(group, site);
      return true;
    case Opcode::Call:
      return enterFunction(std::move(group), site.operation->immediate, site);
    case Opcode::CallIndirect:
      return callIndirect(group, site);
    case Opcode::Return:
      returnFromCall(group, site);
      return true;
    case Opcode::Exit:
      retire(group.lanes);
      return true;
    default:
      return fault(site, FaultKind::Trap, frame_.active);
  }
}

bool Wave::fault(const OperationDetail& site, FaultKind kind, uint64_t lanes,
                 uint64_t address) const {
  reportFault(frame_, *site.operation, {kind, lowestLane(lanes), address});
  return false;
}

void Wave::branch(Group& group, const Instruction& at, const OperationDetail& site) {
  const bool backward = at.b < group.next;
  const uint64_t taken =
      site.operands.empty() ? group.lanes : group.lanes & frame_.row(site.operands[0]).mask();
  if (taken != 0 && taken != group.lanes) {
    makeReady({.lanes = group.lanes & ~taken, .next = at.c, .calls = group.calls});
    group.lanes = taken;
  }
  group.next = taken != 0 ? at.b : at.c;
  isInterrupted_ = *frame_.fuel == 0;
  if (!backward || isInterrupted_) return makeReady(std::move(group));
  polled_ = true;
  group.wait = &site;
  parked_.push_back(std::move(group));
}

bool Wave::arriveAtBarrier(Group& group, const OperationDetail& site) {
  const unsigned first = lowestLane(frame_.active);
  const uint32_t barrier = frame_.row(site.operands[0])[first];
  const uint32_t threads = frame_.row(site.operands[1])[first];
  if (!barriers_.isValid(barrier, threads)) {
    return fault(site, FaultKind::InvalidBarrier, frame_.active);
  }
  const bool waits = site.operation->opcode == Opcode::Barrier;
  barriers_.arrive(frame_.wave, group.lanes, barrier, threads, frame_.row(site.operands[2]).mask(),
                   waits);
  if (waits) {
    group.wait = &site;
    group.barrier = barrier;
    group.awaitsWholeBlock = threads == 0;
    parked_.push_back(std::move(group));
  } else {
    makeReady(std::move(group));
  }
  return true;
}

void Wave::arriveAtMeeting(Group& group, const OperationDetail& site) {
  group.wait = &site;
  group.luggage = std::make_shared<Luggage>();
  frame_.row(site.operands[0]).copyTo(group.luggage->members.data(), frame_.lanes);
  for (const Slot value : std::span(site.results).subspan(1)) {
    frame_.row(value).copyTo(group.luggage->values.emplace_back().data(), frame_.lanes);
  }
  parked_.push_back(std::move(group));
  holdMeetings();
}

void Wave::holdMeetings() {
  std::array<engine::Attendee, 64> attendees;
  std::array<Group*, 64> groups;
  size_t count = 0;
  for (Group& group : parked_) {
    if (group.luggage == nullptr) continue;
    attendees[count] = {group.wait->operation->immediate, group.lanes,
                        group.luggage->members.data()};
    groups[count++] = &group;
  }

  uint64_t meeting = 0;
  for (size_t first = 0; first < count && meeting == 0; ++first) {
    meeting = engine::findMeeting({attendees.data(), count}, first, frame_.live);
  }
  if (meeting == 0) return;

  const std::shared_ptr<Luggage> pooled = groups[std::countr_zero(meeting)]->luggage;
  uint64_t met = 0;
  forEachBit(meeting, [&](unsigned index) {
    const auto& values = groups[index]->luggage->values;
    pooled->values.resize(std::max(pooled->values.size(), values.size()));
    for (size_t row = 0; row < values.size(); ++row) {
      forEachBit(groups[index]->lanes,
                 [&](unsigned lane) { pooled->values[row][lane] = values[row][lane]; });
    }
    met |= groups[index]->lanes;
  });
  forEachBit(meeting, [&](unsigned index) {
    groups[index]->outcome = met;
    groups[index]->luggage = pooled;
    makeReady(std::move(*groups[index]));
  });
  std::erase_if(parked_, [&](const Group& group) { return (group.lanes & met) != 0; });
  holdMeetings();
}

void Wave::retire(uint64_t lanes) {
  frame_.live &= ~lanes;
  barriers_.retire(frame_.wave, lanes);
  if (!parked_.empty()) holdMeetings();
}

bool Wave::callIndirect(Group& group, const OperationDetail& site) {
  const std::vector<ir::Function>& functions = code_.program->functions;
  const engine::Row addresses = frame_.row(site.operands[0]);
  for (uint64_t left = group.lanes; left != 0; left &= ~group.lanes) {
    const uint64_t address = addresses[lowestLane(left)];
    group.lanes = 0;
    forEachBit(left,
               [&](unsigned lane) { group.lanes |= uint64_t{addresses[lane] == address} << lane; });
    const auto callee = std::ranges::find(
        site.callees, address, [&](uint32_t function) { return functions[function].address; });
    if (callee == site.callees.end())
      return fault(site, FaultKind::InvalidCall, group.lanes, address);
    if (!enterFunction(group, *callee, site)) return false;
  }
  return true;
}

bool Wave::enterFunction(Group group, uint32_t function, const OperationDetail& site) {
  if (group.calls.size() >= frame_.memory.launch->deepestCall()) {
    return fault(site, FaultKind::StackOverflow, group.lanes);
  }
  group.calls.push_back(group.next - 1);
  keepVariables(group, function, /*restore=*/false);
  group.next = code_.functions[function].entry;
  makeReady(std::move(group));
  return true;
}

void Wave::returnFromCall(Group& group, const OperationDetail& site) {
  keepVariables(group, site.function, /*restore=*/true);
  group.next = group.calls.back() + 1;
  group.calls.pop_back();
  makeReady(std::move(group));
}

/// Saves or restores the variables of `function`, if the lanes are in it further out too.
void Wave::keepVariables(const Group& group, uint32_t function, bool restore) {
  const bool recursive = std::any_of(group.calls.rbegin(), group.calls.rend(), [&](uint32_t call) {
    return code_.sites[code_.instructions[call].site].function == function;
  });
  if (!recursive) return;
  const DecodedFunction& decoded = code_.functions[function];
  std::vector<uint64_t>& kept = keptVariables_[{function, group.calls.size()}];
  kept.resize(decoded.slots.size() * frame_.lanes);
  for (size_t index = 0; index < decoded.slots.size(); ++index) {
    const engine::Row row = frame_.row(decoded.slots[index]);
    uint64_t* words = &kept[index * frame_.lanes];
    if (restore) {
      forEachBit(group.lanes, [&](unsigned lane) { row.set(lane, words[lane]); });
    } else {
      forEachBit(group.lanes, [&](unsigned lane) { words[lane] = row[lane]; });
    }
  }
}

}  // namespace lockstep::interpreter
