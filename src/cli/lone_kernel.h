#pragma once

#include <optional>
#include <vector>

#include "cli/arguments.h"
#include "cli/array.h"
#include "lockstep/device.h"

namespace lockstep::cli {

/// One launch, as --kernel and its companions describe it.
class LoneKernel {
 public:
  /// Reads and checks the arguments, so that a slip is reported before anything is compiled.
  explicit LoneKernel(KernelArguments arguments);

  /// Launches, then saves the buffers that were asked for, or prints them all.
  void run(const Device& device, const Module& module);

 private:
  struct Value {
    std::vector<std::byte> scalar;
    std::optional<Array> array;
  };

  static Value parse(const std::string& text);
  void checkSaves() const;
  void deliverResults() const;

  KernelArguments arguments_;
  std::vector<Value> values_;
};

}  // namespace lockstep::cli
