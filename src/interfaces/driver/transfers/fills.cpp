#include "interfaces/driver/transfers/fills.h"

#include "interfaces/driver/callers.h"
#include "interfaces/driver/refusals.h"
#include "interfaces/driver/transfers/transfers.h"
#include "virtual_gpu/engine/caller.h"

namespace lockstep::driver {
namespace {

CUresult fill(const CUDA_MEMSET_NODE_PARAMS& fill, CUstream handle, Blocking blocking) {
  return guardedWork(RefusalKind::Copy, [&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    if (fill.width == 0 || fill.height == 0) return;
    const engine::CallerScope caller(findCallerForTool());
    if (!submit(*stream, fillOperation(fill)) || blocking == Blocking::No) return;
    const Residence target = checkRange(CU_MEMORYTYPE_DEVICE, {fill.dst}, {1}, Use::Write);
    if (blockingCallWaits(target, stream->context)) stream->synchronize();
  });
}

}  // namespace

Operation fillOperation(const CUDA_MEMSET_NODE_PARAMS& wanted) {
  const unsigned element = wanted.elementSize;
  require((element == 1 || element == 2 || element == 4) && wanted.dst % element == 0);
  device::Fill fill{{wanted.dst, wanted.pitch}, {0, wanted.height}, wanted.value, element};
  require(!__builtin_mul_overflow(wanted.width, element, &fill.extent.rowBytes));
  require(wanted.height <= 1 ||
          (wanted.pitch >= fill.extent.rowBytes && wanted.pitch % element == 0));
  checkRange(CU_MEMORYTYPE_DEVICE, fill.to, fill.extent, Use::Write);
  return {{.type = CU_GRAPH_NODE_TYPE_MEMSET,
           .memset = {wanted.dst, wanted.pitch, wanted.value, element, wanted.width, wanted.height,
                      nullptr}},
          [fill](const Stream& stream) {
            stream.enqueue(device::makeFill(stream.context.work(), fill));
          }};
}

extern "C" {

#define DEFINE_FILLS(bits, Element)                                                               \
  CUresult cuMemsetD##bits(CUdeviceptr to, Element value, size_t count) {                         \
    return fill({to, 0, value, sizeof value, count, 1}, nullptr, Blocking::Yes);                  \
  }                                                                                               \
  CUresult cuMemsetD##bits##Async(CUdeviceptr to, Element value, size_t count, CUstream stream) { \
    return fill({to, 0, value, sizeof value, count, 1}, stream, Blocking::No);                    \
  }                                                                                               \
  CUresult cuMemsetD2D##bits(CUdeviceptr to, size_t pitch, Element value, size_t width,           \
                             size_t height) {                                                     \
    return fill({to, pitch, value, sizeof value, width, height}, nullptr, Blocking::Yes);         \
  }                                                                                               \
  CUresult cuMemsetD2D##bits##Async(CUdeviceptr to, size_t pitch, Element value, size_t width,    \
                                    size_t height, CUstream stream) {                             \
    return fill({to, pitch, value, sizeof value, width, height}, stream, Blocking::No);           \
  }

DEFINE_FILLS(8, unsigned char)
DEFINE_FILLS(16, unsigned short)
DEFINE_FILLS(32, unsigned)

}  // extern "C"
}  // namespace lockstep::driver
