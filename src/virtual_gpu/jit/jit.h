// The JIT's interface. Its code is in the plugin "jit", so including this needs no linking.
#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "ir/program.h"
#include "support/installation.h"
#include "virtual_gpu/engine/kernel.h"

namespace lockstep::jit {

/// What compiled code takes for granted. It serves only launches that agree with this.
struct Specialisation {
  Dim3 block;
  uint32_t staticSharedBytes = 0;  ///< A launch may have more shared memory, but not less.
  uint32_t argumentBytes = 0;      ///< Likewise.

  bool operator==(const Specialisation&) const = default;
};

struct Request {
  /// Arranged by ir::orderBlocks(). It outlives the kernel.
  const ir::Program* program = nullptr;
  Specialisation specialisation;
  /// Take the code from the disk cache or give up, which is quick.
  bool onlyIfCached = false;
  /// If given, it is polled between stages, and makes the JIT give up when it is set.
  const std::atomic<bool>* abandon = nullptr;
  /// If given, the kernel is only for RunnableKernel::takeOver(), of this block and its like.
  const engine::PausedBlock* paused = nullptr;
  /// With `paused`: an earlier such kernel, whose blocks the new one is to take as well.
  const engine::RunnableKernel* earlier = nullptr;
};

struct Outcome {
  std::unique_ptr<engine::RunnableKernel> kernel;  ///< Null if the JIT declined or gave up.
  std::string whyNot;
  bool fromCache = false;
};

using EntryPoint = void(const Request&, Outcome&);

/// Any thread may call this, several at once.
inline Outcome compile(const Request& request) {
  Outcome outcome;
  loadPlugin<EntryPoint>("jit", "lockstepJitCompile")(request, outcome);
  return outcome;
}

}  // namespace lockstep::jit
