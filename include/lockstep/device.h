// Runs kernels, on an NVIDIA GPU or the virtual one. Thread-safe; failures are thrown as
// lockstep::Error. Copies of these objects refer to the same thing, which lives as long as any
// does.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "lockstep/error.h"

namespace lockstep {

/// A kernel was started and did not finish: a stray address, a trap or a failed assertion.
class __attribute__((visibility("default"))) KernelFault : public Error {
 public:
  using Error::Error;
};

/// Device memory.
class Buffer {
 public:
  uint64_t address() const;
  size_t size() const;

  /// Copy to and from the start of the buffer.
  void write(std::span<const std::byte> bytes) const;
  void read(std::span<std::byte> bytes) const;

 private:
  friend class Device;
  struct State;
  std::shared_ptr<const State> state_;
};

/// The bytes of one kernel argument: a buffer's address, or a copy of a value.
class Argument {
 public:
  Argument(const Buffer& buffer) : Argument(buffer.address()) {}

  template <class Value>
    requires std::is_trivially_copyable_v<Value>
  Argument(const Value& value)
      : bytes_(reinterpret_cast<const std::byte*>(&value),
               reinterpret_cast<const std::byte*>(&value + 1)) {}

  explicit Argument(std::vector<std::byte> bytes) : bytes_(std::move(bytes)) {}

  std::span<const std::byte> bytes() const { return bytes_; }

 private:
  std::vector<std::byte> bytes_;
};

struct LaunchShape {
  std::array<uint32_t, 3> grid{1, 1, 1};
  std::array<uint32_t, 3> block{1, 1, 1};
  uint32_t sharedBytes = 0;  ///< Dynamic shared memory for each block.
};

/// Loaded device code.
class Module {
 public:
  /// Runs a kernel and waits for it. `kernelName` is its symbol, or its C++ name with as much of
  /// the namespaces, template arguments and parameters as tells it apart; it may be empty if the
  /// module has just one. The arguments must match the kernel's parameters in number and size.
  void launch(std::string_view kernelName, const LaunchShape& shape,
              const std::vector<Argument>& arguments) const;

 private:
  friend class Device;
  struct State;
  std::shared_ptr<const State> state_;
};

enum class DeviceChoice {
  Auto,  ///< As LOCKSTEP_DEVICE says; without that, an NVIDIA GPU if there is one.
  Gpu,
  Virtual,
};

class Device {
 public:
  /// Given the `image` that is to be run, Auto passes over a GPU that cannot load it. The virtual
  /// GPU takes its settings, such as LOCKSTEP_ENGINE, from the environment.
  explicit Device(DeviceChoice choice = DeviceChoice::Auto, const std::string& image = {});

  bool isVirtual() const;

  /// Zeroed memory.
  Buffer allocate(size_t bytes) const;

  /// Loads PTX or a code object, as compile() gives them for Emit::Module.
  Module load(const std::string& image) const;
  Module loadFile(const std::filesystem::path& path) const;

  struct Context;

 private:
  std::shared_ptr<const Context> context_;
};

}  // namespace lockstep
