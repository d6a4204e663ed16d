// Checked reads from a binary image.
#pragma once

#include <cstdint>
#include <string_view>

#include "support/error.h"

namespace lockstep::isa {

inline std::string_view partOf(std::string_view image, uint64_t offset, uint64_t size) {
  if (offset > image.size() || size > image.size() - offset) {
    fail("the image of the device code is truncated or damaged");
  }
  return image.substr(offset, size);
}

template <class Value>
Value readAt(std::string_view image, uint64_t offset) {
  Value value;
  partOf(image, offset, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

}  // namespace lockstep::isa
