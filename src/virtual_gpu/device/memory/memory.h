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
#include "support/file_descriptor.h"
#include "virtual_gpu/device/memory/address_space.h"
#include "virtual_gpu/engine/device_observer.h"

namespace lockstep::device {

class Context;

/// Any thread may use it.
class Memory final : public engine::MemoryMap {
 public:
  /// The host's memory is divided among `gpus`.
  explicit Memory(engine::DeviceObserver* observer = nullptr, bool oneOfSeveral = false,
                  unsigned gpus = 1);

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
  void openTo(uint64_t address, engine::GpuSet gpus);
  /// The same for all device memory that the program has allocated in `owner`.
  void openTo(const Context& owner, engine::GpuSet gpus);

  /// Moves an allocation, which nothing may be using, into a file that lasts as long as it does.
  /// Returns the file's descriptor, and the allocation's offset in it.
  std::pair<int, uint64_t> share(uint64_t address);

  /// Makes the host's access to these closed addresses explain itself before it crashes.
  void guard(uint64_t begin, uint64_t size) const;

  /// Where the byte at a device address lies. Any other address is taken for the host's own.
  std::byte* storageOf(uint64_t address) const;

  engine::Range find(uint64_t address) const override { return find(address, engine::kAllGpus); }
  /// Empty unless kernels of one of `gpus` can reach it.
  engine::Range find(uint64_t address, engine::GpuSet gpus) const;
  std::optional<engine::Allocation> allocationAt(uint64_t address) const;

  /// Whether only an allocation could make `address` valid.
  bool isReserved(uint64_t address) const { return space_.contains(address); }

  /// Where an access that is not wholly inside an allocation lies, as in "4 bytes past the end of
  /// the 64-byte allocation at 0x7f0000200000".
  std::string describeStray(uint64_t address) const;

  /// Of one GPU.
  uint64_t totalBytes() const { return totalBytes_; }
  uint64_t availableBytes(unsigned gpu = 0) const;

 private:
  struct Entry {
    engine::Allocation allocation;
    std::optional<AddressSpace::Slot> slot;  ///< None for adopted memory.
    FileDescriptor file{};                   ///< If it is shared.
  };

  const engine::Allocation* lastAtOrBefore(uint64_t address) const;
  const engine::Allocation* lookUp(uint64_t address) const;
  std::pair<engine::Range, engine::GpuSet> search(uint64_t address) const;
  void insert(Entry entry);
  void explainHostAccess(uint64_t address, bool writes) const;

  engine::DeviceObserver* observer_;
  const uint64_t totalBytes_;
  mutable std::shared_mutex mutex_;
  AddressSpace space_;
  std::map<uint64_t, Entry> entries_;
  std::deque<engine::Allocation> recentlyFreed_;
  std::vector<uint64_t> usedBytes_;
  uint64_t lastId_ = 0;
  std::optional<FaultWatcher> watcher_;
  std::jthread watching_;
};

/// What the kernels of one GPU can reach.
class GpuMemory final : public engine::MemoryMap {
 public:
  GpuMemory(const Memory& memory, unsigned gpu) : memory_(memory), gpu_(engine::only(gpu)) {}

  engine::Range find(uint64_t address) const override { return memory_.find(address, gpu_); }

 private:
  const Memory& memory_;
  engine::GpuSet gpu_;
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
