#include "interfaces/driver/interprocess/memory.h"

#include <map>

#include "interfaces/driver/context.h"
#include "interfaces/driver/memory/allocation.h"
#include "interfaces/driver/memory/host_pages.h"
#include "interfaces/driver/memory/objects.h"
#include "interfaces/driver/memory/pools.h"

namespace lockstep::driver {
namespace {

struct Exported {
  FileName file;
  uint64_t offset = 0;
  uint64_t bytes = 0;
  uint64_t pool = 0;  ///< The inode of its file.
};

struct Imported {
  Imported(const Exported& source, bool isOfPool)
      : source(source.file),
        isOfPool(isOfPool),
        closed(source.offset + source.bytes, PROT_NONE, kPlaceholder),
        storage(closed.bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, openShared(source.file).get()) {
    const uint64_t address = closed.address() + source.offset;
    device::Memory& memory = theDevice().memory();
    memory.guard(closed.address(), closed.bytes());
    require(memory.adopt({.address = address,
                          .size = source.bytes,
                          .name = "imported allocation",
                          .distance = closed.address() - storage.address(),
                          .gpu = static_cast<uint8_t>(currentOrdinal())}));
    opened = {memory, address};
    if (engine::DeviceObserver* tool = theDevice().observer())
      tool->written(address, source.bytes, 0);
  }

  const FileName source;
  const bool isOfPool;
  HostPages closed;  ///< The addresses that the program sees.
  HostPages storage;
  device::OwnedMemory opened;
  unsigned references = 1;
};

struct Imports {
  std::mutex mutex;
  std::map<CUdeviceptr, std::unique_ptr<Imported>> byAddress;
};

/// Each allocation is exported by itself, so a pool's own file is empty, and only identifies it.
class PoolFiles {
 public:
  int of(const std::shared_ptr<Pool>& pool, FileDescriptor imported = FileDescriptor()) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(files_, [](const auto& entry) { return entry.first.expired(); });
    FileDescriptor& file = files_[pool];
    if (file.get() < 0) file = imported.get() >= 0 ? std::move(imported) : makeSharedFile(0);
    return file.get();
  }

 private:
  std::mutex mutex_;
  std::map<std::weak_ptr<Pool>, FileDescriptor, std::owner_less<>> files_;
};

uint64_t identityOf(const std::shared_ptr<Pool>& pool) {
  return nameOf(objectsOf<PoolFiles>().of(pool)).inode;
}

Exported exportMemory(const engine::Allocation& allocation) {
  for (const auto& context : contexts().all()) context->work().synchronize();
  const auto [descriptor, offset] = theDevice().memory().share(allocation.address);
  // What the other process writes cannot be seen from here.
  if (engine::DeviceObserver* tool = theDevice().observer())
    tool->written(allocation.address, allocation.size, 0);
  return {nameOf(descriptor), offset, allocation.size};
}

CUdeviceptr importMemory(const Exported& source, bool isOfPool) {
  currentContext();
  require(source.bytes != 0);
  auto& imports = objectsOf<Imports>();
  const std::scoped_lock lock(imports.mutex);
  for (const auto& [address, known] : imports.byAddress) {
    if (known->source != source.file) continue;
    ++known->references;
    return address;
  }
  auto imported = std::make_unique<Imported>(source, isOfPool);
  const CUdeviceptr address = imported->opened.address();
  imports.byAddress[address] = std::move(imported);
  return address;
}

void requireShareable(const std::shared_ptr<Pool>& pool) {
  require(pool && propertiesOf(*pool).handleTypes == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR);
}

}  // namespace

bool canBeExported(const engine::Allocation& allocation) {
  return allocation.kind == engine::MemoryKind::Device && allocation.name.empty() &&
         !isFromPool(allocation.address);
}

bool isImportedFromPool(CUdeviceptr address) {
  auto& imports = objectsOf<Imports>();
  const std::scoped_lock lock(imports.mutex);
  const auto found = imports.byAddress.find(address);
  return found != imports.byAddress.end() && found->second->isOfPool;
}

void closeImported(CUdeviceptr address) {
  waitBeforeFreeing();
  auto& imports = objectsOf<Imports>();
  const std::scoped_lock lock(imports.mutex);
  const auto found = imports.byAddress.find(address);
  require(found != imports.byAddress.end());
  if (--found->second->references == 0) imports.byAddress.erase(found);
}

extern "C" {

CUresult cuIpcGetMemHandle(CUipcMemHandle* handle, CUdeviceptr address) {
  return guarded([&] {
    currentContext();
    const engine::Allocation allocation = allocationAt(address);
    require(handle != nullptr && canBeExported(allocation));
    *handle = packed<CUipcMemHandle>(exportMemory(allocation));
  });
}

CUresult cuIpcOpenMemHandle(CUdeviceptr* address, CUipcMemHandle handle, unsigned flags) {
  return guarded([&] {
    const auto source = unpacked<Exported>(handle);
    require(address != nullptr && flags <= CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS);
    require(source.file.process != ::getpid(), CUDA_ERROR_INVALID_CONTEXT);
    *address = importMemory(source, /*isOfPool=*/false);
  });
}

CUresult cuIpcCloseMemHandle(CUdeviceptr address) {
  return guarded([&] { closeImported(address); });
}

CUresult cuMemPoolExportToShareableHandle(void* shareable, CUmemoryPool pool,
                                          CUmemAllocationHandleType type,
                                          unsigned long long flags) {
  return guarded([&] {
    requireShareable(memoryObjects().pools.get(pool));
    require(type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR && flags == 0);
    deref(static_cast<int*>(shareable)) =
        ::dup(objectsOf<PoolFiles>().of(memoryObjects().pools.get(pool)));
  });
}

CUresult cuMemPoolImportFromShareableHandle(CUmemoryPool* pool, void* shareable,
                                            CUmemAllocationHandleType type,
                                            unsigned long long flags) {
  return guarded([&] {
    requireFileDescriptors(type);
    FileDescriptor file = copyOfDescriptor(shareable);
    require(flags == 0);
    const CUmemPoolProps properties{.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                    .handleTypes = type,
                                    .location = {CU_MEM_LOCATION_TYPE_DEVICE, currentOrdinal()}};
    const CUresult result = cuMemPoolCreate(pool, &properties);
    if (result == CUDA_SUCCESS)
      objectsOf<PoolFiles>().of(memoryObjects().pools.get(*pool), std::move(file));
    return result;
  });
}

CUresult cuMemPoolExportPointer(CUmemPoolPtrExportData* data, CUdeviceptr address) {
  return guarded([&] {
    const std::shared_ptr<Pool> pool = memoryObjects().poolOfAllocation.find(address);
    requireShareable(pool);
    Exported exported = exportMemory(allocationAt(address));
    exported.pool = identityOf(pool);
    deref(data) = packed<CUmemPoolPtrExportData>(exported);
  });
}

CUresult cuMemPoolImportPointer(CUdeviceptr* address, CUmemoryPool pool,
                                CUmemPoolPtrExportData* data) {
  return guarded([&] {
    requireShareable(memoryObjects().pools.get(pool));
    const auto source = unpacked<Exported>(deref(data));
    require(address != nullptr && source.pool == identityOf(memoryObjects().pools.get(pool)));
    *address = importMemory(source, /*isOfPool=*/true);
  });
}

}  // extern "C"
}  // namespace lockstep::driver
