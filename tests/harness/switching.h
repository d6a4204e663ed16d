#pragma once

#include <list>

#include "virtual_gpu/jit/jit.h"

namespace lockstep::harness {

/// Starts each block in the interpreter, and lets the JIT take it over as soon as it can.
class SwitchingKernel final : public engine::RunnableKernel {
 public:
  SwitchingKernel(const jit::Request& request, unsigned& blocksTakenOver);

  std::unique_ptr<engine::SingleBlockRunner> newBlockRunner(
      const engine::Launch& launch) const override;
  std::unique_ptr<engine::BlockRunner> takeOver(const engine::Launch& launch,
                                                const engine::PausedBlock& block) const override;

 private:
  jit::Request request_;
  unsigned& blocksTakenOver_;
  std::unique_ptr<engine::RunnableKernel> interpreted_;
  mutable std::list<std::unique_ptr<engine::RunnableKernel>> compiled_;
};

}  // namespace lockstep::harness
