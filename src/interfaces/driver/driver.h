// The driver's state. What belongs to one device is in a Gpu. Handles are the process's, and each
// subject keeps the tables of its own.
#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <mutex>

#include "interfaces/driver/handle_table.h"
#include "virtual_gpu/device/device.h"

namespace lockstep::driver {

constexpr size_t kPoolKinds = 8;

/// The primary context's handle is this record's address, and so survives a reset.
struct PrimaryContext {
  std::mutex mutex;
  unsigned retains = 0;
  unsigned flags = 0;
  bool isActive = false;  ///< Retained since it was last reset.
};

struct Gpu {
  Gpu(CUdevice ordinal, unsigned slot) : ordinal(ordinal), slot(slot) {}

  const CUdevice ordinal;
  const unsigned slot;  ///< Its number if all devices were visible.
  PrimaryContext primary;

  /// By the kind of memory that they hold: see pools.cpp.
  std::array<CUmemoryPool, kPoolKinds> defaultPools{};
  std::array<std::atomic<CUmemoryPool>, kPoolKinds> currentPools{};

  std::atomic<uint64_t> physicalBytes = 0;
  std::atomic<uint64_t> mostGraphBytes = 0;
};

/// Fails unless cuInit has succeeded in this process.
void requireStarted();

/// Fails unless `ordinal` names a device.
Gpu& gpuOf(CUdevice ordinal);

std::deque<Gpu>& gpus();

/// What runs the work, and holds the memory, of all of them.
device::Device& theDevice();

/// Whether the kernels of one can be given access to the other's memory.
bool canBePeers(const Gpu& gpu, const Gpu& other);

/// For contexts, streams and captures; never used twice.
uint64_t newId();

/// The process's one `Objects`. It is never destroyed: the program's own destructors may use the
/// device after ours have run.
template <class Objects>
Objects& lasting() {
  static Objects& objects = *new Objects;
  return objects;
}

/// The same, for an entry point.
template <class Objects>
Objects& objectsOf() {
  requireStarted();
  return lasting<Objects>();
}

}  // namespace lockstep::driver
