#pragma once

#include <cstdlib>
#include <string_view>

#include "support/messages.h"
#include "support/text.h"

namespace lockstep {

/// Whether a variable such as CUDA_VISIBLE_DEVICES hides the virtual GPU, which is device 0. A list
/// ends at its first entry that is no device, so only the first counts.
inline bool hidesFirstDevice(const char* variable) {
  const char* list = std::getenv(variable);
  if (list == nullptr) return false;
  const std::string_view first = trim(split(list, ',').front());
  if (first == "0" || first.starts_with("GPU-")) return false;
  // These two are how one asks for no GPU.
  if (!first.empty() && first != "-1")
    note("{}={} leaves no device, since the virtual GPU is device 0", variable, list);
  return true;
}

}  // namespace lockstep
