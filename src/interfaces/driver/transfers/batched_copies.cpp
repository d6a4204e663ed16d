// Batches of copies. All are checked before any is enqueued.
#include "interfaces/driver/graphs/capture.h"
#include "interfaces/driver/memory/arrays.h"
#include "interfaces/driver/memory/objects.h"
#include "interfaces/driver/refusals.h"
#include "interfaces/driver/transfers/batches.h"
#include "interfaces/driver/transfers/transfers.h"

namespace lockstep::driver {
namespace {

struct Member {
  CheckedCopy checked;
  CUmemcpySrcAccessOrder order;
};

std::shared_ptr<Stream> streamForBatch(CUstream handle) {
  std::shared_ptr<Stream> stream = streamOf(handle);
  require(!stream->isLegacy());
  return stream;
}

void run(std::span<const Member> batch, Stream& stream) {
  for (const auto& [checked, order] : batch) {
    require(order >= CU_MEMCPY_SRC_ACCESS_ORDER_STREAM && order <= CU_MEMCPY_SRC_ACCESS_ORDER_ANY);
    // A graph could only read the source later.
    if (order == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL) requireNotCapturing(stream);
  }
  for (const auto& [checked, order] : batch) {
    if (checked.copy.extent.empty()) continue;
    if (order == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL) {
      stream.enqueue(device::makeStagedCopy(stream.context.work(), checked.copy));
    } else {
      submit(stream, operationOf(checked.copy));
    }
  }
}

/// 0 if it is no array.
uint64_t texelBytesOf(const CUmemcpy3DOperand& operand) {
  if (operand.type == CU_MEMCPY_OPERAND_TYPE_ARRAY)
    return memoryObjects().arrays.get(operand.op.array.array)->format.bytes;
  require(operand.type == CU_MEMCPY_OPERAND_TYPE_POINTER);
  return 0;
}

uint64_t bytesOf(uint64_t elements, uint64_t elementBytes) {
  uint64_t bytes = 0;
  require(!__builtin_mul_overflow(elements, elementBytes, &bytes));
  return bytes;
}

Box boxOf(const CUmemcpy3DOperand& operand, const CUextent3D& extent, uint64_t elementBytes) {
  if (operand.type == CU_MEMCPY_OPERAND_TYPE_ARRAY) {
    const auto& [array, offset] = operand.op.array;
    return {.type = CU_MEMORYTYPE_ARRAY,
            .array = array,
            .x = bytesOf(offset.x, elementBytes),
            .y = offset.y,
            .z = offset.z};
  }
  const auto orPacked = [](size_t given, size_t packed) {
    require(given == 0 || given >= packed);
    return std::max(given, packed);
  };
  const auto& rows = operand.op.ptr;
  return {.type = CU_MEMORYTYPE_UNIFIED,
          .device = rows.ptr,
          .pitch = bytesOf(orPacked(rows.rowLength, extent.width), elementBytes),
          .height = orPacked(rows.layerHeight, extent.height)};
}

CheckedCopy check(const CUDA_MEMCPY3D_BATCH_OP& copy) {
  const uint64_t to = texelBytesOf(copy.dst);
  const uint64_t from = texelBytesOf(copy.src);
  require(to == from || to == 0 || from == 0);
  const uint64_t elementBytes = std::max({to, from, uint64_t{1}});
  const device::Extent extent{bytesOf(copy.extent.width, elementBytes), copy.extent.height,
                              copy.extent.depth};
  require(!extent.empty());
  return checkCopy(boxOf(copy.dst, copy.extent, elementBytes),
                   boxOf(copy.src, copy.extent, elementBytes), extent);
}

}  // namespace

extern "C" {

CUresult cuMemcpyBatchAsync(CUdeviceptr* to, CUdeviceptr* from, size_t* bytes, size_t count,
                            CUmemcpyAttributes* attributes, size_t* firstUses,
                            size_t attributeCount, CUstream handle) {
  return guardedWork(RefusalKind::Copy, [&] {
    const std::shared_ptr<Stream> stream = streamForBatch(handle);
    require(to != nullptr && from != nullptr && bytes != nullptr);
    const auto spread = spreadOver(count, attributes, firstUses, attributeCount);
    std::vector<Member> batch;
    batch.reserve(count);
    for (size_t index = 0; index < count; ++index) {
      const device::Copy copy{{to[index]}, {from[index]}, {bytes[index]}};
      batch.emplace_back(checkCopy(copy, CU_MEMORYTYPE_UNIFIED, CU_MEMORYTYPE_UNIFIED),
                         spread[index].srcAccessOrder);
    }
    run(batch, *stream);
  });
}

CUresult cuMemcpy3DBatchAsync(size_t count, CUDA_MEMCPY3D_BATCH_OP* copies,
                              unsigned long long flags, CUstream handle) {
  return guardedWork(RefusalKind::Copy, [&] {
    const std::shared_ptr<Stream> stream = streamForBatch(handle);
    require(count != 0 && flags == 0);
    std::vector<Member> batch;
    for (const CUDA_MEMCPY3D_BATCH_OP& copy : listOf(copies, count))
      batch.emplace_back(check(copy), copy.srcAccessOrder);
    run(batch, *stream);
  });
}

}  // extern "C"
}  // namespace lockstep::driver
