#include "interfaces/driver/streams/memory_operations.h"

#include <atomic>

#include "interfaces/driver/transfers/transfers.h"
#include "support/bits.h"
#include "virtual_gpu/device/scheduling/poll.h"

namespace lockstep::driver {
namespace {

constexpr size_t kLargestBatch = 255;

/// Four or eight bytes that kernels and the host may be using too.
class Word {
 public:
  Word(CUdeviceptr address, unsigned bytes, Use use) : address_(address), bytes_(bytes) {
    require(address % bytes == 0);
    require(checkRange(CU_MEMORYTYPE_DEVICE, {address}, {bytes}, use) != Residence::Managed);
  }

  unsigned bits() const { return 8 * bytes_; }
  uint64_t load() const { return bytes_ == 4 ? as<uint32_t>().load() : as<uint64_t>().load(); }

  void announce(engine::DeviceObserver* observer, bool writes) const {
    if (observer != nullptr) observer->accessing(address_, bytes_, writes);
  }

  void store(uint64_t value, engine::DeviceObserver* observer) const {
    announce(observer, /*writes=*/true);
    bytes_ == 4 ? as<uint32_t>().store(value) : as<uint64_t>().store(value);
    if (observer != nullptr) observer->written(address_, bytes_, 0);
  }

 private:
  template <class Integer>
  std::atomic_ref<Integer> as() const {
    return std::atomic_ref(*reinterpret_cast<Integer*>(theDevice().memory().storageOf(address_)));
  }

  CUdeviceptr address_;
  unsigned bytes_;
};

struct Awaited {
  Word word;
  uint64_t value;
  unsigned comparison;

  bool holds() const {
    const uint64_t found = word.load();
    switch (comparison) {
      case CU_STREAM_WAIT_VALUE_GEQ:
        return signExtend(found - value, word.bits()) >= 0;
      case CU_STREAM_WAIT_VALUE_EQ:
        return found == value;
      case CU_STREAM_WAIT_VALUE_AND:
        return (found & value) != 0;
      default:
        return (found | value) != lowBits(word.bits());
    }
  }
};

Step waitStep(const Awaited& awaited) {
  if ((awaited.comparison & CU_STREAM_WAIT_VALUE_FLUSH) != 0) refuse("flushing remote writes");
  require(awaited.comparison <= CU_STREAM_WAIT_VALUE_NOR);
  return [=](const Stream& stream) {
    stream.enqueue(device::makePoll(stream.context.work(), [awaited] {
      awaited.word.announce(theDevice().observer(), /*writes=*/false);
      return awaited.holds();
    }));
  };
}

Step writeStep(Word word, uint64_t value, unsigned flags) {
  require(flags <= CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER);
  return [=](const Stream& stream) {
    stream.enqueueAction(
        [=, &work = stream.context.work()] {
          if (work.failure() == device::Failure::None) word.store(value, work.device().observer());
        },
        engine::WorkKind::ValueWrite);
  };
}

Step stepOf(const CUstreamBatchMemOpParams& wanted) {
  const auto& wait = wanted.waitValue;
  const auto& write = wanted.writeValue;
  switch (wanted.operation) {
    case CU_STREAM_MEM_OP_WAIT_VALUE_32:
      return waitStep({{wait.address, 4, Use::Read}, wait.value, wait.flags});
    case CU_STREAM_MEM_OP_WAIT_VALUE_64:
      return waitStep({{wait.address, 8, Use::Read}, wait.value64, wait.flags});
    case CU_STREAM_MEM_OP_WRITE_VALUE_32:
      return writeStep({write.address, 4, Use::Write}, write.value, write.flags);
    case CU_STREAM_MEM_OP_WRITE_VALUE_64:
      return writeStep({write.address, 8, Use::Write}, write.value64, write.flags);
    case CU_STREAM_MEM_OP_BARRIER:
      // Every command is followed by one anyway.
      return [](const Stream&) {};
    case CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES:
      refuse("flushing remote writes");
  }
  throw ApiError{CUDA_ERROR_INVALID_VALUE};
}

CUresult submitOne(CUstream stream, CUstreamBatchMemOpParams one) {
  return cuStreamBatchMemOp(stream, 1, &one, 0);
}

}  // namespace

Operation memoryOperation(const CUDA_BATCH_MEM_OP_NODE_PARAMS& batch) {
  require(batch.count <= kLargestBatch && batch.flags == 0);
  const std::span wanted = listOf(batch.paramArray, batch.count);
  const auto kept =
      std::make_shared<std::vector<CUstreamBatchMemOpParams>>(wanted.begin(), wanted.end());
  std::vector<Step> steps;
  for (const CUstreamBatchMemOpParams& one : wanted) steps.push_back(stepOf(one));
  return {
      {.type = CU_GRAPH_NODE_TYPE_BATCH_MEM_OP, .memOp = {batch.ctx, batch.count, kept->data(), 0}},
      [steps](const Stream& stream) {
        for (const Step& step : steps) step(stream);
      },
      kept};
}

extern "C" {

CUresult cuStreamBatchMemOp(CUstream handle, unsigned count, CUstreamBatchMemOpParams* steps,
                            unsigned flags) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    submit(*stream, memoryOperation({stream->context.handle(), count, steps, flags}));
  });
}

CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr address, cuuint32_t value,
                             unsigned flags) {
  return submitOne(stream, {.waitValue = {.operation = CU_STREAM_MEM_OP_WAIT_VALUE_32,
                                          .address = address,
                                          .value = value,
                                          .flags = flags}});
}

CUresult cuStreamWaitValue64(CUstream stream, CUdeviceptr address, cuuint64_t value,
                             unsigned flags) {
  return submitOne(stream, {.waitValue = {.operation = CU_STREAM_MEM_OP_WAIT_VALUE_64,
                                          .address = address,
                                          .value64 = value,
                                          .flags = flags}});
}

CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr address, cuuint32_t value,
                              unsigned flags) {
  return submitOne(stream, {.writeValue = {.operation = CU_STREAM_MEM_OP_WRITE_VALUE_32,
                                           .address = address,
                                           .value = value,
                                           .flags = flags}});
}

CUresult cuStreamWriteValue64(CUstream stream, CUdeviceptr address, cuuint64_t value,
                              unsigned flags) {
  return submitOne(stream, {.writeValue = {.operation = CU_STREAM_MEM_OP_WRITE_VALUE_64,
                                           .address = address,
                                           .value64 = value,
                                           .flags = flags}});
}

}  // extern "C"
}  // namespace lockstep::driver
