#include "interfaces/driver/transfers/transfers.h"

#include "interfaces/driver/callers.h"
#include "interfaces/driver/graphs/capture.h"
#include "interfaces/driver/memory/allocation.h"
#include "interfaces/driver/memory/arrays.h"
#include "interfaces/driver/memory/managed.h"
#include "interfaces/driver/memory/mappings.h"
#include "interfaces/driver/memory/objects.h"
#include "virtual_gpu/engine/caller.h"

namespace lockstep::driver {
namespace {

using engine::MemoryKind;

/// An asynchronous copy of more pageable memory than this waits instead of being staged.
constexpr uint64_t kLargestStagedCopy = 1 << 20;

bool fits(uint64_t start, uint64_t count, uint64_t size) {
  return start <= size && count <= size - start;
}

device::Strided placeInArray(const Box& box, const device::Extent& extent) {
  const std::shared_ptr<Array> array = memoryObjects().arrays.get(box.array);
  const uint64_t pitch = array->rowBytes();
  require(box.x % array->format.bytes == 0 && fits(box.x, extent.rowBytes, pitch) &&
          fits(box.y, extent.rows, array->rows()) && fits(box.z, extent.slices, array->slices()));
  return {array->address + (box.z * array->rows() + box.y) * pitch + box.x, pitch,
          pitch * array->rows()};
}

device::Strided placeOf(const Box& box, const device::Extent& extent) {
  require(box.type >= CU_MEMORYTYPE_HOST && box.type <= CU_MEMORYTYPE_UNIFIED);
  if (box.type == CU_MEMORYTYPE_ARRAY) return placeInArray(box, extent);
  const bool isOneRow = extent.rows == 1 && extent.slices == 1;
  require(isOneRow || (fits(box.x, extent.rowBytes, box.pitch) && box.pitch <= kMaxCopyPitch));
  require(extent.slices == 1 || fits(box.y, extent.rows, box.height));
  const uint64_t base = box.type == CU_MEMORYTYPE_HOST ? device::addressOf(box.host) : box.device;
  require(base != 0);
  return {base + (box.z * box.height + box.y) * box.pitch + box.x, box.pitch,
          box.pitch * box.height};
}

bool isOnHost(Residence memory) {
  return memory == Residence::Pinned || memory == Residence::Pageable;
}

bool canBeStaged(const CheckedCopy& checked) {
  return checked.from == Residence::Pageable && checked.to == Residence::Device &&
         device::spanOf(checked.copy.from, checked.copy.extent) <= kLargestStagedCopy;
}

bool waits(const CheckedCopy& checked, const Context& context, Blocking blocking) {
  const auto& [copy, to, from] = checked;
  if (blocking == Blocking::Yes)
    return blockingCallWaits(to, context) || blockingCallWaits(from, context);
  return to == Residence::Pageable || from == Residence::Pageable ||
         (isOnHost(to) && isOnHost(from));
}

/// A copy between devices in the default stream is in order with the work of both.
std::vector<std::shared_ptr<Context>> otherDevicesOf(const CheckedCopy& checked,
                                                     const Context& own) {
  std::vector<std::shared_ptr<Context>> others;
  if (gpus().size() == 1) return others;
  for (const uint64_t address : {checked.copy.to.address, checked.copy.from.address}) {
    const std::optional<engine::Allocation> allocation = theDevice().memory().allocationAt(address);
    if (!allocation || allocation->kind != MemoryKind::Device ||
        allocation->gpu == own.gpu().ordinal)
      continue;
    if (std::shared_ptr<Context> owner = ownerOf(*allocation)) others.push_back(std::move(owner));
  }
  return others;
}

}  // namespace

Residence checkRange(CUmemorytype type, const device::Strided& place, const device::Extent& extent,
                     Use use) {
  const std::optional<uint64_t> span = device::spanOf(place, extent);
  require(span && place.address != 0);
  const device::Memory& memory = theDevice().memory();
  const std::optional<engine::Allocation> allocation = memory.allocationAt(place.address);
  if (!allocation && type != CU_MEMORYTYPE_DEVICE && !memory.isReserved(place.address) &&
      !reservedRangeAt(place.address)) {
    const std::optional<engine::Allocation> atEnd = memory.allocationAt(place.address + *span - 1);
    require(!atEnd || atEnd->kind != MemoryKind::Registered);
    return Residence::Pageable;
  }
  if (!allocation || !allocation->contains(place.address, *span)) {
    if (engine::DeviceObserver* observer = theDevice().observer()) {
      observer->refusedAccess(place.address, *span, use == Use::Write);
    }
    throw ApiError{.code = CUDA_ERROR_INVALID_VALUE, .isTold = true};
  }
  // What a kernel's malloc gives is no memory of the API's.
  require(allocation->kind != MemoryKind::Internal);
  // Constant variables are read-only to kernels alone.
  require(use == Use::Read || allocation->writable || allocation->isOfModule());
  if (isHostMemory(allocation->kind)) return Residence::Pinned;
  return isManaged(*allocation, place.address) ? Residence::Managed : Residence::Device;
}

CheckedCopy checkCopy(const device::Copy& copy, CUmemorytype toType, CUmemorytype fromType) {
  if (copy.extent.empty()) return {copy};
  return {copy, checkRange(toType, copy.to, copy.extent, Use::Write),
          checkRange(fromType, copy.from, copy.extent, Use::Read)};
}

CheckedCopy checkCopy(const Box& to, const Box& from, const device::Extent& extent) {
  if (extent.empty()) return {};
  return checkCopy({placeOf(to, extent), placeOf(from, extent), extent}, to.type, from.type);
}

Operation operationOf(const device::Copy& copy) {
  const auto heightOf = [&](const device::Strided& place) {
    return place.rowPitch != 0 ? place.slicePitch / place.rowPitch : 0;
  };
  const CUDA_MEMCPY3D box{.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .srcDevice = copy.from.address,
                          .srcPitch = copy.from.rowPitch,
                          .srcHeight = heightOf(copy.from),
                          .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                          .dstDevice = copy.to.address,
                          .dstPitch = copy.to.rowPitch,
                          .dstHeight = heightOf(copy.to),
                          .WidthInBytes = copy.extent.rowBytes,
                          .Height = copy.extent.rows,
                          .Depth = copy.extent.slices};
  return {{.type = CU_GRAPH_NODE_TYPE_MEMCPY, .memcpy = {.copyParams = box}},
          [copy](const Stream& stream) {
            stream.enqueue(device::makeCopy(stream.context.work(), copy));
          }};
}

bool blockingCallWaits(Residence memory, const Context& context) {
  return memory != Residence::Device || (context.flags & CU_CTX_SYNC_MEMOPS) != 0;
}

void runCopy(const CheckedCopy& checked, Stream& stream, Blocking blocking) {
  if (checked.copy.extent.empty()) return;
  if (blocking == Blocking::Yes) requireNotCapturing(stream);
  const engine::CallerScope caller(findCallerForTool());
  if (blocking == Blocking::No && canBeStaged(checked) && !isCapturing(stream)) {
    stream.enqueue(device::makeStagedCopy(stream.context.work(), checked.copy));
    return;
  }
  const auto others = blocking == Blocking::Yes && stream.isLegacy()
                          ? otherDevicesOf(checked, stream.context)
                          : std::vector<std::shared_ptr<Context>>();
  for (const auto& other : others) stream.enqueue(nullptr, other->legacyStream()->enqueue(nullptr));
  if (!submit(stream, operationOf(checked.copy))) return;
  for (const auto& other : others) other->legacyStream()->enqueue(nullptr, stream.enqueue(nullptr));
  if (waits(checked, stream.context, blocking)) stream.synchronize();
}

}  // namespace lockstep::driver
