// Timestamps, which are the host's nanoseconds.
#include <atomic>
#include <chrono>
#include <cstring>

#include "interfaces/vulkan/command_buffers.h"
#include "interfaces/vulkan/memory.h"

struct VkQueryPool_T {
  struct Query {
    std::shared_ptr<std::atomic<uint64_t>> time;
    std::optional<lockstep::vulkan::Mark> written;
  };

  std::span<Query> some(uint32_t first, uint32_t count) {
    if (uint64_t{first} + count > queries.size())
      throw std::out_of_range("a query pool has no such query");
    return std::span(queries).subspan(first, count);
  }

  std::vector<Query> queries;
};

namespace lockstep::vulkan {
namespace {

using Query = VkQueryPool_T::Query;

/// `place` gives the bytes at an offset.
void writeResult(const Query& query, bool isAvailable, VkQueryResultFlags flags,
                 const std::function<void*(size_t offset, size_t bytes)>& place) {
  const size_t bytes = (flags & VK_QUERY_RESULT_64_BIT) != 0 ? 8 : 4;
  const uint64_t time = isAvailable ? query.time->load() : 0, availability = isAvailable ? 1 : 0;
  if (isAvailable) std::memcpy(place(0, bytes), &time, bytes);
  if ((flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) != 0)
    std::memcpy(place(bytes, bytes), &availability, bytes);
}

}  // namespace

extern "C" {

VkResult vkCreateQueryPool(VkDevice, const VkQueryPoolCreateInfo* info,
                           const VkAllocationCallbacks*, VkQueryPool* pool) {
  return create(pool, [&] {
    if (info->queryType != VK_QUERY_TYPE_TIMESTAMP) refuse("queries other than timestamps");
    return VkQueryPool_T{std::vector<Query>(info->queryCount)};
  });
}

void vkDestroyQueryPool(VkDevice, VkQueryPool pool, const VkAllocationCallbacks*) { destroy(pool); }

void vkResetQueryPool(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count) {
  device->change([&] { std::ranges::fill(pool->some(first, count), Query()); });
}

void vkCmdResetQueryPool(VkCommandBuffer commands, VkQueryPool pool, uint32_t first,
                         uint32_t count) {
  commands->add([=](Ordering&) {
    std::ranges::fill(pool->some(first, count), Query());
    return true;
  });
}

void vkCmdWriteTimestamp2(VkCommandBuffer commands, VkPipelineStageFlags2, VkQueryPool pool,
                          uint32_t index) {
  commands->add([=](Ordering& ordering) {
    Query& query = pool->some(index, 1)[0];
    query.time = std::make_shared<std::atomic<uint64_t>>();
    query.written = ordering.runAside([&](CUstream stream) {
      check(libraries::hostWork().enqueue(
          stream, "vkCmdWriteTimestamp", [time = query.time](driver::DeviceBytes&) {
            *time = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch())
                        .count();
          }));
    });
    return true;
  });
}

void vkCmdWriteTimestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage, VkQueryPool pool,
                         uint32_t index) {
  vkCmdWriteTimestamp2(commands, stage, pool, index);
}

VkResult vkGetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                               size_t, void* data, VkDeviceSize stride, VkQueryResultFlags flags) {
  return attempt([&] {
    VkResult all = VK_SUCCESS;
    auto* next = static_cast<std::byte*>(data);
    for (const Query& query : pool->some(first, count)) {
      Query seen;
      const VkResult result =
          device->wait({[&] { return (seen = query).written; }}, true,
                       (flags & VK_QUERY_RESULT_WAIT_BIT) != 0 ? UINT64_MAX : 0);
      if (result < VK_SUCCESS) return result;
      if (result != VK_SUCCESS) all = VK_NOT_READY;
      writeResult(seen, result == VK_SUCCESS, flags,
                  [&](size_t offset, size_t) { return next + offset; });
      next += stride;
    }
    return all;
  });
}

void vkCmdCopyQueryPoolResults(VkCommandBuffer commands, VkQueryPool pool, uint32_t first,
                               uint32_t count, VkBuffer buffer, VkDeviceSize offset,
                               VkDeviceSize stride, VkQueryResultFlags flags) {
  commands->add(kTransfer, [=, start = buffer->address + offset](CUstream stream) {
    uint64_t address = start;
    for (const Query& query : pool->some(first, count)) {
      if (query.written) query.written->holdBack(stream);
      check(libraries::hostWork().enqueue(
          stream, "vkCmdCopyQueryPoolResults",
          [=, seen = Query{query.time}](driver::DeviceBytes& memory) {
            writeResult(seen, seen.time != nullptr, flags, [&](size_t at, size_t bytes) {
              return libraries::use<std::byte>(memory, address + at, bytes, driver::ByteUse::Write);
            });
          }));
      address += stride;
    }
  });
}
}

}  // namespace lockstep::vulkan
