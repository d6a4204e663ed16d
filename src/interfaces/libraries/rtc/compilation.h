// Compiles one of NVRTC's programs.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "lockstep/compile.h"

namespace lockstep::libraries::rtc {

struct Request {
  std::string name;
  std::string source;
  std::map<std::string, std::string> headers;
  std::vector<std::string> expressions;
};

struct Choices {
  CompileOptions options;
  /// The architecture is a real one, for which NVRTC makes a cubin.
  bool isForHardware = false;
  bool defaultsToDevice = false;
  bool isHip = false;
};

/// Fails on an option that it does not know.
Choices parseOptions(std::span<const std::string> words);
Choices parseHipOptions(std::span<const std::string> words, std::string_view usualTarget);

struct Result {
  std::string code;
  std::vector<std::string> symbols;  ///< One for each expression.
};

Result compileProgram(const Request& request, Choices choices);

}  // namespace lockstep::libraries::rtc
