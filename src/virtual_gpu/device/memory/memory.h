// The global memory of the virtual GPU. As beside a GPU, the host crashes if it uses a device
// address; the bytes lie elsewhere. Only managed, pinned and registered memory has one address for
// both.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <shared_mutex>
#include <string>
#include <thread>
#include <vector>

#include "support/fault_watcher.h"
#include "virtual_gpu/device/memory/address_space.h"
#include "virtual_gpu/engine/device_observer.h"

namespace lockstep::device {

class Context;

/// Any thread may use it.
class Memory final : public engine::MemoryMap {
 public:
  explicit Memory(engine::DeviceObserver* observer = nullptr, bool oneOfSeveral = false);

  void replaceObserver(engine::DeviceObserver* observer);

  /// Gives `wanted` an address, aligned to 512 bytes or more, and fills it with zeros.
  /// Throws std::bad_alloc when the device is full.
  uint64_t allocate(engine::Allocation wanted);

  /// Opens host memory to kernels. False if a part of it is open already.
  bool adopt(engine::Allocation range);

  /// Undoes allocate() or adopt(). Does nothing if no allocation starts at `address`.
  void release(uint64_t address);
  void releaseAllOf(const Context& owner);

  /// Makes an allocation zeros again.
  void clear(uint64_t address);
  void setReachable(uint64_t address, bool reachable);

  /// Makes the host's access to these closed addresses explain itself before it crashes.
  void guard(uint64_t begin, uint64_t size) const;

  /// Where the byte at a device address lies. Any other address is taken for the host's own.
  std::byte* storageOf(uint64_t address) const;

  engine::Range find(uint64_t address) const override;
  std::optional<engine::Allocation> allocationAt(uint64_t address) const;

  /// Whether only an allocation could make `address` valid.
  bool isReserved(uint64_t address) const { return space_.contains(address); }

  /// Where an access that is not wholly inside an allocation lies, as in "4 bytes past the end of
  /// the 64-byte allocation at 0x7f0000200000".
  std::string describeStray(uint64_t address) const;

  uint64_t totalBytes() const { return totalBytes_; }
  uint64_t availableBytes() const;

 private:
  struct Entry {
    engine::Allocation allocation;
    std::optional<AddressSpace::Slot> slot;  ///< None for adopted memory.
  };

  const engine::Allocation* lastAtOrBefore(uint64_t address) const;
  const engine::Allocation* lookUp(uint64_t address) const;
  engine::Range search(uint64_t address) const;
  void insert(Entry entry);
  void explainHostAccess(uint64_t address, bool writes) const;

  engine::DeviceObserver* observer_;
  const uint64_t totalBytes_;
  mutable std::shared_mutex mutex_;
  AddressSpace space_;
  std::map<uint64_t, Entry> entries_;
  std::deque<engine::Allocation> recentlyFreed_;
  uint64_t usedBytes_ = 0;
  uint64_t lastId_ = 0;
  std::optional<FaultWatcher> watcher_;
  std::jthread watching_;
};

/// Releases an allocation at the end of its scope.
class OwnedMemory {
 public:
  OwnedMemory() = default;
  OwnedMemory(Memory& memory, uint64_t address) : memory_(&memory), address_(address) {}
  OwnedMemory(OwnedMemory&& other) noexcept { *this = std::move(other); }
  OwnedMemory& operator=(OwnedMemory&& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(address_, other.address_);
    return *this;
  }
  ~OwnedMemory() {
    if (memory_ != nullptr) memory_->release(address_);
  }

  /// 0 if there is none.
  uint64_t address() const { return address_; }
  std::byte* storage() const { return memory_ != nullptr ? memory_->storageOf(address_) : nullptr; }

 private:
  Memory* memory_ = nullptr;
  uint64_t address_ = 0;
};

inline std::byte* hostPointer(uint64_t address) { return reinterpret_cast<std::byte*>(address); }
inline uint64_t addressOf(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

}  // namespace lockstep::device
