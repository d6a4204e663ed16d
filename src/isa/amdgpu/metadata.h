// What a code object says about its kernels: the MessagePack note and the kernel descriptors.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "isa/amdgpu/code_object.h"

namespace lockstep::amdgpu {

/// Adds the kernels and print formats of one note. The object's image and code must be in place.
void readMetadata(std::string_view note, const std::map<std::string, uint64_t>& symbolAddresses,
                  CodeObject& object);

}  // namespace lockstep::amdgpu
