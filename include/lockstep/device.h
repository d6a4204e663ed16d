// Runs kernels, on an NVIDIA GPU or the virtual one. Thread-safe; failures are thrown as
// lockstep::Error. Copies of an object refer to one thing, which lives as long as any of them.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "lockstep/check.h"
#include "lockstep/error.h"
#include "lockstep/profile.h"

namespace lockstep {

namespace api {
class Backend;
}

/// A kernel was started and did not finish: a stray address, a trap, a failed assertion or a
/// timeout. Its device can then do no more work.
class __attribute__((visibility("default"))) KernelFault : public Error {
 public:
  using Error::Error;
};

/// Device memory.
class Buffer {
 public:
  uint64_t address() const;  ///< 0 if it is empty.
  size_t size() const;       ///< In bytes.

  /// Copy to and from the start of the buffer.
  void write(std::span<const std::byte> bytes) const;
  void read(std::span<std::byte> bytes) const;

  /// As many whole elements as it holds.
  template <class Element>
    requires std::is_trivially_copyable_v<Element>
  std::vector<Element> download() const {
    std::vector<Element> elements(size() / sizeof(Element));
    read(std::as_writable_bytes(std::span(elements)));
    return elements;
  }

 private:
  friend class Device;
  struct State;
  explicit Buffer(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

/// One kernel argument: the address of a buffer, which it keeps alive, or a copy of a value.
class Argument {
 public:
  Argument(const Buffer& buffer) : Argument(buffer.address()) { buffer_ = buffer; }

  template <class Value>
    requires std::is_trivially_copyable_v<Value>
  Argument(const Value& value)
      : bytes_(reinterpret_cast<const std::byte*>(&value),
               reinterpret_cast<const std::byte*>(&value + 1)) {}

  explicit Argument(std::vector<std::byte> bytes) : bytes_(std::move(bytes)) {}

  std::span<const std::byte> bytes() const { return bytes_; }

 private:
  std::vector<std::byte> bytes_;
  std::optional<Buffer> buffer_;
};

struct LaunchShape {
  std::array<uint32_t, 3> grid{1, 1, 1};   ///< In blocks. Give all three extents.
  std::array<uint32_t, 3> block{1, 1, 1};  ///< In threads.
  uint32_t sharedBytes = 0;                ///< Dynamic shared memory for each block.
};

/// Loaded device code.
class Module {
 public:
  /// Runs a kernel and waits for it. `kernelName` is its symbol, or its C++ name with as much of
  /// the namespaces, template arguments and parameters as tells it apart; it may be empty if the
  /// module has just one. The arguments must match the kernel's parameters in number and size.
  void launch(std::string_view kernelName, const LaunchShape& shape,
              const std::vector<Argument>& arguments) const;

  /// The symbol of the kernel that `launch` would choose.
  std::string symbolOf(std::string_view kernelName) const;

  /// Of all its kernels.
  std::vector<std::string> symbols() const;
  std::vector<size_t> parameterSizes(std::string_view kernelName) const;

 private:
  friend class Device;
  struct State;
  explicit Module(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

enum class DeviceChoice {
  Auto,  ///< As LOCKSTEP_DEVICE says; without that, an NVIDIA GPU if there is one.
  Gpu,
  Virtual,
  /// The one that the process's own CUDA calls use, so that their memory can be passed to kernels.
  Process,
};

/// How the virtual GPU runs kernels. The results are the same.
enum class Engine {
  Auto,  ///< Interprets a kernel until compiling it pays.
  Interpreter,
  Jit,      ///< Compiles before the first launch, and interprets what the JIT declines.
  JitOnly,  ///< The same, but such a launch fails.
};

enum class Tool { None, Check, Profile };

/// Setting any but `choice` and `onWarning` selects the virtual GPU.
struct DeviceOptions {
  DeviceChoice choice = DeviceChoice::Auto;
  /// Watches every launch, which then runs in the interpreter.
  Tool tool = Tool::None;
  /// If empty, as LOCKSTEP_ENGINE says.
  std::optional<Engine> engine = {};
  /// A launch that takes longer is stopped, and its KernelFault says where the threads stood.
  std::optional<std::chrono::milliseconds> timeout = {};

  /// These are called one at a time, on any thread, and must not use the device. Without the first,
  /// what kernels print goes to standard output.
  std::function<void(std::string_view)> onOutput = {};
  std::function<void(std::string_view)> onWarning = {};
};

/// Each virtual one is a GPU of its own: it shares neither memory nor faults with another.
class Device {
 public:
  /// Given the `image` that is to be run, Auto passes over a GPU that cannot load it.
  explicit Device(const DeviceOptions& options = {}, const std::string& image = {});

  bool isVirtual() const;

  /// Waits for what others have given the device: see DeviceChoice::Process.
  void synchronize() const;

  /// Zeroed memory.
  Buffer allocate(size_t bytes) const;

  /// A buffer with a copy of the elements.
  template <std::ranges::contiguous_range Elements>
    requires std::is_trivially_copyable_v<std::ranges::range_value_t<Elements>>
  Buffer upload(const Elements& elements) const {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(elements));
    Buffer buffer = allocate(bytes.size());
    buffer.write(bytes);
    return buffer;
  }

  /// Loads PTX or a code object, as compile() gives them for Emit::Module, or a fat binary or
  /// offload bundle that holds one. Messages about the code call it `name`.
  Module load(const std::string& image, const std::string& name = "<device code>") const;

  /// What the device's tool has seen so far, also after a KernelFault. Each needs its own Tool.
  CheckReport check() const;
  Profile profile() const;

 private:
  friend class api::Backend;
  explicit Device(std::shared_ptr<api::Backend> backend) : backend_(std::move(backend)) {}

  std::shared_ptr<api::Backend> backend_;
};

}  // namespace lockstep
