// Runs the lanes of one wave in the order that ir/control_flow.h lays down.
#pragma once

#include <map>
#include <memory>

#include "virtual_gpu/engine/barriers.h"
#include "virtual_gpu/engine/kernel.h"
#include "virtual_gpu/interpreter/code.h"

namespace lockstep::interpreter {

class Wave {
 public:
  enum class Turn : uint8_t {
    Idle,     ///< Nothing could run.
    Ran,      ///< Until its lanes exited or waited.
    Polling,  ///< Some lanes could go on, but let others run.
    Stopped,
    Interrupted,  ///< The next turn goes on with this one.
  };

  Wave(const Code& code, Frame& frame, engine::Barriers& barriers)
      : code_(code), frame_(frame), barriers_(barriers) {}

  /// Starts the kernel, once the barriers have been reset.
  void start(uint64_t block, Dim3 position, unsigned rank);
  /// After start(): these lanes alone go on, from that instruction.
  void moveTo(uint32_t instruction, uint64_t lanes, uint64_t active);
  Turn takeTurn();
  bool hasExited() const { return frame_.live == 0; }
  Frame& frame() const { return frame_; }

  void listStandstills(std::vector<engine::Standstill>& all) const;
  void listPositions(std::vector<engine::LanePosition>& all) const;
  void reportDeadlock() const;
  /// Empty if some lanes stand where engine::Standpoint cannot say.
  std::optional<engine::PausedWave> pause() const;

 private:
  /// What lanes bring to a Meet; once they have met, what all of them brought.
  struct Luggage {
    std::array<uint64_t, 64> members;
    std::vector<std::array<uint64_t, 64>> values;
  };

  /// Lanes that are at the same place.
  struct Group {
    uint64_t lanes = 0;
    uint32_t next = 0;  ///< An instruction.
    uint32_t barrier = 0;
    bool awaitsWholeBlock = false;
    std::vector<uint32_t> calls;  ///< The call instructions that led here, outermost first.
    /// Where it is parked. It stays set until the results of that wait have been delivered.
    const OperationDetail* wait = nullptr;
    uint64_t outcome = 0;  ///< The lanes that met, or a barrier's tally.
    std::shared_ptr<Luggage> luggage;
  };

  static bool precedes(const Group& a, const Group& b);
  void makeReady(Group&& group);
  void wakeParked();
  void enter(Group& group);
  /// These give false when the launch is to stop.
  bool reschedule(Group& group, const Instruction& at);
  bool arriveAtBarrier(Group& group, const OperationDetail& site);
  bool callIndirect(Group& group, const OperationDetail& site);
  bool enterFunction(Group group, uint32_t function, const OperationDetail& site);
  bool fault(const OperationDetail& site, engine::FaultKind kind, uint64_t lanes,
             uint64_t address = 0) const;

  void branch(Group& group, const Instruction& at, const OperationDetail& site);
  void returnFromCall(Group& group, const OperationDetail& site);
  void keepVariables(const Group& group, uint32_t function, bool restore);
  void arriveAtMeeting(Group& group, const OperationDetail& site);
  void holdMeetings();
  void retire(uint64_t lanes);
  std::optional<engine::Standpoint> standpointOf(const Group& group, bool isParked) const;

  const Code& code_;
  Frame& frame_;
  engine::Barriers& barriers_;
  std::vector<Group> ready_;  ///< The earliest is last.
  std::vector<Group> parked_;
  bool polled_ = false;
  bool isInterrupted_ = false;
  /// By function and call depth: the variables of an outer call of the same function.
  std::map<std::pair<uint32_t, size_t>, std::vector<uint64_t>> keptVariables_;
};

}  // namespace lockstep::interpreter
