#include "interfaces/driver/context.h"

#include <bit>

#include "interfaces/driver/code/modules.h"
#include "interfaces/driver/graphs/capture.h"
#include "interfaces/driver/memory/arrays.h"
#include "interfaces/driver/memory/textures.h"
#include "interfaces/driver/streams/events.h"
#include "interfaces/driver/streams/objects.h"
#include "interfaces/driver/streams/streams.h"
#include "virtual_gpu/device/limits.h"

namespace lockstep::driver {
namespace {

constexpr size_t kDeepestStack = 64;

/// Without a destructor, so that it still works while the thread or the process ends.
struct ContextStack {
  std::array<CUcontext, kDeepestStack> handles{};
  size_t depth = 0;

  CUcontext top() const { return depth != 0 ? handles[depth - 1] : nullptr; }

  void push(CUcontext handle) {
    require(depth < handles.size(), CUDA_ERROR_OUT_OF_MEMORY);
    handles[depth++] = handle;
  }

  void pop() { depth -= depth != 0 ? 1 : 0; }
};

thread_local ContextStack contextStack;

CUcontext primaryHandleOf(Gpu& gpu) { return reinterpret_cast<CUcontext>(&gpu.primary); }

/// After a reset, the primary context starts afresh once it has been retained again.
Context& contextOf(CUcontext handle, CUresult otherwise = CUDA_ERROR_INVALID_CONTEXT) {
  if (const auto context = contexts().find(handle)) return *context;
  for (Gpu& gpu : gpus()) {
    if (handle != primaryHandleOf(gpu)) continue;
    const std::scoped_lock lock(gpu.primary.mutex);
    if (gpu.primary.isActive && !contexts().find(handle))
      contexts().addAs(handle, std::make_shared<Context>(gpu, handle, gpu.primary.flags));
  }
  const std::shared_ptr<Context> context = contexts().find(handle);
  require(context != nullptr, otherwise);
  return *context;
}

Context& contextOrBound(CUcontext handle) {
  return handle != nullptr ? contextOf(handle) : boundContext();
}

/// Lets the kernels of `gpu` reach the memory of `owner`, or stops that. False if that is no
/// change.
bool setPeerAccess(Context& owner, const Gpu& gpu, bool isOn) {
  const std::scoped_lock lock(owner.peerMutex);
  const engine::GpuSet peer = engine::only(gpu.ordinal);
  if (&gpu == &owner.gpu() || ((owner.openTo & peer) != 0) == isOn) return false;
  theDevice().memory().openTo(owner.work(), owner.openTo ^= peer);
  return true;
}

void destroy(CUcontext handle) {
  Context& context = *contexts().get(handle);
  context.work().synchronize();
  for (const auto& other : contexts().all()) {
    if (&other->gpu() == &context.gpu()) continue;
    // Its copies and kernels may be using this context's memory.
    other->work().synchronize();
    setPeerAccess(*other, context.gpu(), /*isOn=*/false);
  }
  abandonCapturesIn(context);
  streamObjects().streams.removeIf(
      [&](const Stream& stream) { return &stream.context == &context; });
  streamObjects().events.removeIf([&](const Event& event) { return event.context == &context; });
  unloadModulesOf(context);
  forgetTexturesOf(context);
  forgetArraysOf(context);
  contexts().remove(handle);
}

void resetPrimary(Gpu& gpu) {
  requireOutsideHostFunction();
  if (contexts().find(primaryHandleOf(gpu))) destroy(primaryHandleOf(gpu));
  gpu.primary.isActive = false;
}

void requireValidFlags(unsigned flags) {
  require((flags & ~CU_CTX_FLAGS_MASK) == 0 && std::popcount(flags & CU_CTX_SCHED_MASK) <= 1);
}

std::atomic<uint64_t>& limitOf(Context& context, CUlimit limit) {
  switch (limit) {
    case CU_LIMIT_STACK_SIZE:
      return context.work().limits().stackBytes;
    case CU_LIMIT_PRINTF_FIFO_SIZE:
      return context.work().limits().printBytes;
    case CU_LIMIT_MAX_L2_FETCH_GRANULARITY:
      return context.fetchGranularity;
    case CU_LIMIT_PERSISTING_L2_CACHE_SIZE:
      return context.persistingCacheBytes;
    case CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH:
      require(theDevice().target().major < 9, CUDA_ERROR_UNSUPPORTED_LIMIT);
      return context.deviceSyncDepth;
    case CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT:
      return context.pendingDeviceLaunches;
    default:
      throw ApiError{CUDA_ERROR_UNSUPPORTED_LIMIT};
  }
}

/// What a request to set a limit is granted.
uint64_t granted(CUlimit limit, uint64_t wanted) {
  constexpr uint64_t kSmallestPrintBuffer = 4096;
  constexpr uint64_t kLargestFetch = 128;
  require(limit != CU_LIMIT_STACK_SIZE || wanted <= device::kMaxLocalBytes);
  if (limit == CU_LIMIT_MAX_L2_FETCH_GRANULARITY) return std::min(wanted, kLargestFetch);
  require(wanted <= theDevice().memory().totalBytes(), CUDA_ERROR_OUT_OF_MEMORY);
  return limit == CU_LIMIT_PRINTF_FIFO_SIZE ? std::max(wanted, kSmallestPrintBuffer) : wanted;
}

}  // namespace

Context::Context(Gpu& gpu, CUcontext handle, unsigned flags)
    : flags(flags),
      openTo(engine::only(gpu.ordinal)),
      gpu_(gpu),
      handle_(handle != nullptr ? handle : reinterpret_cast<CUcontext>(this)),
      id_(newId()),
      work_(theDevice(), std::make_shared<device::Console>(), gpu.ordinal),
      legacyStream_(std::make_shared<Stream>(*this, work_.defaultStream())) {}

std::shared_ptr<Stream> Context::streamOfThisThread() {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Stream>& stream = threadStreams_[std::this_thread::get_id()];
  if (!stream)
    stream = std::make_shared<Stream>(*this, work_.createStream(engine::StreamKind::Blocking));
  return stream;
}

CUresult Context::status() const {
  switch (work_.failure()) {
    case device::Failure::None:
      return CUDA_SUCCESS;
    case device::Failure::IllegalAddress:
      return CUDA_ERROR_ILLEGAL_ADDRESS;
    case device::Failure::MisalignedAddress:
      return CUDA_ERROR_MISALIGNED_ADDRESS;
    case device::Failure::InvalidAddressSpace:
      return CUDA_ERROR_INVALID_ADDRESS_SPACE;
    case device::Failure::IllegalInstruction:
      return CUDA_ERROR_ILLEGAL_INSTRUCTION;
    case device::Failure::InvalidJump:
      return CUDA_ERROR_INVALID_PC;
    case device::Failure::StackOverflow:
      return CUDA_ERROR_HARDWARE_STACK_ERROR;
    case device::Failure::FailedAssertion:
      return CUDA_ERROR_ASSERT;
    case device::Failure::TensorMemoryLeak:
      return CUDA_ERROR_TENSOR_MEMORY_LEAK;
    case device::Failure::Stopped:
      return CUDA_ERROR_LAUNCH_TIMEOUT;
    case device::Failure::Other:
      break;
  }
  return CUDA_ERROR_LAUNCH_FAILED;
}

void Context::requireUsable() const {
  requireOutsideHostFunction();
  requireHealthy();
}

void Context::wait(device::Job& job) {
  requireOutsideHostFunction();
  work_.wait(job);
  requireHealthy();
}

Context& boundContext() {
  CUcontext handle = contextStack.top();
  return contextOf(
      handle, handle != nullptr ? CUDA_ERROR_CONTEXT_IS_DESTROYED : CUDA_ERROR_INVALID_CONTEXT);
}

Context& currentContext() {
  Context& context = boundContext();
  context.requireUsable();
  return context;
}

CUdevice currentOrdinal() {
  if (gpus().size() == 1 || contextStack.top() == nullptr) return 0;
  return boundContext().gpu().ordinal;
}

std::shared_ptr<Context> ownerOf(const engine::Allocation& allocation) {
  for (const auto& context : contexts().all()) {
    if (&context->work() == allocation.owner) return context;
  }
  return nullptr;
}

void synchronize(Context& context) { context.wait(*context.work().markAllWork()); }

extern "C" {

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return guarded([&] {
    PrimaryContext& primary = gpuOf(device).primary;
    deref(context) = primaryHandleOf(gpuOf(device));
    const std::scoped_lock lock(primary.mutex);
    ++primary.retains;
    primary.isActive = true;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return guarded([&] {
    PrimaryContext& primary = gpuOf(device).primary;
    const std::scoped_lock lock(primary.mutex);
    require(primary.retains != 0, CUDA_ERROR_INVALID_CONTEXT);
    if (--primary.retains == 0) resetPrimary(gpuOf(device));
  });
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  return guarded([&] {
    PrimaryContext& primary = gpuOf(device).primary;
    const std::scoped_lock lock(primary.mutex);
    resetPrimary(gpuOf(device));
    primary.flags = 0;
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return guarded([&] {
    PrimaryContext& primary = gpuOf(device).primary;
    const std::scoped_lock lock(primary.mutex);
    const std::shared_ptr<Context> context = contexts().find(primaryHandleOf(gpuOf(device)));
    deref(flags) = context ? context->flags.load() : primary.flags;
    deref(active) = primary.isActive ? 1 : 0;
  });
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  return guarded([&] {
    PrimaryContext& primary = gpuOf(device).primary;
    requireValidFlags(flags);
    const std::scoped_lock lock(primary.mutex);
    primary.flags = flags;
    if (const auto context = contexts().find(primaryHandleOf(gpuOf(device))))
      context->flags = flags;
  });
}

CUresult cuCtxCreate(CUcontext* context, CUctxCreateParams* parameters, unsigned flags,
                     CUdevice device) {
  return guarded([&] {
    Gpu& gpu = gpuOf(device);
    require(context != nullptr);
    requireValidFlags(flags);
    require(parameters == nullptr || parameters->numExecAffinityParams == 0,
            CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY);
    if (parameters != nullptr && parameters->cigParams != nullptr) refuse("graphics contexts");
    *context = contexts().add(std::make_shared<Context>(gpu, nullptr, flags));
    contextStack.push(*context);
  });
}

CUresult cuCtxDestroy(CUcontext context) {
  return guarded([&] {
    require(context != nullptr);
    requireOutsideHostFunction();
    require(context != primaryHandleOf(contextOf(context).gpu()), CUDA_ERROR_INVALID_CONTEXT);
    destroy(context);
    if (contextStack.top() == context) contextStack.pop();
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return guarded([&] {
    requireStarted();
    deref(context) = contextStack.top();
  });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return guarded([&] {
    requireStarted();
    if (context != nullptr) contextOf(context);
    contextStack.pop();
    if (context != nullptr) contextStack.push(context);
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return guarded([&] { contextStack.push(contextOf(context).handle()); });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return guarded([&] {
    requireStarted();
    require(contextStack.depth != 0, CUDA_ERROR_INVALID_CONTEXT);
    storeIfWanted(context, contextStack.top());
    contextStack.pop();
  });
}

__LOCKSTEP_API CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext context) {
  return guarded([&] {
    const CUdevice ordinal = contextOrBound(context).gpu().ordinal;
    deref(device) = ordinal;
  });
}

CUresult cuCtxGetDevice(CUdevice* device) { return cuCtxGetDevice_v2(device, nullptr); }

__LOCKSTEP_API CUresult cuCtxSynchronize_v2(CUcontext handle) {
  return guarded([&] {
    Context& context = contextOrBound(handle);
    requireNoCaptures(context);
    synchronize(context);
  });
}

CUresult cuCtxSynchronize() { return cuCtxSynchronize_v2(nullptr); }

CUresult cuCtxGetFlags(unsigned* flags) {
  return guarded([&] { deref(flags) = boundContext().flags; });
}

CUresult cuCtxSetFlags(unsigned flags) {
  return guarded([&] {
    requireValidFlags(flags);
    boundContext().flags = flags;
  });
}

// No line of the virtual GPU's memory persists in a cache.
CUresult cuCtxResetPersistingL2Cache() {
  return guarded([] { currentContext(); });
}

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return guarded([&] { deref(id) = contextOrBound(context).id(); });
}

CUresult cuCtxGetApiVersion(CUcontext context, unsigned* version) {
  return guarded([&] {
    contextOrBound(context);
    deref(version) = 3020;
  });
}

CUresult cuCtxGetLimit(size_t* value, CUlimit limit) {
  return guarded([&] {
    Context& context = currentContext();
    deref(value) = limit == CU_LIMIT_MALLOC_HEAP_SIZE ? context.work().heapBytes()
                                                      : limitOf(context, limit).load();
  });
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  return guarded([&] {
    Context& context = currentContext();
    value = granted(limit, value);
    if (limit == CU_LIMIT_MALLOC_HEAP_SIZE) return require(context.work().setHeapBytes(value));
    require(limit != CU_LIMIT_PRINTF_FIFO_SIZE || !context.work().limits().printBytesAreFixed);
    limitOf(context, limit) = value;
  });
}

CUresult cuCtxGetCacheConfig(CUfunc_cache* preference) {
  return guarded([&] { deref(preference) = currentContext().cachePreference; });
}

CUresult cuCtxSetCacheConfig(CUfunc_cache preference) {
  return guarded([&] {
    require(preference <= CU_FUNC_CACHE_PREFER_EQUAL);
    currentContext().cachePreference = preference;
  });
}

// The width of shared memory's banks is fixed.

CUresult cuCtxGetSharedMemConfig(CUsharedconfig* config) {
  return guarded([&] {
    currentContext();
    deref(config) = CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE;
  });
}

CUresult cuCtxSetSharedMemConfig(CUsharedconfig config) {
  return guarded([&] {
    currentContext();
    require(config <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE);
  });
}

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  return guarded([&] {
    currentContext();
    storeIfWanted(least, kLeastPriority);
    storeIfWanted(greatest, kGreatestPriority);
  });
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) {
  return guarded([&] {
    const Gpu& gpu = currentContext().gpu();
    require(&boundContext() != &contextOf(peer), CUDA_ERROR_INVALID_CONTEXT);
    require(flags == 0);
    require(canBePeers(gpu, contextOf(peer).gpu()), CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
    require(setPeerAccess(contextOf(peer), gpu, /*isOn=*/true),
            CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
  });
}

CUresult cuCtxDisablePeerAccess(CUcontext peer) {
  return guarded([&] {
    Context& context = boundContext();
    Context& owner = contextOf(peer);
    context.work().synchronize();
    require(setPeerAccess(owner, context.gpu(), /*isOn=*/false),
            CUDA_ERROR_PEER_ACCESS_NOT_ENABLED);
  });
}

// These bracket a region for NVIDIA's profilers, and do nothing when none is attached.

CUresult cuProfilerStart() {
  return guarded([] { boundContext(); });
}

CUresult cuProfilerStop() {
  return guarded([] { boundContext(); });
}

}  // extern "C"
}  // namespace lockstep::driver
