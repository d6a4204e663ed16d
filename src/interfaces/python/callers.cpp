// Finds the user's line among a thread's Python frames.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "interfaces/python/bindings.h"
#include "support/text.h"

namespace lockstep::python {
namespace {

using namespace nb::literals;

/// The interpreter's lock guards it.
std::vector<std::string> libraryFolders;

bool isUsersFile(std::string_view file) {
  return !file.starts_with("<frozen") && !contains(file, "/site-packages/") &&
         !contains(file, "/dist-packages/") &&
         std::ranges::none_of(libraryFolders, [&](const auto& in) { return file.starts_with(in); });
}

SourceLocation findCaller() {
  // A thread that Python does not know may be awaited by one that holds the lock.
  if (PyGILState_GetThisThreadState() == nullptr) return {};
  const nb::gil_scoped_acquire locked;
  const nb::error_scope pendingException;
  for (nb::object frame = nb::borrow(reinterpret_cast<PyObject*>(PyEval_GetFrame())); frame;) {
    auto* current = reinterpret_cast<PyFrameObject*>(frame.ptr());
    const nb::object code = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetCode(current)));
    const nb::object file = nb::steal(
        PyUnicode_EncodeFSDefault(reinterpret_cast<PyCodeObject*>(code.ptr())->co_filename));
    if (file && isUsersFile(PyBytes_AsString(file.ptr()))) {
      return {PyBytes_AsString(file.ptr()),
              static_cast<unsigned>(std::max(PyFrame_GetLineNumber(current), 0))};
    }
    frame = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetBack(current)));
  }
  return {};
}

}  // namespace

void bindCallers(nb::module_& module) {
  module.def(
      "find_callers",
      [](const std::vector<nb::bytes>& outside) {
        libraryFolders.clear();
        for (const nb::bytes& folder : outside) libraryFolders.emplace_back(folder.c_str());
        embedding().findCallersWith(findCaller);
      },
      "outside"_a);
  module.def("stop_finding_callers", [] { embedding().findCallersWith(nullptr); });
}

}  // namespace lockstep::python
