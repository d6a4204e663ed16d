#include "interfaces/driver/memory/tensor_allocator.h"

#include "interfaces/driver/callers.h"
#include "interfaces/driver/graphs/capture.h"
#include "support/bits.h"

namespace lockstep::driver {
namespace {

/// PyTorch's own allocator rounds sizes up to this, and kernels that are in use rely on it.
constexpr uint64_t kAlignment = 512;
constexpr uint64_t kPageBytes = 4096;
/// Spare blocks may take up this much, or twice the most that was in use.
constexpr uint64_t kSpareBytes = uint64_t{256} << 20;

/// Makes the graph that `stream` is capturing, and what is made from it, own `object`.
void giveToCapture(const std::shared_ptr<Stream>& stream, std::shared_ptr<void> object) {
  using Owner = std::shared_ptr<void>;
  CUuserObject handle = nullptr;
  const auto destroy = [](void* owner) { delete static_cast<Owner*>(owner); };
  cuUserObjectCreate(&handle, new Owner(std::move(object)), destroy, 1,
                     CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  if (cuGraphRetainUserObject(capturedGraph(*stream), handle, 1, CU_GRAPH_USER_OBJECT_MOVE) !=
      CUDA_SUCCESS)
    cuUserObjectRelease(handle, 1);
}

}  // namespace

struct TensorAllocator::Block {
  Block(uint64_t bytes, const std::shared_ptr<Stream>& stream)
      : memory(theDevice().memory()),
        address(memory.allocate({.size = bytes,
                                 .gpu = static_cast<uint8_t>(stream->context.gpu().ordinal),
                                 .slack = static_cast<uint32_t>(-bytes % kAlignment)})),
        bytes(bytes),
        context(stream->context.handle()),
        stream(stream) {}
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() {
    guarded([&] { release(); });
  }

  /// After all work so far, which may use it. In its own stream if that is the same, so that a
  /// later launch surely finds it gone.
  void release() const {
    const auto action = [&memory = memory, address = address, freedAt = freedAt] {
      const engine::CallerScope caller(freedAt);
      memory.release(address);
    };
    const std::shared_ptr<Context> owner = contexts().find(context);
    if (owner && theDevice().follower() != nullptr) {
      // The framework's own allocator would reuse it in this order, which a tool must see.
      const engine::CallerScope caller(freedAt);
      device::Context& work = owner->work();
      work.enqueue(*(isShared ? work.createStream() : stream->queue), device::makeAction(action),
                   isShared ? work.markAllWork() : nullptr);
      return;
    }
    const device::JobPointer earlier = owner ? owner->work().markAllWork() : nullptr;
    if (!earlier || earlier->done()) return action();
    device::Context& work = owner->work();
    const bool isAlone = earlier == work.markWork(*stream->queue);
    work.enqueue(*(isAlone ? stream->queue : work.createStream()), device::makeAction(action),
                 earlier);
  }

  device::Memory& memory;
  const uint64_t address;
  const uint64_t bytes;
  CUcontext context;
  const std::shared_ptr<Stream> stream;
  SourceLocation freedAt;
  /// Work outside its stream's order may use it, so that order does not make it safe to reuse.
  bool isShared = false;
};

TensorAllocator::BlockPointer TensorAllocator::takeSpare(uint64_t bytes, const Stream& stream) {
  const std::scoped_lock lock(mutex_);
  const auto found = spares_.find({stream.id, bytes});
  if (found == spares_.end() || found->second.empty()) return nullptr;
  BlockPointer block = std::move(found->second.back());
  found->second.pop_back();
  spareBytes_ -= alignUp(bytes, kPageBytes);
  return block;
}

TensorAllocator::BlockPointer TensorAllocator::makeBlock(uint64_t bytes,
                                                         const std::shared_ptr<Stream>& stream) {
  const engine::CallerScope caller(findCallerForTool());
  try {
    return std::make_shared<Block>(bytes, stream);
  } catch (const std::bad_alloc&) {
    releaseSpares();
    stream->context.work().synchronize();
    return std::make_shared<Block>(bytes, stream);
  }
}

uint64_t TensorAllocator::allocate(uint64_t bytes, const std::shared_ptr<Stream>& stream) {
  const bool captures = isCapturing(*stream);
  BlockPointer block = captures ? nullptr : takeSpare(bytes, *stream);
  if (!block) block = makeBlock(bytes, stream);
  if (captures) {
    block->isShared = true;
    giveToCapture(stream, block);
  }
  const std::scoped_lock lock(mutex_);
  count(bytes, /*isFreed=*/false);
  const uint64_t address = block->address;
  live_.emplace(address, std::move(block));
  return address;
}

void TensorAllocator::free(uint64_t address) {
  SourceLocation caller = findCallerForTool();
  std::unique_lock lock(mutex_);
  auto entry = live_.extract(address);
  if (!entry) return;
  BlockPointer block = std::move(entry.mapped());
  block->freedAt = std::move(caller);
  count(block->bytes, /*isFreed=*/true);
  if (!block->isShared && theDevice().observer() == nullptr) {
    spareBytes_ += alignUp(block->bytes, kPageBytes);
    spares_[{block->stream->id, block->bytes}].push_back(std::move(block));
  }
  const bool holdsTooMuch = spareBytes_ > std::max(kSpareBytes, 2 * usage_.bytes.peak);
  lock.unlock();
  if (holdsTooMuch) releaseSpares();
}

void TensorAllocator::share(uint64_t address) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = live_.find(address); found != live_.end()) found->second->isShared = true;
}

void TensorAllocator::releaseSpares() {
  decltype(spares_) released;
  const std::scoped_lock lock(mutex_);
  released.swap(spares_);
  spareBytes_ = 0;
}

void TensorAllocator::count(uint64_t bytes, bool isFreed) {
  const auto add = [&](Usage& usage, uint64_t amount) {
    (isFreed ? usage.freed : usage.allocated) += amount;
    usage.current += isFreed ? -amount : amount;
    usage.peak = std::max(usage.peak, usage.current);
  };
  add(usage_.count, 1);
  add(usage_.bytes, bytes);
  add(usage_.roundedBytes, alignUp(bytes, kAlignment));
}

TensorUsage TensorAllocator::usage() {
  const std::scoped_lock lock(mutex_);
  return usage_;
}

void TensorAllocator::resetUsage(bool peaks, bool totals) {
  const std::scoped_lock lock(mutex_);
  for (Usage* usage : {&usage_.count, &usage_.bytes, &usage_.roundedBytes}) {
    if (peaks) usage->peak = usage->current;
    if (totals) usage->allocated = usage->freed = 0;
  }
}

}  // namespace lockstep::driver
