// A lifted kernel, and the choice of the engine that runs it.
#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "virtual_gpu/device/code/compile_trigger.h"
#include "virtual_gpu/device/code/module.h"
#include "virtual_gpu/jit/jit.h"
#include "virtual_gpu/settings/settings.h"

namespace lockstep::device {

/// Any thread may use it.
class KernelCode : public std::enable_shared_from_this<KernelCode> {
 public:
  /// The kernel as launched with one block shape, for which the JIT specialises it.
  class Variant {
    friend class KernelCode;

    enum class Stage { Interpreted, Compiling, Settled };

    jit::Specialisation specialisation_;
    std::atomic<const engine::RunnableKernel*> current_ = nullptr;
    std::unique_ptr<engine::RunnableKernel> compiled_;
    std::string whyNotCompiled_;
    std::atomic<Stage> stage_ = Stage::Interpreted;
    std::atomic<Clock::rep> timeInterpreted_ = 0;
    std::atomic<Clock::time_point> waitsUntil_ = {};  ///< For the compiler.

    std::mutex takeOverMutex_;
    std::vector<std::unique_ptr<engine::RunnableKernel>> takers_;  ///< The last covers the most.
    std::atomic<unsigned> takeOverTries_ = 0;

   public:
    /// In the latest launch; 0 before the first.
    std::atomic<Clock::duration> timePerBlock = {};

    /// The best engine so far. Launches ask again between blocks.
    const engine::RunnableKernel& current() const {
      return *current_.load(std::memory_order_acquire);
    }
  };

  KernelCode(const Function& function, ir::Program program, bool isObserved);

  const ir::Program& program() const { return program_; }
  bool prints() const { return prints_; }
  bool hasChildren() const { return hasChildren_; }
  bool mayLoop() const { return mayLoop_; }
  bool mayPoll() const { return mayPoll_; }
  /// Its blocks may slow each other down, by atomics, polling or the heap.
  bool mayContend() const { return (mayContend_ || mayPoll_) && !usesUnits_; }
  bool usesUnits() const { return usesUnits_; }
  bool cancelsClusters() const { return cancelsClusters_; }

  /// The device's observer when this was made.
  const engine::DeviceObserver* tool() const { return tool_.get(); }

  /// Null unless a tool watches this kernel.
  engine::KernelObserver* observer() const { return observer_.get(); }

  /// Compiles first where the settings say so, and under JitOnly fails if the JIT declines.
  Variant& variantFor(const jit::Specialisation& specialisation);

  bool isInterpreter(const engine::RunnableKernel* kernel) const {
    return kernel != nullptr && kernel == interpreter_;
  }

  /// Whether blocks in the interpreter may be offered to takeOver().
  bool switchesEngines() const { return choice() == EngineChoice::Auto && !usesUnits_; }

  /// Counts time `spent` in the interpreter, and starts to compile once that is likely to pay.
  /// `ahead` is as for CompileTrigger::betweenBlocks().
  void account(Variant& variant, Clock::duration spent, Clock::duration ahead);

  /// False, at once, unless the launch does better to wait for the compiler.
  bool awaitCompiler(Variant& variant, const engine::LaunchControl& control);

  /// A runner of compiled code for the block that `runner` has in hand, or null. It compiles only
  /// if the block has been interpreted for long enough.
  std::unique_ptr<engine::BlockRunner> takeOver(Variant& variant, engine::BlockRunner& runner,
                                                const engine::Launch& launch,
                                                Clock::duration spent);

 private:
  EngineChoice choice() const;
  void prepare(Variant& variant);
  std::string hintKey(const Variant& variant) const;
  bool compile(Variant& variant, bool onlyIfCached, const std::atomic<bool>* abandon = nullptr);
  jit::Outcome askJit(const jit::Request& request) const;
  void compileInBackground(Variant& variant);

  Device& device_;
  ir::Program program_;
  bool prints_ = false;
  bool hasChildren_ = false;
  bool mayLoop_ = false;
  bool mayPoll_ = false;
  bool mayContend_ = false;
  bool usesUnits_ = false;
  bool cancelsClusters_ = false;
  std::string name_;
  CompileTrigger trigger_;
  std::shared_ptr<engine::DeviceObserver> tool_;
  std::unique_ptr<engine::KernelObserver> observer_;
  std::mutex mutex_;
  std::condition_variable compiled_;
  std::unique_ptr<engine::RunnableKernel> interpreted_;
  std::atomic<const engine::RunnableKernel*> interpreter_ = nullptr;  ///< The same, for any thread.
  std::list<Variant> variants_;
};

}  // namespace lockstep::device
