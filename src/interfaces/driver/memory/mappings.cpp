// The host's own virtual memory does the work: physical memory is an anonymous shared mapping, of
// which mremap makes further views. Kernels see each run of accessible mappings as one allocation.
#include "interfaces/driver/memory/mappings.h"

#include <sys/mman.h>

#include <bit>
#include <map>

#include "interfaces/driver/context.h"
#include "interfaces/driver/interprocess/memory.h"
#include "interfaces/driver/memory/allocation.h"
#include "interfaces/driver/memory/host_pages.h"
#include "interfaces/driver/memory/objects.h"
#include "support/bits.h"

namespace lockstep::driver {
namespace {

constexpr uint64_t kGranularity = 2 << 20;

}  // namespace

struct PhysicalMemory {
  /// `file` is for memory that processes can share.
  PhysicalMemory(uint64_t bytes, const CUmemAllocationProp& properties, FileDescriptor file)
      : gpu(gpuOf(properties.location.id)),
        pages(bytes, PROT_READ | PROT_WRITE,
              MAP_SHARED | MAP_NORESERVE | (file ? 0 : MAP_ANONYMOUS), file.get()),
        file(std::move(file)),
        properties(properties) {
    gpu.physicalBytes += bytes;
  }
  ~PhysicalMemory() { gpu.physicalBytes -= pages.bytes(); }

  Gpu& gpu;
  HostPages pages;
  FileDescriptor file;
  CUmemAllocationProp properties;
  unsigned references = 1;  ///< Of the program's, to the handle.
};

struct Reservation {
  struct Mapping {
    uint64_t bytes = 0;
    std::shared_ptr<PhysicalMemory> memory;
    std::array<CUmemAccess_flags, device::kMostGpus> access{};
  };
  using Mappings = std::map<CUdeviceptr, Mapping>;

  Reservation(uint64_t bytes, uint64_t alignment)
      : closed(bytes + alignment, PROT_NONE, kPlaceholder),
        storage(bytes, PROT_NONE, kPlaceholder),
        range{alignUp(closed.address(), alignment), bytes} {
    range.distance = range.begin - storage.address();
    theDevice().memory().guard(range.begin, bytes);
  }

  HostPages closed;  ///< The addresses that the program sees.
  HostPages storage;
  engine::Range range;
  Mappings mappings;
  std::vector<device::OwnedMemory> accessible;
};

namespace {

void checkProperties(const CUmemAllocationProp& properties) {
  require(properties.type == CU_MEM_ALLOCATION_TYPE_PINNED);
  if (properties.requestedHandleTypes != CU_MEM_HANDLE_TYPE_NONE)
    requireFileDescriptors(properties.requestedHandleTypes);
  require(properties.location.type != CU_MEM_LOCATION_TYPE_INVALID &&
          properties.location.type <= CU_MEM_LOCATION_TYPE_HOST_NUMA);
  if (properties.location.type != CU_MEM_LOCATION_TYPE_DEVICE) refuse("mappings of host memory");
  gpuOf(properties.location.id);
}

std::shared_ptr<Reservation> findReservation(CUdeviceptr address, uint64_t bytes) {
  for (const auto& reservation : memoryObjects().reservations.all()) {
    if (reservation->range.contains(address, bytes)) return reservation;
  }
  return nullptr;
}

std::shared_ptr<Reservation> reservationOf(CUdeviceptr address, uint64_t bytes) {
  std::shared_ptr<Reservation> reservation = findReservation(address, bytes);
  require(bytes != 0 && reservation != nullptr);
  return reservation;
}

/// The last mapping that starts below `address`, or null.
const Reservation::Mappings::value_type* lastBefore(const Reservation& reservation,
                                                    CUdeviceptr address) {
  const auto next = reservation.mappings.lower_bound(address);
  return next == reservation.mappings.begin() ? nullptr : &*std::prev(next);
}

Reservation::Mapping mappingAt(CUdeviceptr address) {
  const std::shared_ptr<Reservation> reservation = reservationOf(address, 1);
  const auto* found = lastBefore(*reservation, address + 1);
  require(found != nullptr && address - found->first < found->second.bytes);
  return found->second;
}

void openToKernels(Reservation& reservation) {
  device::Device& device = theDevice();
  std::vector<engine::Allocation> runs;
  for (const auto& [address, mapping] : reservation.mappings) {
    engine::GpuSet users = 0;
    for (const Gpu& gpu : gpus()) {
      if (mapping.access[gpu.ordinal] != CU_MEM_ACCESS_FLAGS_PROT_NONE)
        users |= engine::only(gpu.ordinal);
    }
    if (users == 0) continue;
    const bool writable =
        std::ranges::count(mapping.access, CU_MEM_ACCESS_FLAGS_PROT_READWRITE) != 0;
    if (runs.empty() || runs.back().address + runs.back().size != address ||
        runs.back().writable != writable || runs.back().openTo != users) {
      runs.push_back({.address = address,
                      .writable = writable,
                      .name = "mapping",
                      .distance = reservation.range.distance,
                      .gpu = static_cast<uint8_t>(mapping.memory->gpu.ordinal),
                      .openTo = users});
    }
    runs.back().size += mapping.bytes;
  }
  reservation.accessible.clear();
  for (const engine::Allocation& run : runs) {
    require(device.memory().adopt(run));
    reservation.accessible.emplace_back(device.memory(), run.address);
    // Its contents may have come through another mapping.
    if (engine::DeviceObserver* observer = device.observer())
      observer->written(run.address, run.size, 0);
  }
}

/// Lets `change` act on each of the mappings that make up the range exactly, once no kernel runs.
template <class Change>
void changeMappings(CUdeviceptr address, uint64_t bytes, Change change) {
  for (const auto& context : contexts().all()) context->work().synchronize();
  const std::scoped_lock lock(memoryObjects().mappingMutex);
  const std::shared_ptr<Reservation> reservation = reservationOf(address, bytes);
  Reservation::Mappings& mappings = reservation->mappings;
  std::vector<CUdeviceptr> starts;
  for (CUdeviceptr at = address; at != address + bytes; at += mappings.at(at).bytes) {
    require(mappings.contains(at));
    starts.push_back(at);
  }
  for (const CUdeviceptr start : starts) change(mappings, start);
  openToKernels(*reservation);
}

}  // namespace

std::optional<engine::Range> reservedRangeAt(CUdeviceptr address) {
  const std::shared_ptr<Reservation> reservation = findReservation(address, 1);
  return reservation ? std::optional(reservation->range) : std::nullopt;
}

extern "C" {

CUresult cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp* properties,
                                       CUmemAllocationGranularity_flags /*kind*/) {
  return guarded([&] {
    checkProperties(deref(properties));
    deref(bytes) = kGranularity;
  });
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t bytes, size_t alignment,
                             CUdeviceptr /*hint*/, unsigned long long flags) {
  return guarded([&] {
    require(address != nullptr && bytes != 0 && bytes % kPageBytes == 0 && flags == 0);
    require(alignment == 0 || std::has_single_bit(alignment));
    alignment = std::max(alignment, kGranularity);
    require(bytes <= ~alignment, CUDA_ERROR_OUT_OF_MEMORY);
    const auto reservation = std::make_shared<Reservation>(bytes, alignment);
    memoryObjects().reservations.addAs(reservation->range.begin, reservation);
    *address = reservation->range.begin;
  });
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes) {
  return guarded([&] {
    const std::scoped_lock lock(memoryObjects().mappingMutex);
    const std::shared_ptr<Reservation> reservation = memoryObjects().reservations.get(address);
    require(reservation->range.size == bytes && reservation->mappings.empty());
    memoryObjects().reservations.remove(address);
  });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* memory, size_t bytes,
                     const CUmemAllocationProp* properties, unsigned long long flags) {
  return guarded([&] {
    checkProperties(deref(properties));
    require(memory != nullptr && bytes != 0 && bytes % kGranularity == 0 && flags == 0);
    require(bytes <= availableBytes(gpuOf(properties->location.id)), CUDA_ERROR_OUT_OF_MEMORY);
    FileDescriptor file = properties->requestedHandleTypes != CU_MEM_HANDLE_TYPE_NONE
                              ? makeSharedFile(bytes)
                              : FileDescriptor();
    *memory = memoryObjects().physical.add(
        std::make_shared<PhysicalMemory>(bytes, *properties, std::move(file)));
  });
}

CUresult cuMemExportToShareableHandle(void* shareable, CUmemGenericAllocationHandle handle,
                                      CUmemAllocationHandleType type, unsigned long long flags) {
  return guarded([&] {
    const std::shared_ptr<PhysicalMemory> memory = memoryObjects().physical.get(handle);
    require(memory->file && type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR && flags == 0);
    deref(static_cast<int*>(shareable)) = ::dup(memory->file.get());
  });
}

CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle* handle, void* shareable,
                                        CUmemAllocationHandleType type) {
  return guarded([&] {
    requireFileDescriptors(type);
    FileDescriptor file = copyOfDescriptor(shareable);
    const off_t bytes = ::lseek(file.get(), 0, SEEK_END);
    require(bytes > 0 && bytes % kGranularity == 0);
    const CUmemAllocationProp properties{CU_MEM_ALLOCATION_TYPE_PINNED,
                                         type,
                                         {CU_MEM_LOCATION_TYPE_DEVICE, currentOrdinal()},
                                         nullptr,
                                         {}};
    deref(handle) = memoryObjects().physical.add(
        std::make_shared<PhysicalMemory>(bytes, properties, std::move(file)));
  });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle memory) {
  return guarded([&] {
    const std::scoped_lock lock(memoryObjects().mappingMutex);
    if (--memoryObjects().physical.get(memory)->references == 0)
      memoryObjects().physical.remove(memory);
  });
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* address) {
  return guarded([&] {
    const std::scoped_lock lock(memoryObjects().mappingMutex);
    require(handle != nullptr);
    const std::shared_ptr<PhysicalMemory> memory = mappingAt(device::addressOf(address)).memory;
    ++memory->references;
    *handle = memoryObjects().physical.add(memory);
  });
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties,
                                                CUmemGenericAllocationHandle memory) {
  return guarded([&] { deref(properties) = memoryObjects().physical.get(memory)->properties; });
}

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags) {
  return guarded([&] {
    const std::scoped_lock lock(memoryObjects().mappingMutex);
    const std::shared_ptr<PhysicalMemory> memory = memoryObjects().physical.get(handle);
    const std::shared_ptr<Reservation> reservation = reservationOf(address, bytes);
    require(offset == 0, CUDA_ERROR_NOT_SUPPORTED);
    require(flags == 0 && (address | bytes) % kGranularity == 0 && bytes <= memory->pages.bytes());
    const auto* last = lastBefore(*reservation, address + bytes);
    require(last == nullptr || last->first + last->second.bytes <= address);
    require(::mremap(device::hostPointer(memory->pages.address()), 0, bytes,
                     MREMAP_MAYMOVE | MREMAP_FIXED,
                     reservation->range.storageOf(address)) != MAP_FAILED,
            CUDA_ERROR_OUT_OF_MEMORY);
    reservation->mappings[address] = {bytes, memory};
  });
}

CUresult cuMemUnmap(CUdeviceptr address, size_t bytes) {
  return guarded([&] {
    changeMappings(address, bytes,
                   [](auto& mappings, CUdeviceptr start) { mappings.erase(start); });
    require(::mmap(reservationOf(address, bytes)->range.storageOf(address), bytes, PROT_NONE,
                   kPlaceholder | MAP_FIXED, -1, 0) != MAP_FAILED,
            CUDA_ERROR_OUT_OF_MEMORY);
  });
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc* access,
                        size_t count) {
  return guarded([&] {
    require(access != nullptr && count != 0);
    for (const CUmemAccessDesc& wanted : std::span(access, count)) {
      require(wanted.location.type == CU_MEM_LOCATION_TYPE_DEVICE);
      gpuOf(wanted.location.id);
      requireKnown(wanted.flags);
    }
    changeMappings(address, bytes, [&](auto& mappings, CUdeviceptr start) {
      Reservation::Mapping& mapping = mappings.at(start);
      for (const auto& [location, flags] : std::span(access, count)) {
        const Gpu& user = gpuOf(location.id);
        require(&user == &mapping.memory->gpu || canBePeers(user, mapping.memory->gpu),
                CUDA_ERROR_INVALID_DEVICE);
        mapping.access[location.id] = flags;
      }
    });
  });
}

CUresult cuMemGetAccess(unsigned long long* flags, const CUmemLocation* location,
                        CUdeviceptr address) {
  return guarded([&] {
    gpuOf(deref(location).id);
    const std::scoped_lock lock(memoryObjects().mappingMutex);
    deref(flags) = mappingAt(address).access[location->id];
  });
}

}  // extern "C"
}  // namespace lockstep::driver
