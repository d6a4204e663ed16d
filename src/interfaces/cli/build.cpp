#include <array>

#include "interfaces/cli/commands.h"
#include "interfaces/cli/console.h"
#include "interfaces/cli/outputs.h"
#include "support/error.h"

namespace lockstep::cli {
namespace {

namespace fs = std::filesystem;

constexpr auto kEmitOfExtension = std::to_array<std::pair<std::string_view, Emit>>({
    {".o", Emit::Object},
    {".ll", Emit::LlvmIr},
    {".ptx", Emit::Assembly},
    {".s", Emit::Assembly},
    {".hsaco", Emit::Module},
});

Emit chooseEmit(const Arguments& arguments) {
  if (arguments.emit) return *arguments.emit;
  for (const auto& [extension, emit] : kEmitOfExtension) {
    if (fs::path(arguments.output).extension() == extension) return emit;
  }
  return isShader(arguments.inputs.front()) ? Emit::Module : Emit::Executable;
}

/// Without -o, the output is named after the first input, in the working folder.
fs::path defaultOutput(const Source& input, Emit emit, const Compiled& compiled) {
  const bool isPtx = compiled.target.starts_with("sm_");
  std::string stem = fs::path(input.name).stem();
  switch (emit) {
    case Emit::Executable:
      return stem;
    case Emit::Preprocessed:
      return stem + ".ii";
    case Emit::DeviceLink:
    case Emit::Object:
      return stem + ".o";
    case Emit::LlvmIr:
      return stem + ".ll";
    case Emit::Assembly:
      return stem + (isPtx ? ".ptx" : ".s");
    case Emit::Module:
      return stem + (isPtx ? ".ptx" : ".hsaco");
  }
  return stem;
}

}  // namespace

int build(const Arguments& arguments) {
  if (arguments.inputs.empty()) fail("there is nothing to build; see 'lockstep build --help'");
  if (!arguments.rest.empty()) fail("'lockstep build' takes nothing after --");
  const Emit emit = chooseEmit(arguments);
  const Compiled compiled = compile(arguments.inputs, emit, reportingOptions(arguments));
  const fs::path output = arguments.output.empty()
                              ? defaultOutput(arguments.inputs.front(), emit, compiled)
                              : fs::path(arguments.output);
  writeOutput(output, compiled.bytes, arguments.inputs, emit == Emit::Executable);
  return 0;
}

}  // namespace lockstep::cli
