// What the public handles refer to: a real GPU's driver, or a virtual GPU of their own.
#pragma once

#include <memory>

#include "interfaces/api/tool_records.h"
#include "interfaces/runtime/driver_library.h"
#include "lockstep/device.h"

namespace lockstep::api {

struct KernelSignature {
  std::vector<size_t> parameterSizes;
  uint32_t maxThreadsPerBlock = 0;
  uint32_t staticSharedBytes = 0;
};

/// Its backend outlives it.
class BackendModule {
 public:
  virtual ~BackendModule() = default;

  /// A kernel is known by its position here.
  virtual std::vector<std::string> kernelSymbols() = 0;
  virtual KernelSignature signatureOf(size_t kernel) = 0;

  /// False if a block of the kernel cannot have so much dynamic shared memory.
  virtual bool reserveSharedMemory(size_t kernel, uint32_t bytes) = 0;

  /// The shape and the arguments have been checked against the signature.
  virtual void launch(size_t kernel, const LaunchShape& shape,
                      std::span<const Argument> arguments) = 0;
};

/// Any thread may use it. Each call returns when its work is done. No size is zero.
class Backend {
 public:
  explicit Backend(Tool tool = Tool::None) : records(tool) {}
  virtual ~Backend() = default;

  static Device deviceOn(std::shared_ptr<Backend> backend) { return Device(std::move(backend)); }

  virtual bool isVirtual() const = 0;

  /// Waits for the work of others who use the same device.
  virtual void synchronize() {}

  virtual uint64_t allocateZeroed(size_t bytes) = 0;
  virtual void release(uint64_t address) noexcept = 0;
  virtual void write(uint64_t address, std::span<const std::byte> bytes) = 0;
  virtual void read(uint64_t address, std::span<std::byte> bytes) = 0;

  virtual std::unique_ptr<BackendModule> load(const std::string& image,
                                              const std::string& name) = 0;

  ToolRecords records;
};

std::unique_ptr<Backend> makeDriverBackend(runtime::DriverLibrary library);
std::unique_ptr<Backend> makeVirtualBackend(device::Settings settings,
                                            const DeviceOptions& options);

}  // namespace lockstep::api

struct lockstep::Buffer::State {
  ~State();

  std::shared_ptr<api::Backend> backend;
  uint64_t address = 0;
  size_t size = 0;
};

struct lockstep::Module::State {
  std::shared_ptr<api::Backend> backend;
  std::unique_ptr<api::BackendModule> loaded;
};
