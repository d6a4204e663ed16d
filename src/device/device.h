// The virtual GPU: what all of its contexts share.
#pragma once

#include <atomic>
#include <memory>

#include "device/background_compiler.h"
#include "device/memory.h"
#include "device/observer.h"
#include "device/scheduler.h"
#include "device/settings.h"

namespace lockstep::device {

/// It outlives its contexts and modules.
class Device {
 public:
  explicit Device(const Settings& settings, std::unique_ptr<Observer> observer = nullptr)
      : settings_(settings),
        target_(settings.target),
        observer_(std::move(observer)),
        memory_(observer_.get(), settings.oneOfSeveral),
        scheduler_(observer_ ? 1 : settings.threads) {}

  /// A compilation may hold one of the scheduler's cores.
  ~Device() { compiler_.stop(); }

  const Settings& settings() const { return settings_; }
  Memory& memory() { return memory_; }
  Scheduler& scheduler() { return scheduler_; }
  BackgroundCompiler& compiler() { return compiler_; }

  /// Null if there is none.
  Observer* observer() const { return observer_.get(); }

  /// What the device presents itself as. Once that has been asked or offered, it stays.
  const Target& target() {
    if (target_ == nullptr) offerTarget(defaultTarget());
    return *target_;
  }

  void offerTarget(const Target& target) {
    const Target* none = nullptr;
    target_.compare_exchange_strong(none, &target);
  }

  uint64_t nextLaunchId() { return ++launches_; }

 private:
  const Settings settings_;
  std::atomic<const Target*> target_;
  std::atomic<uint64_t> launches_ = 0;
  std::unique_ptr<Observer> observer_;
  Memory memory_;
  BackgroundCompiler compiler_;
  Scheduler scheduler_;
};

}  // namespace lockstep::device
