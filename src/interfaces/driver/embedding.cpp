#include "interfaces/driver/embedding.h"

#include "interfaces/driver/callers.h"
#include "interfaces/driver/graphs/capture.h"
#include "interfaces/driver/memory/allocation.h"
#include "interfaces/driver/memory/tensor_allocator.h"
#include "interfaces/driver/tools.h"
#include "support/error.h"

namespace lockstep::driver {
namespace {

/// Runs `body` with a context, and makes an Error of the API's failure.
template <class Body>
auto inContext(Body body) {
  try {
    CUcontext context = nullptr;
    if (cuCtxGetCurrent(&context) != CUDA_SUCCESS || context == nullptr) {
      const CUresult started = cuInit(0);
      require(started == CUDA_SUCCESS, started);
      // This is never released, since tensors and modules outlive the threads that made them.
      cuDevicePrimaryCtxRetain(&context, 0);
      cuCtxSetCurrent(context);
    }
    return body();
  } catch (const ApiError& error) {
    const char* text = "unknown error";
    cuGetErrorString(static_cast<CUresult>(error.code), &text);
    fail("CUDA error: {}", text);
  }
}

engine::DeviceObserver* tool() { return theDevice().observer(); }

class DriverEmbedding final : public Embedding {
 public:
  void findCallersWith(SourceLocation (*find)()) override { driver::findCallersWith(find); }

  void pollInterruptsWith(bool (*poll)()) override { device::interruptPoll() = poll; }

  void useTool(const std::string& name, const std::filesystem::path& records) override {
    inContext([&] {
      for (const auto& context : contexts().all()) {
        if (context->captures) fail("a tool cannot start or end while a graph is being captured");
      }
      tensors_.releaseSpares();
      for (const auto& context : contexts().all()) context->work().synchronize();
      replaceTool(name, records);
    });
  }

  bool hasStarted() override {
    CUcontext context = nullptr;
    return cuCtxGetCurrent(&context) != CUDA_ERROR_NOT_INITIALIZED;
  }

  void waitForDevice() override {
    if (hasStarted()) inContext([] { boundContext().work().synchronize(); });
  }

  std::string recover() override {
    if (!hasStarted()) return {};
    return inContext([] { return boundContext().work().recover(); });
  }

  uint64_t allocateTensor(uint64_t bytes, CUstream stream) override {
    try {
      return inContext([&] { return tensors_.allocate(bytes, findStream(stream)); });
    } catch (const std::bad_alloc&) {
      fail("CUDA out of memory. Tried to allocate {} bytes, and the virtual GPU has {} left", bytes,
           availableBytes(gpuOf(currentOrdinal())));
    }
  }

  void freeTensor(uint64_t address) noexcept override {
    guarded([&] { tensors_.free(address); });
  }

  void shareTensor(uint64_t address) override { tensors_.share(address); }
  void releaseSpareTensors() override { tensors_.releaseSpares(); }
  TensorUsage tensorUsage() override { return tensors_.usage(); }
  void resetTensorUsage(bool peaks, bool totals) override { tensors_.resetUsage(peaks, totals); }

  StreamState stateOf(CUstream handle, bool waits) override {
    return inContext([&] {
      const std::shared_ptr<Stream> stream = findStream(handle);
      if (isCapturing(*stream)) return StreamState::Capturing;
      device::Context& work = stream->context.work();
      const bool isIdle = work.idle(*stream->queue) &&
                          (!stream->queue->blocking() || work.idle(*work.defaultStream()));
      if (!isIdle && !waits) return StreamState::Busy;
      if (!isIdle) work.wait(*stream->enqueue(nullptr));
      return work.failure() == device::Failure::None ? StreamState::Idle : StreamState::Failed;
    });
  }

  void enqueue(CUstream handle, std::function<std::string()> work) override {
    struct Call {
      std::function<std::string()> work;
      device::Context& context;
    };
    const auto run = [](void* data) {
      const Call& call = *static_cast<const Call*>(data);
      if (const std::string failure = call.work(); !failure.empty()) {
        call.context.reportFailure(failure, {});
        call.context.fail(device::Failure::Other);
      }
    };
    inContext([&] {
      const std::shared_ptr<Stream> stream = streamOf(handle);
      const auto call = std::make_shared<Call>(std::move(work), stream->context.work());
      submit(*stream, hostFunctionOperation(run, call.get(), call));
    });
  }

  uint64_t storageOf(uint64_t address) override {
    return device::addressOf(theDevice().memory().storageOf(address));
  }

  void written(uint64_t address, uint64_t bytes) override {
    if (engine::DeviceObserver* observer = tool()) observer->written(address, bytes, 0);
  }

  bool findUndefined(uint64_t address, uint64_t bytes, std::span<uint8_t> flags) override {
    return tool() != nullptr && tool()->findUndefined(address, bytes, flags);
  }

  void setUndefined(uint64_t address, std::span<const uint8_t> flags) override {
    if (engine::DeviceObserver* observer = tool()) observer->setUndefined(address, flags);
  }

  void usedUndefined(uint64_t address, std::string_view user) override {
    const engine::CallerScope caller(findCallerForTool());
    if (engine::DeviceObserver* observer = tool()) observer->usedUndefined(address, user);
  }

 private:
  TensorAllocator tensors_;
};

}  // namespace

extern "C" __LOCKSTEP_API Embedding* cuLockstepEmbedding() {
  // Never destroyed: tensors may be freed after our destructors have run.
  static auto* const embedding = new DriverEmbedding;
  return embedding;
}

}  // namespace lockstep::driver
