// The virtual GPU: what all of its contexts share. It can present itself as several GPUs, which
// differ only in whose memory their kernels can reach.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "virtual_gpu/device/code/background_compiler.h"
#include "virtual_gpu/device/memory/memory.h"
#include "virtual_gpu/device/scheduling/scheduler.h"
#include "virtual_gpu/engine/device_observer.h"
#include "virtual_gpu/settings/settings.h"

namespace lockstep::device {

/// It outlives its contexts and modules.
class Device {
 public:
  explicit Device(const Settings& settings,
                  std::unique_ptr<engine::DeviceObserver> observer = nullptr)
      : settings_(settings),
        target_(settings.target),
        observer_(std::move(observer)),
        memory_(observer_.get(), settings.oneOfSeveral, settings.gpus),
        scheduler_(settings.threads) {
    scheduler_.runInOrder(observer_ != nullptr);
  }

  /// A compilation may hold one of the scheduler's cores.
  ~Device() { compiler_.stop(); }

  const Settings& settings() const { return settings_; }
  Memory& memory() { return memory_; }
  Scheduler& scheduler() { return scheduler_; }
  BackgroundCompiler& compiler() { return compiler_; }

  /// Null if there is none.
  engine::DeviceObserver* observer() const { return observer_.get(); }
  /// Null unless the observer follows work.
  engine::DeviceObserver* follower() const {
    return observer_ && observer_->followsWork() ? observer_.get() : nullptr;
  }
  /// For what the observer has made, which must not outlive it.
  const std::shared_ptr<engine::DeviceObserver>& sharedObserver() const { return observer_; }

  /// The device must be idle, and no other thread may use it meanwhile.
  void replaceObserver(std::unique_ptr<engine::DeviceObserver> observer);

  /// What the device presents itself as: the target of its settings, else that of its code, else,
  /// if it is asked before it has any, the default one.
  const Target& target();

  /// The target that it is bound to, or null while it follows its code.
  const Target* boundTarget() const { return isBound_ ? target_.load() : nullptr; }

  /// For code that is being loaded. Fails unless the device can run it.
  void admit(std::string_view codeTarget);

  unsigned warpSize() const { return settings_.waveSize.value_or(offeredWarpSize_); }
  void offerWarpSize(unsigned lanes) { offeredWarpSize_ = lanes; }

  uint64_t nextLaunchId() { return ++launches_; }

 private:
  const Settings settings_;
  std::mutex targetMutex_;
  std::atomic<const Target*> target_;
  std::atomic<bool> isBound_ = settings_.target != nullptr;
  std::atomic<unsigned> offeredWarpSize_ = 32;
  std::atomic<uint64_t> launches_ = 0;
  std::shared_ptr<engine::DeviceObserver> observer_;
  Memory memory_;
  BackgroundCompiler compiler_;
  Scheduler scheduler_;
};

}  // namespace lockstep::device
