#include "virtual_gpu/device/device.h"

#include "support/error.h"
#include "target/amd_chips.h"

namespace lockstep::device {

const Target& Device::target() {
  if (const Target* settled = target_) return *settled;
  const std::scoped_lock lock(targetMutex_);
  if (target_ == nullptr) {
    target_ = &defaultTarget();
    isBound_ = true;
  }
  return *target_;
}

void Device::replaceObserver(std::unique_ptr<engine::DeviceObserver> observer) {
  if (observer_) observer_->dismissed();
  memory_.replaceObserver(observer.get());
  observer_ = std::move(observer);
  scheduler_.runInOrder(observer_ != nullptr);
}

void Device::admit(std::string_view codeTarget) {
  const std::scoped_lock lock(targetMutex_);
  const Target* code = findTarget(codeTarget);
  if (code != nullptr) requireRunnable(*code);
  const Target* own = target_;
  if (!isBound_) {
    // A program whose parts are built for several GPUs is meant for one that runs them all.
    if (own == nullptr) {
      target_ = code != nullptr ? code : &defaultTarget();
    } else if (code != nullptr && !own->runs(*code) && own->vendor() == code->vendor()) {
      target_ = own->number() < code->number() ? code : own;
    }
    return;
  }
  // A default that nobody chose does not shut out the other vendor.
  if (settings_.target == nullptr && code != nullptr && code->vendor() != own->vendor()) return;
  if (code != nullptr
          ? own->runs(*code)
          : !own->features.isMachineCode && architectureNumberOf(codeTarget) <= own->number())
    return;
  fail(
      "this code is for {0}, and the device is {1}; compile for {1}, or choose the device with "
      "--target {0} or LOCKSTEP_TARGET={0}",
      codeTarget, own->name);
}

}  // namespace lockstep::device
