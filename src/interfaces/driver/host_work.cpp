#include "interfaces/driver/host_work.h"

#include <fmt/core.h>

#include "interfaces/driver/callers.h"
#include "interfaces/driver/streams/streams.h"
#include "virtual_gpu/device/scheduling/poll.h"
#include "virtual_gpu/engine/caller.h"

namespace lockstep::driver {
namespace {

constexpr uint64_t kFlagBytes = 4;

struct StrayAccess {
  std::string message;
};

class ContextBytes final : public DeviceBytes {
 public:
  ContextBytes(const device::Context& context, const char* user)
      : context_(context), tool_(context.device().observer()), user_(user) {}

  std::byte* locate(uint64_t address, uint64_t bytes, ByteUse use) override {
    if (bytes == 0) return nullptr;
    const bool writes = use == ByteUse::Write;
    const engine::Range range = context_.reachableMemory().find(address);
    if (range.contains(address, bytes) && (range.writable || !writes))
      return range.storageOf(address);
    if (tool_ != nullptr) tool_->refusedAccess(address, bytes, writes);
    const bool overruns = range.size != 0 && !range.contains(address, bytes);
    const std::string where = overruns
                                  ? fmt::format("at offset {} in the {}-byte allocation at {:#x}",
                                                address - range.begin, range.size, range.begin)
                                  : context_.device().memory().describeStray(address);
    throw StrayAccess{
        fmt::format("{} {} {} bytes {}", user_, writes ? "writes" : "reads", bytes, where)};
  }

  bool hasTool() const override { return tool_ != nullptr; }

  void tellTool(uint64_t address, uint64_t bytes, ByteUse use) override {
    if (tool_ == nullptr || bytes == 0) return;
    tool_->accessing(address, bytes, use == ByteUse::Write);
    if (use == ByteUse::Write) return tool_->written(address, bytes, 0);
    if (use == ByteUse::Move || hasReported_ || !tool_->findUndefined(address, bytes, {})) return;
    std::vector<uint8_t> flags(bytes);
    tool_->findUndefined(address, bytes, flags);
    tool_->usedUndefined(address + (std::ranges::find(flags, 1) - flags.begin()), user_);
    hasReported_ = true;
  }

 private:
  const device::Context& context_;
  engine::DeviceObserver* tool_;
  const char* user_;
  bool hasReported_ = false;
};

void run(device::Context& context, const char* name,
         const std::function<void(DeviceBytes&)>& work) {
  if (context.failure() != device::Failure::None) return;
  try {
    ContextBytes bytes(context, name);
    work(bytes);
  } catch (const StrayAccess& stray) {
    context.reportFailure(stray.message, {});
    context.fail(device::Failure::IllegalAddress);
  } catch (const std::exception& error) {
    context.reportFailure(fmt::format("{}: {}", name, error.what()), {});
    context.fail(device::Failure::Other);
  }
}

/// In a graph it shows as an empty node, which any graph may hold.
CUresult submitStep(CUstream handle, Step step) {
  return guarded([&] {
    const engine::CallerScope caller(findCallerForTool());
    submit(*streamOf(handle), {.enqueue = std::move(step)});
  });
}

void touch(uint64_t flag, bool writes) {
  if (engine::DeviceObserver* tool = theDevice().observer())
    tool->accessing(flag, kFlagBytes, writes);
}

class DriverHostWork final : public HostWork {
 public:
  CUresult enqueue(CUstream handle, const char* name,
                   std::function<void(DeviceBytes&)> work) override {
    CUcontext home = nullptr;
    if (const CUresult result = cuStreamGetCtx(handle, &home)) return result;
    return submitStep(handle, [home, name, work = std::move(work)](const Stream& stream) {
      // A graph may hold the work of several devices.
      device::Context& context = contexts().get(home)->work();
      stream.enqueue(device::makeAction([&context, name, work] { run(context, name, work); },
                                        engine::WorkKind::LibraryCall, name));
    });
  }

  CUresult createVulkanStream(CUstream* stream) override {
    return guarded([&] { *stream = createStream(engine::StreamKind::Vulkan); });
  }

  uint64_t newFlag() override {
    return theDevice().memory().allocate(
        {.size = kFlagBytes, .kind = engine::MemoryKind::Internal, .name = "flag"});
  }

  void dropFlag(uint64_t flag) override { theDevice().memory().release(flag); }

  CUresult signal(CUstream handle, uint64_t flag, std::function<void()> action) override {
    return submitStep(handle, [flag, action = std::move(action)](const Stream& stream) {
      stream.enqueueAction(
          [flag, action] {
            touch(flag, /*writes=*/true);
            action();
          },
          engine::WorkKind::ValueWrite);
    });
  }

  CUresult await(CUstream handle, std::vector<uint64_t> flags,
                 std::function<bool()> holds) override {
    return submitStep(handle,
                      [flags = std::move(flags), holds = std::move(holds)](const Stream& stream) {
                        stream.enqueue(device::makePoll(stream.context.work(), [flags, holds] {
                          if (!holds()) return false;
                          for (const uint64_t flag : flags) touch(flag, /*writes=*/false);
                          return true;
                        }));
                      });
  }
};

}  // namespace

extern "C" __LOCKSTEP_API HostWork* cuLockstepHostWork() { return &lasting<DriverHostWork>(); }

}  // namespace lockstep::driver
