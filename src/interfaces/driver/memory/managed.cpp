// Advice on managed memory. Here that memory is in one place, so advice is only checked, and kept
// for the program to read back.
#include "interfaces/driver/memory/managed.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "interfaces/driver/memory/allocation.h"
#include "interfaces/driver/memory/objects.h"
#include "interfaces/driver/streams/streams.h"
#include "interfaces/driver/transfers/batches.h"
#include "support/bits.h"

namespace lockstep::driver {

/// On one allocation. MemoryObjects::hintsMutex guards it.
struct Advice {
  struct Place {
    CUmemLocationType type = CU_MEM_LOCATION_TYPE_INVALID;
    CUdevice device = CU_DEVICE_INVALID;

    bool operator==(const Place&) const = default;
  };

  struct Pages {
    bool readMostly = false;
    uint32_t accessedBy = 0;  ///< A bit for each device, and then kHostBit.
    Place preferred{};
    Place prefetched{};
  };

  uint64_t allocationId = 0;
  /// Each holds from its address up to the next one's.
  std::map<CUdeviceptr, Pages> runs{{0, {}}};
};

namespace {

using Pages = Advice::Pages;
using Place = Advice::Place;

constexpr unsigned kHostBit = device::kMostGpus;

engine::Allocation managedAllocationOf(CUdeviceptr address, uint64_t bytes) {
  engine::Allocation allocation = allocationAt(address);
  require(allocation.kind == engine::MemoryKind::Managed ||
          allocation.kind == engine::MemoryKind::ManagedModule);
  require(allocation.contains(address, bytes));
  return allocation;
}

/// Calls `visit` with the advice on each run of the pages that the range touches.
template <class Visit>
void forPagesOf(CUdeviceptr address, uint64_t bytes, Visit visit) {
  const engine::Allocation allocation = managedAllocationOf(address, bytes);
  if (bytes == 0) return;
  MemoryObjects& state = memoryObjects();
  const std::scoped_lock lock(state.hintsMutex);
  state.advice.addAs(allocation.address, std::make_shared<Advice>());
  Advice& advice = *state.advice.get(allocation.address);
  // What is there may concern an earlier allocation at this address.
  if (advice.allocationId != allocation.id) advice = {.allocationId = allocation.id};
  const auto splitAt = [&](CUdeviceptr page) {
    return advice.runs.try_emplace(page, std::prev(advice.runs.upper_bound(page))->second).first;
  };
  const auto end = splitAt(alignUp(address + bytes, kPageBytes));
  for (auto run = splitAt(address / kPageBytes * kPageBytes); run != end; ++run) visit(run->second);
}

template <class Value>
void set(CUdeviceptr address, uint64_t bytes, Value Pages::* member, Value value) {
  forPagesOf(address, bytes, [&](Pages& pages) { pages.*member = value; });
}

/// What all pages of the range agree on; otherwise the member's default.
template <class Value>
Value common(CUdeviceptr address, uint64_t bytes, Value Pages::* member) {
  std::optional<Value> agreed;
  forPagesOf(address, bytes, [&](const Pages& pages) {
    agreed = agreed.value_or(pages.*member) == pages.*member ? pages.*member : Pages{}.*member;
  });
  return agreed.value_or(Pages{}.*member);
}

Place placeAt(const CUmemLocation& location) {
  const CUmemLocationType type = placeOf(location);
  return {type, type == CU_MEM_LOCATION_TYPE_DEVICE ? location.id : CU_DEVICE_CPU};
}

uint32_t bitOf(const CUmemLocation& location) {
  const auto [type, device] = placeAt(location);
  require(type != CU_MEM_LOCATION_TYPE_HOST_NUMA);
  return 1U << (type == CU_MEM_LOCATION_TYPE_DEVICE ? device : kHostBit);
}

int idAt(Place place) { return place.type == CU_MEM_LOCATION_TYPE_HOST_NUMA ? 0 : place.device; }

std::vector<int> rangeAttribute(CUmem_range_attribute attribute, CUdeviceptr address,
                                uint64_t bytes) {
  const auto all = [&](auto member) { return common(address, bytes, member); };
  switch (attribute) {
    case CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY:
      return {all(&Pages::readMostly) ? 1 : 0};
    case CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY: {
      uint32_t users = ~0U;
      forPagesOf(address, bytes, [&](const Pages& pages) { users &= pages.accessedBy; });
      std::vector<int> devices;
      forEachBit(users, [&](unsigned bit) {
        devices.push_back(bit == kHostBit ? CU_DEVICE_CPU : static_cast<int>(bit));
      });
      return devices;
    }
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION:
      return {all(&Pages::preferred).device};
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE:
      return {static_cast<int>(all(&Pages::preferred).type)};
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID:
      return {idAt(all(&Pages::preferred))};
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION:
      return {all(&Pages::prefetched).device};
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE:
      return {static_cast<int>(all(&Pages::prefetched).type)};
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID:
      return {idAt(all(&Pages::prefetched))};
  }
  throw ApiError{CUDA_ERROR_INVALID_VALUE};
}

}  // namespace

void treatAsManaged(const engine::Range& variable) {
  const engine::Allocation allocation = allocationAt(variable.begin);
  if (isManaged(allocation, variable.begin)) return;
  const std::scoped_lock lock(memoryObjects().hintsMutex);
  memoryObjects().managedVariables.emplace(allocation.id, variable);
}

bool isManaged(const engine::Allocation& allocation, CUdeviceptr address) {
  if (allocation.kind != engine::MemoryKind::ManagedModule)
    return allocation.kind == engine::MemoryKind::Managed;
  const std::scoped_lock lock(memoryObjects().hintsMutex);
  const auto [first, end] = memoryObjects().managedVariables.equal_range(allocation.id);
  return std::any_of(first, end,
                     [&](const auto& entry) { return entry.second.contains(address, 1); });
}

extern "C" {

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUmemLocation location,
                            unsigned flags, CUstream stream) {
  return guarded([&] {
    streamOf(stream);
    require(flags == 0);
    set(address, bytes, &Pages::prefetched, placeAt(location));
  });
}

CUresult cuMemPrefetchBatchAsync(CUdeviceptr* addresses, size_t* bytes, size_t count,
                                 CUmemLocation* locations, size_t* firstUses, size_t locationCount,
                                 unsigned long long flags, CUstream stream) {
  return guarded([&] {
    require(!streamOf(stream)->isLegacy() && addresses != nullptr && bytes != nullptr &&
            flags == 0);
    const std::vector<CUmemLocation> spread =
        spreadOver(count, locations, firstUses, locationCount);
    for (size_t index = 0; index < count; ++index)
      set(addresses[index], bytes[index], &Pages::prefetched, placeAt(spread[index]));
  });
}

CUresult cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice,
                     CUmemLocation location) {
  return guarded([&] {
    switch (advice) {
      case CU_MEM_ADVISE_SET_READ_MOSTLY:
      case CU_MEM_ADVISE_UNSET_READ_MOSTLY:
        return set(address, bytes, &Pages::readMostly, advice == CU_MEM_ADVISE_SET_READ_MOSTLY);
      case CU_MEM_ADVISE_SET_PREFERRED_LOCATION:
        return set(address, bytes, &Pages::preferred, placeAt(location));
      case CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION:
        return set(address, bytes, &Pages::preferred, Place{});
      case CU_MEM_ADVISE_SET_ACCESSED_BY:
      case CU_MEM_ADVISE_UNSET_ACCESSED_BY:
        return forPagesOf(address, bytes, [&, user = bitOf(location)](Pages& pages) {
          pages.accessedBy =
              (pages.accessedBy & ~user) | (advice == CU_MEM_ADVISE_SET_ACCESSED_BY ? user : 0);
        });
    }
    throw ApiError{CUDA_ERROR_INVALID_VALUE};
  });
}

CUresult cuMemRangeGetAttribute(void* value, size_t valueBytes, CUmem_range_attribute attribute,
                                CUdeviceptr address, size_t bytes) {
  return guarded([&] {
    const bool isList = attribute == CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY;
    require(value != nullptr && bytes != 0);
    require(isList ? valueBytes != 0 && valueBytes % sizeof(int) == 0 : valueBytes == sizeof(int));
    std::vector<int> found = rangeAttribute(attribute, address, bytes);
    found.resize(valueBytes / sizeof(int), CU_DEVICE_INVALID);
    std::memcpy(value, found.data(), valueBytes);
  });
}

CUresult cuMemRangeGetAttributes(void** values, size_t* valueBytes,
                                 CUmem_range_attribute* attributes, size_t count,
                                 CUdeviceptr address, size_t bytes) {
  return guarded([&] {
    require(values != nullptr && valueBytes != nullptr && attributes != nullptr && count != 0);
    for (size_t index = 0; index < count; ++index) {
      const CUresult result = cuMemRangeGetAttribute(values[index], valueBytes[index],
                                                     attributes[index], address, bytes);
      require(result == CUDA_SUCCESS, result);
    }
  });
}

CUresult cuStreamAttachMemAsync(CUstream handle, CUdeviceptr address, size_t bytes,
                                unsigned flags) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    require(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST ||
            (flags == CU_MEM_ATTACH_SINGLE && !stream->isLegacy()));
    const engine::Allocation allocation = managedAllocationOf(address, bytes);
    require(bytes == 0 || bytes == allocation.size ||
            allocation.kind == engine::MemoryKind::ManagedModule);
  });
}

}  // extern "C"
}  // namespace lockstep::driver
