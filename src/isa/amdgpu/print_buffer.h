// LLVM's buffered printf. The buffer starts with two words, the bytes used and the bytes available,
// and goes on with the records.
#pragma once

#include "ir/module.h"

namespace lockstep::amdgpu {

/// Makes zeroed memory ready for a launch.
void startPrintBuffer(std::span<std::byte> buffer);

/// A format and its arguments, as HIP lays them out.
std::string formatRecord(std::string_view record);

/// `formats` are the entries of the metadata's amdhsa.printf.
ir::PrintedText decodePrintBuffer(std::span<const std::string> formats,
                                  std::span<const std::byte> buffer);

}  // namespace lockstep::amdgpu
