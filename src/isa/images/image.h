// Reads the forms in which programs hand over device code.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "isa/common/instruction_set.h"
#include "target/target.h"

namespace lockstep::isa {

/// An image that is PTX text, an ELF file, a fat binary or its wrapper, an offload bundle, or what
/// joinPtx() made. Of several versions, the one that `target` would run is taken, or
/// without a target the oldest. The result is empty if there is only SASS.
Code extractCode(std::string_view image, const Target* target);

/// The same for the APIs that give no length; the image then says where it ends.
Code extractCodeAt(const void* image, const Target* target);

/// One image of several files of PTX.
std::string joinPtx(std::span<const std::string> files);

}  // namespace lockstep::isa
