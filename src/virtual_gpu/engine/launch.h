// What an engine is given for one launch.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "ir/operation.h"
#include "lockstep/error.h"
#include "support/dim3.h"
#include "support/seeded_choices.h"

namespace lockstep::engine {

/// Global memory that kernels may touch.
struct Range {
  uint64_t begin = 0;
  uint64_t size = 0;
  bool writable = true;
  /// Its addresses less those of its bytes in the host's memory. 0 if the host shares its
  /// addresses.
  uint64_t distance = 0;

  std::byte* storageOf(uint64_t address) const {
    return reinterpret_cast<std::byte*>(address - distance);
  }

  bool contains(uint64_t address, uint64_t bytes) const {
    return address - begin < size && bytes <= size - (address - begin);
  }
};

/// Any thread may ask. Engines keep the answers, so a range stays mapped until the launches that
/// were running when it was freed have ended.
class MemoryMap {
 public:
  virtual ~MemoryMap() = default;

  /// The range that holds `address`, or an empty one.
  virtual Range find(uint64_t address) const = 0;
};

enum class FaultKind : uint8_t {
  IllegalAddress,
  MisalignedAddress,
  ReadOnlyAddress,
  InvalidAddressSpace,
  Trap,
  FailedAssertion,
  InvalidCall,
  StackOverflow,
  InvalidBarrier,
  Deadlock,
  InvalidRequest,  ///< Of a unit.
  ExitedBlock,     ///< Its shared memory was accessed.
  TensorMemoryLeak,
};

struct Fault {
  FaultKind kind = FaultKind::Trap;
  uint64_t block = 0;   ///< Flat index in the grid.
  uint32_t thread = 0;  ///< Flat index in the block.
  uint32_t origin = 0;
  uint64_t address = 0;
  ir::Access access;     ///< For the address faults.
  bool isWrite = false;  ///< Likewise.
  ir::TrapReason trap = ir::TrapReason::Requested;
  std::string why = {};  ///< For a unit's fault.
};

/// How a launch's workers, and whoever cancels it, tell each other to stop.
class LaunchControl {
 public:
  void cancel() { stop_.store(true, std::memory_order_relaxed); }

  /// Stops the launch. Of several faults, that of the lowest block is kept.
  void report(const Fault& fault) {
    const std::scoped_lock lock(mutex_);
    if (!fault_ || fault.block < fault_->block) fault_ = fault;
    cancel();
  }

  /// For a launch that starts again.
  void reset() {
    const std::scoped_lock lock(mutex_);
    fault_.reset();
    stop_ = false;
  }

  /// Engines poll this on back edges and between blocks.
  const std::atomic<bool>& stopFlag() const { return stop_; }
  bool stopped() const { return stop_.load(std::memory_order_relaxed); }

  std::optional<Fault> fault() const {
    const std::scoped_lock lock(mutex_);
    return fault_;
  }

  /// No other thread is working for the device, so only the host could disturb an atomic.
  std::atomic<bool> isAlone = false;

  /// Blocks that never ran, because others took over their work.
  std::atomic<uint64_t> cancelledBlocks = 0;

 private:
  std::atomic<bool> stop_ = false;
  mutable std::mutex mutex_;
  std::optional<Fault> fault_;
};

/// The thread that asks for a service.
class Caller {
 public:
  virtual ~Caller() = default;

  virtual uint64_t block() const = 0;
  virtual uint32_t thread() const = 0;
  /// Copies from a generic address as this thread sees it. False if it may not read there.
  virtual bool read(uint64_t address, std::span<std::byte> bytes) const = 0;
};

struct ServiceResult {
  uint64_t value = 0;
  std::optional<FaultKind> fault;
  uint64_t faultAddress = 0;
};

/// Called from all workers at once.
class Services {
 public:
  virtual ~Services() = default;

  virtual ServiceResult serve(ir::Service service, const Caller& caller,
                              std::span<const uint64_t> arguments) = 0;

  /// To be held while the lanes of a wave are served.
  virtual std::unique_lock<std::mutex> lockFor(ir::Service /*service*/) { return {}; }
};

class LaunchObserver;

/// Of Launch::arguments.
constexpr uint64_t kArgumentAlignment = 16;

struct Launch {
  Dim3 grid;
  Dim3 block;
  Dim3 cluster = {};  ///< In blocks; it divides the grid.
  bool usesUnits = false;
  /// The interpreter returns after this many trips of loops, so that the JIT can take a long block
  /// over. 0 for never.
  uint32_t tripsPerInterruption = 0;
  /// If not 0, it seeds the order in which the interpreter runs waves, and the lanes of an atomic.
  uint64_t schedule = 0;
  uint32_t sharedBytes = 0;  ///< Static and dynamic. Zero at the start of each block.
  /// What the kernel has asked for, which the hardware may have rounded up to `sharedBytes`.
  uint32_t declaredSharedBytes = sharedBytes;
  uint32_t dynamicSharedBytes = 0;
  uint32_t localBytes = 0;               ///< Per thread.
  std::span<const std::byte> arguments;  ///< Part of a range in `memory`.
  std::span<const uint64_t> segmentAddresses;
  const MemoryMap* memory = nullptr;
  Services* services = nullptr;
  LaunchControl* control = nullptr;
  const SourceLocation* caller = nullptr;  ///< The line of a script, if one launched it.
  LaunchObserver* observer = nullptr;      ///< Only for a kernel that was prepared for an observer.
  /// Only with an observer. One line, with the cause and the place.
  std::function<std::string(const Fault&)> describeFault = {};

  /// Those that make an atomic operation after the other lanes of their wave.
  uint64_t lateLanesIn(uint64_t block) const {
    return schedule == 0 ? 0 : (uint64_t{1} << SeededChoices(schedule + block).below(32)) - 1;
  }
  /// On hardware a call takes 8 bytes of stack at least, so a larger stack allows a deeper chain.
  uint32_t deepestCall() const { return std::max(1024U, localBytes / 8); }
};

}  // namespace lockstep::engine
