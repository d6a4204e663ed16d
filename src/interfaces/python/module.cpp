#include <dlfcn.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>

#include "interfaces/python/bindings.h"
#include "interfaces/runtime/driver_library.h"
#include "lockstep/device.h"
#include "support/files.h"
#include "support/installation.h"
#include "target/target.h"

namespace lockstep::python {
namespace {

using namespace nb::literals;

void translateErrors() {
  const nb::module_ package = nb::module_::import_("lockstep");
  static PyObject* const error = nb::object(package.attr("Error")).release().ptr();
  static PyObject* const fault = nb::object(package.attr("KernelFault")).release().ptr();
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const KernelFault& failure) {
      PyErr_SetObject(fault, lossyText(failure.what()).ptr());
    } catch (const Error& failure) {
      PyErr_SetObject(error, lossyText(failure.what()).ptr());
    }
  });
}

/// A handler's exception cannot pass through the waiting code, so it is raised once that returns.
bool isInterrupted() {
  const nb::gil_scoped_acquire locked;
  const nb::error_scope pendingException;
  if (PyErr_CheckSignals() == 0) return false;
  const auto raise = [](void* held) {
    std::unique_ptr<nb::python_error>(static_cast<nb::python_error*>(held))->restore();
    return -1;
  };
  Py_AddPendingCall(raise, new nb::python_error());
  return true;
}

bool usesVirtualGpu() {
  static const bool isVirtual =
      runtime::openDriver(device::deviceChoiceFromEnvironment()).isVirtual;
  return isVirtual;
}

}  // namespace

driver::Embedding& embedding() {
  static driver::Embedding* const found = [] {
    void* library = runtime::openDriver(device::DeviceChoice::Virtual).handle;
    return reinterpret_cast<driver::Embedding* (*)()>(::dlsym(library, driver::kEmbeddingSymbol))();
  }();
  return *found;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_core, module) {
  // Programs may be kept by what outlives the interpreter's last collection.
  nb::set_leak_warnings(false);
  module.attr("VERSION") = LOCKSTEP_VERSION;
  translateErrors();
  bindReports(module);
  bindPrograms(module);
  bindFrameworks(module);
  bindQuickCalls(module);
  bindPhilox(module);
  bindCallers(module);

  module.def("uses_virtual_gpu", usesVirtualGpu);
  module.def("virtual_gpu_environment", virtualGpuEnvironment);
  module.def("library_folder", privateLibraryFolder);
  module.def(
      "is_amd", [](const std::string& name) { return requireTarget(name).vendor() == Vendor::Amd; },
      "target"_a);
  module.def(
      "use_tool",
      [](const std::string& name, const std::filesystem::path& records) {
        embedding().useTool(name, records);
      },
      "name"_a, "records"_a, nb::call_guard<nb::gil_scoped_release>());
  module.def("has_started", [] { return embedding().hasStarted(); });
  module.def(
      "write_file",
      [](const std::filesystem::path& file, const std::string& text) { writeFile(file, text); },
      "file"_a, "text"_a);
  module.def("wait", [] { embedding().waitForDevice(); }, nb::call_guard<nb::gil_scoped_release>());
  module.def(
      "poll_interrupts",
      [](bool polls) { embedding().pollInterruptsWith(polls ? isInterrupted : nullptr); },
      "polls"_a);
  module.def("recover", [] {
    std::string failure;
    {
      const nb::gil_scoped_release unlocked;
      failure = embedding().recover();
    }
    return lossyText(failure);
  });
}

}  // namespace lockstep::python
