#pragma once

#include <optional>

#include "target/target.h"

namespace lockstep::device {

enum class EngineChoice { Auto, Interpreter, Jit, JitOnly };

struct Settings {
  EngineChoice engine = EngineChoice::Auto;
  /// What the device presents itself as. If null, it follows the code that is loaded.
  const Target* target = nullptr;
  /// The warpSize property. If empty, it follows the code too.
  std::optional<unsigned> waveSize;
  unsigned threads = 1;
  bool verbose = false;
  /// It then reserves fewer addresses, so that a process can have hundreds.
  bool oneOfSeveral = false;

  /// Fails, naming the variable, on a value that means nothing.
  static Settings fromEnvironment();
};

}  // namespace lockstep::device
