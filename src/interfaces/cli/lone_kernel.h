#pragma once

#include <optional>
#include <vector>

#include "interfaces/cli/arguments.h"
#include "interfaces/cli/array.h"
#include "lockstep/compile.h"
#include "lockstep/device.h"

namespace lockstep::cli {

/// One launch, as --kernel and its companions describe it.
class LoneKernel {
 public:
  /// Reads and checks the arguments, so that a slip is reported before anything is compiled.
  explicit LoneKernel(KernelArguments arguments);

  /// Fails if an argument contradicts what is known of its parameter.
  void checkTypes(const Module& module, const Compiled& compiled) const;

  /// Launches, then saves the buffers that were asked for, or prints them all.
  void run(const Device& device, const Module& module);

 private:
  struct Value {
    Scalar scalar;
    std::optional<Array> array;
  };

  static Value parse(const std::string& text);
  void checkSaves() const;
  void deliverResults() const;

  KernelArguments arguments_;
  std::vector<Value> values_;
};

}  // namespace lockstep::cli
