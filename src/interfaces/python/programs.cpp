// Compiling, loading and launching.
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "interfaces/cli/parameter_types.h"
#include "interfaces/python/arguments.h"
#include "lockstep/compile.h"
#include "lockstep/inspect.h"
#include "support/cache.h"
#include "support/error.h"
#include "support/kernel_names.h"
#include "tools/report/inspect.h"
#include "tools/report/page.h"
#include "virtual_gpu/settings/settings.h"

namespace lockstep::python {
namespace {

using namespace nb::literals;

const Device& processDevice() {
  // Never destroyed, since modules may outlive the extension's static objects.
  static const Device& device = *new Device({.choice = DeviceChoice::Process});
  return device;
}

struct BoundKernel {
  Module module;
  std::string symbol;
  std::vector<Parameter> parameters;

  void launch(const nb::list& values, const LaunchShape& shape) const {
    if (values.size() != parameters.size()) {
      fail("kernel '{}' takes {} argument{}, not {}", demangle(symbol), parameters.size(),
           parameters.size() == 1 ? "" : "s", values.size());
    }
    Arguments arguments;
    for (size_t index = 0; index < parameters.size(); ++index) {
      try {
        arguments.add(parameters[index], values[index]);
      } catch (const Error& error) {
        fail("argument {} of kernel '{}': {}", index, demangle(symbol), error.what());
      }
    }
    const nb::gil_scoped_release unlocked;
    // Arrays on the device may come from any stream.
    processDevice().synchronize();
    module.launch(symbol, shape, arguments.upload(processDevice()));
    arguments.download();
  }
};

/// It is loaded on first use, so that code for a GPU that is not there can be compiled.
struct Code {
  Compiled compiled;
  std::string warnings;
  std::optional<Module> module;

  const Module& loaded() {
    if (!module) module = processDevice().load(compiled.bytes);
    return *module;
  }

  BoundKernel kernel(const std::string& name) {
    BoundKernel found{loaded(), loaded().symbolOf(name), {}};
    const std::vector<std::string> types = cli::parameterTypesOf(found.symbol, compiled);
    const std::vector<size_t> sizes = found.module.parameterSizes(found.symbol);
    for (size_t index = 0; index < sizes.size(); ++index)
      found.parameters.push_back({types.size() == sizes.size() ? types[index] : "?", sizes[index]});
    return found;
  }
};

Code compileCode(const std::filesystem::path& name, const std::optional<nb::bytes>& contents,
                 const std::string& language, const std::string& target, bool wave64,
                 std::optional<unsigned> optimization, bool fastMath,
                 const std::vector<std::string>& clangOptions, bool forCheck) {
  Source source{.name = name, .language = language};
  if (contents) source.contents.emplace(contents->c_str(), contents->size());
  const nb::gil_scoped_release unlocked;
  Code code;
  code.compiled = compile({source}, Emit::Module,
                          {.target = target,
                           .wave64 = wave64,
                           .optimization = optimization,
                           .debugInfo = true,
                           .forCheck = forCheck,
                           .fastMath = fastMath,
                           .clangOptions = clangOptions,
                           .onWarning = [&](std::string_view text) { code.warnings += text; },
                           .forDebugger = device::Settings::fromEnvironment().isDebugged()});
  return code;
}

}  // namespace

void bindPrograms(nb::module_& module) {
  using Extent = std::array<uint32_t, 3>;
  nb::class_<BoundKernel>(module, "Kernel")
      .def_prop_ro("name", [](const BoundKernel& kernel) { return demangle(kernel.symbol); })
      .def(
          "launch",
          [](const BoundKernel& kernel, const nb::list& values, Extent grid, Extent block,
             uint32_t shared) { kernel.launch(values, {grid, block, shared}); },
          "values"_a, "grid"_a, "block"_a, "shared"_a,
          nb::sig("def launch(self, values: list[object], grid: tuple[int, ...], "
                  "block: tuple[int, ...], shared: int) -> None"));
  nb::class_<Inspection>(module, "Inspection")
      .def("text", [](const Inspection& seen) { return lossyText(report::toText(seen)); })
      .def("json", [](const Inspection& seen) { return report::toJson(seen); })
      .def("html", [](const Inspection& seen) { return report::toHtml(seen); });
  nb::class_<Code>(module, "Code")
      .def_prop_ro("target", [](const Code& code) { return code.compiled.target; })
      .def_prop_ro("warnings", [](const Code& code) { return lossyText(code.warnings); })
      .def("image",
           [](const Code& code) {
             return nb::bytes(code.compiled.bytes.data(), code.compiled.bytes.size());
           })
      .def("names",
           [](Code& code) {
             std::vector<std::string> names = code.loaded().symbols();
             for (std::string& name : names) name = demangle(name);
             return names;
           })
      .def("kernel", &Code::kernel, "name"_a)
      .def("inspect", [](const Code& code) { return inspect(code.compiled.bytes, {}); });
  module.def("compile", compileCode, "name"_a, "contents"_a.none(), "language"_a, "target"_a,
             "wave64"_a, "optimization"_a.none(), "fast_math"_a, "clang_options"_a, "for_check"_a);
  module.def(
      "keep_as_file",
      [](const nb::bytes& text) -> std::optional<std::filesystem::path> {
        const std::filesystem::path file = Cache().storeFile({text.c_str(), text.size()});
        return file.empty() ? std::nullopt : std::optional(file);
      },
      "text"_a);
}

}  // namespace lockstep::python
