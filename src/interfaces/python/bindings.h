// The parts of the extension lockstep._core.
#pragma once

#include <nanobind/nanobind.h>

#include "interfaces/driver/embedding.h"

namespace lockstep::python {

namespace nb = nanobind;

/// Loads our libcuda on first use, without starting the device.
driver::Embedding& embedding();

void bindPrograms(nb::module_& module);
void bindReports(nb::module_& module);
void bindFrameworks(nb::module_& module);
void bindQuickCalls(nb::module_& module);
void bindPhilox(nb::module_& module);

/// Makes reports name the lines of Python that allocate, free and launch.
void bindCallers(nb::module_& module);

/// For text that may hold a user's bytes.
inline nb::str lossyText(const std::string& text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

}  // namespace lockstep::python
