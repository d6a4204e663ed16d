#pragma once

#include <map>
#include <memory>
#include <thread>

#include "interfaces/driver/driver.h"
#include "interfaces/driver/streams/objects.h"
#include "virtual_gpu/device/context.h"

namespace lockstep::driver {

/// Any thread may use it.
class Context {
 public:
  Context(Gpu& gpu, CUcontext handle, unsigned flags);

  Gpu& gpu() const { return gpu_; }
  CUcontext handle() const { return handle_; }
  uint64_t id() const { return id_; }
  device::Context& work() { return work_; }

  /// Stream 0.
  const std::shared_ptr<Stream>& legacyStream() const { return legacyStream_; }
  std::shared_ptr<Stream> streamOfThisThread();

  /// CUDA_SUCCESS, or the error that a fault has left for every later call.
  CUresult status() const;
  void requireHealthy() const { require(status() == CUDA_SUCCESS, status()); }

  /// Also fails inside a host function, which may not use the device.
  void requireUsable() const;

  /// Waits for `job`, and fails if a kernel has faulted.
  void wait(device::Job& job);

  std::atomic<unsigned> flags;
  /// Its own device, and those that have enabled access to it. `peerMutex` guards it.
  engine::GpuSet openTo;
  std::mutex peerMutex;
  /// The rest change nothing on the virtual GPU, but can be read back.
  std::atomic<CUfunc_cache> cachePreference = CU_FUNC_CACHE_PREFER_NONE;
  std::atomic<uint64_t> fetchGranularity = 64;
  std::atomic<uint64_t> persistingCacheBytes = 0;
  std::atomic<uint64_t> deviceSyncDepth = 2;
  std::atomic<uint64_t> pendingDeviceLaunches = 2048;

  /// The streams that are being captured; GraphObjects::captureMutex guards it.
  std::vector<Stream*> capturingStreams;
  /// Whether there are any, for a test without the lock.
  std::atomic<bool> captures = false;

 private:
  Gpu& gpu_;
  CUcontext handle_;
  uint64_t id_;
  device::Context work_;
  std::shared_ptr<Stream> legacyStream_;
  std::mutex mutex_;
  std::map<std::thread::id, std::shared_ptr<Stream>> threadStreams_;
};

using ContextTable = HandleTable<CUcontext, Context, CUDA_ERROR_INVALID_CONTEXT>;

inline ContextTable& contexts() { return objectsOf<ContextTable>(); }

/// The calling thread's context, whether or not a kernel has faulted in it.
Context& boundContext();

/// The calling thread's context. Fails unless it is usable.
Context& currentContext();

/// The device of the calling thread's context, or else device 0.
CUdevice currentOrdinal();

/// Null if it has none, or that has ended.
std::shared_ptr<Context> ownerOf(const engine::Allocation& allocation);

/// Waits for all of a context's streams.
void synchronize(Context& context);

}  // namespace lockstep::driver
