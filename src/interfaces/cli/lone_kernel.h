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

  /// Learns what was compiled, and fails if an argument contradicts it.
  void fitTo(const Module& module, const Compiled& compiled);

  /// Launches, then saves the buffers that were asked for, or prints them all.
  void run(const Device& device, const Module& module);

 private:
  struct Value {
    Scalar scalar;
    std::optional<Array> array;
  };

  static Value parse(const std::string& text);
  void checkSaves() const;
  void fitTo(const ShaderInterface& shader);
  void deliverResults() const;

  KernelArguments arguments_;
  std::vector<Value> values_;
  std::vector<std::byte> push_;
  std::optional<ShaderInterface> shader_;
};

}  // namespace lockstep::cli
