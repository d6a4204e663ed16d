// What lockstep's Python module needs of the virtual GPU beyond the driver API. Both sides come
// from one build. Failures are thrown as lockstep::Error.
#pragma once

#include <cuda.h>

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "lockstep/error.h"

namespace lockstep::driver {

/// Of what a framework's allocator has handed out.
struct Usage {
  uint64_t current = 0;
  uint64_t peak = 0;
  uint64_t allocated = 0;
  uint64_t freed = 0;
};

struct TensorUsage {
  Usage count;
  Usage bytes;
  Usage roundedBytes;  ///< To the alignment of an allocation.
};

enum class StreamState : uint8_t { Idle, Busy, Capturing, Failed };

/// What needs the device starts it, and gives the thread the primary context if it has none.
class Embedding {
 public:
  /// `find` gives the line of the script that the calling thread runs, or line 0. It may be null.
  virtual void findCallersWith(SourceLocation (*find)()) = 0;

  /// For the calling thread's waits: see device/interrupts.h. It may be null.
  virtual void pollInterruptsWith(bool (*poll)()) = 0;

  virtual bool hasStarted() = 0;

  /// Waits for the device, and lets a new tool watch it; for an empty name, none. What has been
  /// allocated before counts as initialised. No other thread may use the device meanwhile.
  virtual void useTool(const std::string& name, const std::filesystem::path& records) = 0;

  virtual void waitForDevice() = 0;

  /// Waits for the device. If a kernel has faulted, says why and makes the context usable again.
  virtual std::string recover() = 0;

  // An allocator for tensors, each of which is an allocation of its own.

  virtual uint64_t allocateTensor(uint64_t bytes, CUstream stream) = 0;
  virtual void freeTensor(uint64_t address) noexcept = 0;
  /// Another stream than the one that it was allocated in uses it too.
  virtual void shareTensor(uint64_t address) = 0;
  virtual void releaseSpareTensors() = 0;
  virtual TensorUsage tensorUsage() = 0;
  virtual void resetTensorUsage(bool peaks, bool totals) = 0;

  // For work that the host does in the device's place.

  /// With `waits`, the answer is never Busy.
  virtual StreamState stateOf(CUstream stream, bool waits) = 0;
  /// Runs `work` in the stream's order, or captures it. A text that it returns fails the context.
  virtual void enqueue(CUstream stream, std::function<std::string()> work) = 0;
  /// The rest need a device that has started. Where the host finds the byte at a device address.
  virtual uint64_t storageOf(uint64_t address) = 0;

  /// As engine::DeviceObserver has them.
  virtual void written(uint64_t address, uint64_t bytes) = 0;
  virtual bool findUndefined(uint64_t address, uint64_t bytes, std::span<uint8_t> flags) = 0;
  virtual void setUndefined(uint64_t address, std::span<const uint8_t> flags) = 0;
  virtual void usedUndefined(uint64_t address, std::string_view user) = 0;

 protected:
  ~Embedding() = default;
};

/// The function of our libcuda that returns it.
constexpr const char* kEmbeddingSymbol = "cuLockstepEmbedding";

}  // namespace lockstep::driver
