// What the stand-ins for NVIDIA's libraries need of the virtual GPU beyond the driver API: work
// that the host does in a kernel's place. Both sides come from one build.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <functional>
#include <vector>

namespace lockstep::driver {

enum class ByteUse : uint8_t {
  Read,  ///< The bytes must have been initialised.
  Move,  ///< They are read, but only to be passed on.
  Write,
};

/// Memory as the stream's device sees it.
class DeviceBytes {
 public:
  /// Where they lie. Throws, which fails the context, if a kernel would fault on them.
  virtual std::byte* locate(uint64_t address, uint64_t bytes, ByteUse use) = 0;

  /// If so, it must be told exactly which bytes are used, before they are.
  virtual bool hasTool() const = 0;
  virtual void tellTool(uint64_t address, uint64_t bytes, ByteUse use) = 0;

 protected:
  ~DeviceBytes() = default;
};

/// All commands run in the stream's order, or are captured.
class HostWork {
 public:
  /// `name` is a literal. An exception of `work` fails the context.
  virtual CUresult enqueue(CUstream stream, const char* name,
                           std::function<void(DeviceBytes&)> work) = 0;

  /// A non-blocking stream, whose races are told in Vulkan's words.
  virtual CUresult createVulkanStream(CUstream* stream) = 0;

  // A flag shows a tool that one stream waits for another.

  virtual uint64_t newFlag() = 0;
  virtual void dropFlag(uint64_t flag) = 0;
  /// Raises `flag`, and calls `action`.
  virtual CUresult signal(CUstream stream, uint64_t flag, std::function<void()> action) = 0;
  /// Waits until `holds`, which must be quick. It then comes after all that raised these flags.
  virtual CUresult await(CUstream stream, std::vector<uint64_t> flags,
                         std::function<bool()> holds) = 0;

 protected:
  ~HostWork() = default;
};

/// The function of our libcuda that returns it.
constexpr const char* kHostWorkSymbol = "cuLockstepHostWork";

}  // namespace lockstep::driver
