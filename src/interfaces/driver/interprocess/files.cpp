#include "interfaces/driver/interprocess/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>

namespace lockstep::driver {

FileDescriptor makeSharedFile(uint64_t bytes) {
  FileDescriptor file(::memfd_create("lockstep", MFD_CLOEXEC));
  require(file && ::ftruncate(file.get(), static_cast<off_t>(bytes)) == 0,
          CUDA_ERROR_OUT_OF_MEMORY);
  return file;
}

FileName nameOf(int descriptor) {
  struct stat status{};
  require(::fstat(descriptor, &status) == 0);
  return {::getpid(), descriptor, status.st_ino};
}

FileDescriptor openShared(const FileName& name) {
  const std::string path = fmt::format("/proc/{}/fd/{}", name.process, name.descriptor);
  // The number may stand for another file by now, which is then not even opened.
  struct stat status{};
  require(::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 0 &&
              status.st_ino == name.inode,
          CUDA_ERROR_INVALID_HANDLE);
  FileDescriptor file(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  require(file && nameOf(file.get()).inode == name.inode, CUDA_ERROR_INVALID_HANDLE);
  return file;
}

void requireFileDescriptors(CUmemAllocationHandleType types) {
  if (types != CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)
    refuse("shareable handles other than file descriptors");
}

FileDescriptor copyOfDescriptor(const void* shareable) {
  FileDescriptor file(::fcntl(static_cast<int>(device::addressOf(shareable)), F_DUPFD_CLOEXEC, 0));
  require(static_cast<bool>(file));
  return file;
}

}  // namespace lockstep::driver
