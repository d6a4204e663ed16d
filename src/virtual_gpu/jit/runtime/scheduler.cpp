// The part of Runner that takes strands one at a time: named barriers, lanes that meet from
// different places, polling loops and calls.
#include <algorithm>
#include <utility>

#include "support/bits.h"
#include "virtual_gpu/engine/meeting.h"
#include "virtual_gpu/jit/runtime/runner.h"

namespace lockstep::jit {
namespace {

using engine::RunStatus;
using Kind = WaitPoint::Kind;

uint64_t* meetRow(const Strand& strand, unsigned lanes, size_t row) {
  return reinterpret_cast<uint64_t*>(strand.frame) + row * lanes;
}

}  // namespace

const WaitPoint& Runner::waitPointOf(const Strand& strand) const {
  return code_.layout->waitPoints()[strand.resume - 1];
}

void Runner::startScheduling() {
  if (launch_.control->stopped()) return;
  barriers_.reset(launch_.block.volume(), program_.lanes);
  states_.assign(waveCount_, State::Ready);
  for (size_t index = 0; index < waveCount_ && !code_.hasRoutines; ++index) admit(index);
}

RunStatus Runner::schedule() {
  for (;;) {
    bool progressed = false;
    polled_ = false;
    if (state_.cluster != nullptr) {
      const uint64_t progress = state_.cluster->progress;
      fruitlessRounds_ = std::exchange(progress_, progress) == progress ? fruitlessRounds_ + 1 : 0;
    }
    for (size_t index = 0; index < strands_.size(); ++index) {
      const State state = states_[index];
      if (state == State::Done || (state == State::AtBarrier && !leavesBarrier(index)) ||
          (state == State::AtMeet && !leavesMeet(index))) {
        continue;
      }
      runStrand(index);
      if (launch_.control->stopped()) return RunStatus::Stopped;
      admit(index);
      progressed = true;
    }
    if (polled_) return RunStatus::Yielded;

    const auto unfinished =
        std::ranges::find_if(states_, [](State state) { return state != State::Done; });
    if (unfinished == states_.end()) break;
    if (progressed) continue;
    const Strand& stuck = strands_[unfinished - states_.begin()];
    abandonBlock(stuck, std::countr_zero(stuck.waitingLanes),
                 {.kind = engine::FaultKind::Deadlock, .origin = waitPointOf(stuck).origin});
  }
  states_.clear();
  stacks_.erase(stacks_.begin() + waveCount_, stacks_.end());
  resetStrands();
  return RunStatus::Finished;
}

/// Until it waits for others or is done.
void Runner::runStrand(size_t index) {
  Strand& strand = strands_[index];
  CallStack& stack = stacks_[index];
  for (;;) {
    stack.entry()(&context_, &strand, &strand + 1, shared_, launch_.arguments.data(),
                  kNeedsScheduler);
    if (!code_.hasRoutines || launch_.control->stopped()) return;
    if (strand.resume == Strand::kDone) {
      if (stack.depth() == 0) return;
      strand.lanes &= context_.liveLanes[strand.wave];
      stack.leave(strand);
      continue;
    }
    const WaitPoint& point = waitPointOf(strand);
    if (point.kind != Kind::Call) return;
    if (stack.depth() >= launch_.deepestCall()) {
      abandonBlock(strand, std::countr_zero(strand.waitingLanes),
                   {.kind = engine::FaultKind::StackOverflow, .origin = point.origin});
    }
    stack.call(strand, code_.entries[point.detail]);
  }
}

/// Takes note of why a strand has left the generated code.
void Runner::admit(size_t index) {
  const unsigned wave = strands_[index].wave;
  const uint64_t exited = barriers_.liveLanes(wave) & ~context_.liveLanes[wave];
  if (exited != 0) barriers_.retire(wave, exited);
  strands_[index].lanes &= context_.liveLanes[wave];
  if (strands_[index].resume == Strand::kDone) {
    states_[index] = State::Done;
    return;
  }

  const WaitPoint& point = waitPointOf(strands_[index]);
  if (!keepsLanesTogether(point)) split(index);
  Strand& strand = strands_[index];
  if (point.kind == Kind::Poll || point.kind == Kind::Meet) {
    polled_ |= point.kind == Kind::Poll;
    states_[index] = point.kind == Kind::Poll ? State::Ready : State::AtMeet;
    return;
  }
  if (point.kind == Kind::PlainBarrier) {
    strand.waitingLanes = strand.lanes;
    strand.barrier = point.detail;
    strand.threads = strand.votes = 0;
  }
  if (!barriers_.isValid(strand.barrier, strand.threads)) {
    abandonBlock(strand, std::countr_zero(strand.waitingLanes),
                 {.kind = engine::FaultKind::InvalidBarrier, .origin = point.origin});
  }
  const bool waits = point.kind != Kind::BarrierArrive;
  barriers_.arrive(wave, strand.waitingLanes, strand.barrier, strand.threads,
                   strand.votes & strand.waitingLanes, waits);
  states_[index] = waits ? State::AtBarrier : State::Ready;
}

/// Strands never join again, so lanes that wait for a unit hold the others back while that helps.
bool Runner::keepsLanesTogether(const WaitPoint& point) const {
  constexpr unsigned kMostFruitlessRounds = 16;
  if (point.kind == Kind::Poll) return point.detail != 0 && fruitlessRounds_ < kMostFruitlessRounds;
  return point.kind == Kind::PlainBarrier || point.kind == Kind::BarrierArrive;
}

/// The lanes that are elsewhere become a strand of their own. It resumes at the same point, finds
/// that none of its lanes is there, and goes on to where they are.
void Runner::split(size_t index) {
  Strand others = strands_[index];
  others.lanes &= ~others.waitingLanes;
  if (others.lanes == 0) return;
  strands_[index].lanes = others.waitingLanes;
  stacks_.push_back(stacks_[index].copyFor(others));
  strands_.push_back(others);
  states_.push_back(State::Ready);
}

bool Runner::leavesBarrier(size_t index) {
  Strand& strand = strands_[index];
  const auto tally = barriers_.released(strand.wave, strand.waitingLanes, strand.barrier);
  if (!tally) return false;
  strand.votes = tally->votes;
  strand.threads = tally->threads;
  return true;
}

bool Runner::leavesMeet(size_t index) {
  const unsigned wave = strands_[index].wave;
  std::vector<engine::Attendee> attendees;
  std::vector<size_t> indices;
  for (size_t other = 0; other < strands_.size(); ++other) {
    const Strand& strand = strands_[other];
    if (strand.wave != wave || states_[other] != State::AtMeet) continue;
    attendees.push_back(
        {waitPointOf(strand).detail, strand.waitingLanes, meetRow(strand, program_.lanes, 0)});
    indices.push_back(other);
  }
  const uint64_t present = engine::findMeeting(
      attendees, std::ranges::find(indices, index) - indices.begin(), context_.liveLanes[wave]);

  forEachBit(present, [&](unsigned receiver) {
    Strand& to = strands_[indices[receiver]];
    states_[indices[receiver]] = State::Ready;
    forEachBit(present, [&](unsigned sender) {
      const Strand& from = strands_[indices[sender]];
      const uint64_t rows = std::min(waitPointOf(to).valueCount, waitPointOf(from).valueCount);
      to.waitingLanes |= attendees[sender].lanes;
      for (size_t row = 1; row <= rows; ++row) {
        forEachBit(attendees[sender].lanes, [&](unsigned lane) {
          meetRow(to, program_.lanes, row)[lane] = meetRow(from, program_.lanes, row)[lane];
        });
      }
    });
  });
  return present != 0;
}

}  // namespace lockstep::jit
