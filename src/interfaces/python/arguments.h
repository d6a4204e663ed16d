// Turns Python's values into a kernel's arguments.
#pragma once

#include <nanobind/ndarray.h>

#include <optional>

#include "interfaces/python/bindings.h"
#include "lockstep/device.h"

namespace lockstep::python {

struct Parameter {
  std::string type;  ///< As Compiled::parameterTypes has it.
  size_t size = 0;
};

class Arguments {
 public:
  /// Needs Python's lock, as does the destructor. Fails if the kernel would misread the value.
  void add(const Parameter& parameter, nb::handle value);

  /// Copies the host's arrays to the device.
  const std::vector<Argument>& upload(const Device& device);
  /// Fails if the kernel has changed an array that is read-only.
  void download() const;

 private:
  struct HostArray {
    size_t index = 0;
    std::span<std::byte> bytes;
    bool writable = false;
  };

  /// Arrays that overlap on the host do so on the device.
  struct Mirror {
    std::span<std::byte> bytes;
    std::vector<HostArray> arrays;
    std::optional<Buffer> buffer = {};
  };

  void addArray(const Parameter& parameter, nb::handle value);

  std::vector<Argument> arguments_;
  std::vector<nb::ndarray<nb::ro>> kept_;
  std::vector<HostArray> hostArrays_;
  std::vector<Mirror> mirrors_;
};

}  // namespace lockstep::python
