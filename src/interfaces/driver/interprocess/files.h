// What processes share lies in files in memory, which they open through each other's /proc folders.
#pragma once

#include "interfaces/driver/driver.h"

#include <cstring>
#include "support/file_descriptor.h"

namespace lockstep::driver {

/// Names a file for as long as its process keeps it open.
struct FileName {
  int32_t process = 0;
  int32_t descriptor = 0;
  uint64_t inode = 0;

  auto operator<=>(const FileName&) const = default;
};

FileDescriptor makeSharedFile(uint64_t bytes);
FileName nameOf(int descriptor);

/// Fails if it is gone.
FileDescriptor openShared(const FileName& name);

/// Refuses the other kinds of handle.
void requireFileDescriptors(CUmemAllocationHandleType types);

/// The API passes a descriptor as a pointer.
FileDescriptor copyOfDescriptor(const void* shareable);

/// `Handle` is one of the API's arrays of bytes.
template <class Handle, class Contents>
Handle packed(const Contents& contents) {
  static_assert(sizeof contents <= sizeof(Handle));
  Handle handle{};
  std::memcpy(&handle, &contents, sizeof contents);
  return handle;
}

template <class Contents, class Handle>
Contents unpacked(const Handle& handle) {
  Contents contents;
  std::memcpy(static_cast<void*>(&contents), &handle, sizeof contents);
  return contents;
}

}  // namespace lockstep::driver
