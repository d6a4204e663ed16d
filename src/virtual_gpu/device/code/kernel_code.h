// A lifted kernel, and the choice of the engine that runs it.
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "virtual_gpu/device/code/compile_trigger.h"
#include "virtual_gpu/device/code/module.h"
#include "virtual_gpu/jit/jit.h"

namespace lockstep::device {

/// Any thread may use it.
class KernelCode : public std::enable_shared_from_this<KernelCode> {
 public:
  /// The kernel as launched with one block shape, for which the JIT specialises it.
  class Variant {
    friend class KernelCode;

    enum class Stage { Interpreted, LookingInCache, NotInCache, Compiling, Settled };

    jit::Specialisation specialisation_;
    std::atomic<const engine::RunnableKernel*> current_ = nullptr;
    std::unique_ptr<engine::RunnableKernel> compiled_;
    std::string whyNotCompiled_;
    std::atomic<Stage> stage_ = Stage::Interpreted;
    std::atomic<Clock::rep> timeInterpreted_ = 0;

   public:
    /// The best engine so far. Launches ask again between blocks.
    const engine::RunnableKernel& current() const {
      return *current_.load(std::memory_order_acquire);
    }
  };

  KernelCode(const Function& function, ir::Program program);

  const ir::Program& program() const { return program_; }
  bool prints() const { return prints_; }
  bool mayLoop() const { return mayLoop_; }
  bool usesUnits() const { return usesUnits_; }
  bool cancelsClusters() const { return cancelsClusters_; }

  /// The device's observer when this was made.
  const engine::DeviceObserver* tool() const { return tool_.get(); }

  /// Null unless a tool watches this kernel.
  engine::KernelObserver* observer() const { return observer_.get(); }

  /// Compiles first where the settings say so, and under JitOnly fails if the JIT declines.
  Variant& variantFor(const jit::Specialisation& specialisation);

  /// Counts time `spent` running, with about `ahead` more to come, and starts to compile in the
  /// background once that is likely to pay.
  void account(Variant& variant, Clock::duration spent, Clock::duration ahead);

 private:
  void prepare(Variant& variant);
  bool compile(Variant& variant, bool onlyIfCached, std::atomic<bool>& abandon);
  void compileInBackground(Variant& variant, Variant::Stage from, Variant::Stage to,
                           bool isUrgent = false);

  Device& device_;
  ir::Program program_;
  bool prints_ = false;
  bool mayLoop_ = false;
  bool usesUnits_ = false;
  bool cancelsClusters_ = false;
  std::string name_;
  CompileTrigger trigger_;
  std::shared_ptr<engine::DeviceObserver> tool_;
  std::unique_ptr<engine::KernelObserver> observer_;
  std::mutex mutex_;
  std::unique_ptr<engine::RunnableKernel> interpreted_;
  std::list<Variant> variants_;
};

}  // namespace lockstep::device
