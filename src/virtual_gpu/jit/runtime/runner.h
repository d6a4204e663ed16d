#pragma once

#include <csetjmp>
#include <vector>

#include "virtual_gpu/engine/kernel.h"
#include "virtual_gpu/engine/wave_memory.h"
#include "virtual_gpu/jit/runtime/abi.h"
#include "virtual_gpu/jit/runtime/call_stack.h"

namespace lockstep::jit {

struct Code {
  std::vector<KernelEntry*> entries;  ///< By function, for the kernel and its routines.
  const KernelLayout* layout = nullptr;
  /// What was compiled. Its waves are as the user knows them; the code may have regrouped them.
  const ir::Program* source = nullptr;
  bool hasRoutines = false;
};

/// Runs blocks in generated code. As long as all waves wait at the same plain barriers, one call
/// runs the whole block. Anything else hands the block to a scheduler of single strands.
class Runner final : public engine::SingleBlockRunner {
 public:
  Runner(const ir::Program& program, const Code& code, const engine::Launch& launch);

  ~Runner() override;

  void start(uint64_t block) override;
  /// In place of start(). `parameters` are from packParameters().
  void takeOver(const engine::PausedBlock& block, std::vector<uint64_t> parameters);
  engine::RunStatus run(engine::BlockRange& blocks) override;
  std::vector<engine::LanePosition> positions() const override;

  const ir::Program& program() const { return program_; }
  const KernelLayout& layout() const { return *code_.layout; }
  const engine::Launch& launch() const { return launch_; }
  uint64_t block() const { return block_; }
  engine::WaveMemory memoryOf(const Strand& strand);

  /// Reports the fault and leaves the generated code, which has no unwind tables, by a long jump.
  /// The frames in between must own nothing.
  [[noreturn]] void abandonBlock(const Strand& strand, unsigned lane, engine::Fault fault);

  /// The same once the fault has been reported.
  [[noreturn]] void leave() { std::longjmp(onFault_, 1); }

  void keepVariable(size_t index, std::span<const uint64_t> row);
  /// Lets the interpreter run the `active` lanes from that block, and leaves as abandonBlock()
  /// does.
  [[noreturn]] void handOver(const Strand& strand, uint32_t function, ir::BlockId block,
                             uint64_t active);

 private:
  enum class State : uint8_t { Ready, AtBarrier, AtMeet, Done };

  engine::RunStatus runBlocks(engine::BlockRange& blocks);
  void startBlock(uint64_t block);
  void enterAll();
  void resetStrands();

  void startScheduling();
  engine::RunStatus schedule();
  void runStrand(size_t index);
  void admit(size_t index);
  bool keepsLanesTogether(const WaitPoint& point) const;
  void split(size_t index);
  bool leavesBarrier(size_t index);
  bool leavesMeet(size_t index);
  const WaitPoint& waitPointOf(const Strand& strand) const;

  const ir::Program& program_;
  const Code& code_;
  const engine::Launch& launch_;
  unsigned waveCount_;
  /// The context, shared memory and local memory. A window is read whole, so shared memory has a
  /// margin at either end.
  std::unique_ptr<AlignedBuffer> memory_;
  Context& context_;
  std::byte* shared_;
  std::vector<CallStack> stacks_;  ///< By strand.
  std::vector<uint64_t> parameters_;
  std::vector<Strand> strands_;
  uint64_t block_ = 0;
  Dim3 position_{0, 0, 0};
  std::jmp_buf onFault_{};
  std::vector<uint64_t> keptVariables_;

  std::vector<State> states_;  ///< Empty unless the scheduler has the block.
  engine::Barriers barriers_;
  bool polled_ = false;
  bool isFresh_ = false;  ///< start() has made a block ready.
  // The cluster's progress at the last round, and the rounds since it changed.
  uint64_t progress_ = 0;
  unsigned fruitlessRounds_ = 0;
};

}  // namespace lockstep::jit
