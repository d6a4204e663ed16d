#pragma once

#include "support/zeroed_memory.h"
#include "virtual_gpu/engine/kernel.h"
#include "virtual_gpu/interpreter/doomed_lanes.h"
#include "virtual_gpu/interpreter/wave.h"

namespace lockstep::interpreter {

/// Gives the waves of a block their turns.
class Runner : public engine::SingleBlockRunner {
 public:
  Runner(const Code& code, const engine::Launch& launch);

  void start(uint64_t block) override;
  engine::RunStatus run(engine::BlockRange& blocks) override;
  std::vector<engine::LanePosition> positions() const override;
  std::optional<engine::PausedBlock> pause() override;
  void runToFailure(const DoomedLanes& lanes);

 private:
  Frame& newFrame(unsigned wave);
  void shuffleWaves();
  engine::RunStatus continueBlock();
  std::vector<engine::Standstill> standstills() const;

  const Code& code_;
  const engine::Launch& launch_;
  unsigned waveCount_;
  size_t localBytesPerWave_;
  ZeroedMemory frames_;
  ZeroedMemory shared_;
  ZeroedMemory local_;
  std::vector<engine::Range> lastRanges_;
  engine::Barriers barriers_;
  std::unique_ptr<engine::BlockObserver> observer_;
  std::vector<Wave> waves_;
  std::vector<uint8_t> order_;  ///< In which they take their turns.
  SeededChoices choices_{0};
  bool hasBlock_ = false;
  uint64_t fuel_;
  // How far the waves have come with this round of turns.
  size_t nextWave_ = 0;
  Wave::Turn bestTurn_ = Wave::Turn::Idle;
};

}  // namespace lockstep::interpreter
