#pragma once

#include "target/target.h"

namespace lockstep::device {

enum class EngineChoice { Auto, Interpreter, Jit, JitOnly };

struct Settings {
  EngineChoice engine = EngineChoice::Auto;
  /// What the device presents itself as. If null, it follows the first module that is loaded.
  const Target* target = nullptr;
  unsigned waveSize = 32;
  unsigned threads = 1;
  bool verbose = false;
  /// It then reserves fewer addresses, so that a process can have hundreds.
  bool oneOfSeveral = false;

  /// Fails, naming the variable, on a value that means nothing.
  static Settings fromEnvironment();
};

}  // namespace lockstep::device
