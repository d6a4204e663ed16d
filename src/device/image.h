// Reads the forms in which programs hand over device code.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/module.h"
#include "target/target.h"

namespace lockstep::device {

/// The code in an image that the virtual GPU can run: files of PTX to link, or one RDNA3 code
/// object. Neither, if the image holds only machine code for NVIDIA's GPUs.
struct Code {
  std::vector<std::string> ptx;
  std::string codeObject;
  unsigned maxRegisters = 0;  ///< What -maxrregcount asked, or 0.

  bool empty() const { return ptx.empty() && codeObject.empty(); }
};

/// An image that is PTX text, an ELF file, a fat binary or its wrapper, an offload bundle, or what
/// joinPtx() made. Of several versions, the one that `target` would run is taken, or
/// without a target the oldest.
Code extractCode(std::string_view image, const Target* target);

/// The same for the APIs that give no length; the image then says where it ends.
Code extractCodeAt(const void* image, const Target* target);

/// One image of several files of PTX.
std::string joinPtx(std::span<const std::string> files);

/// Fails on malformed code. `name` stands for it in messages.
std::unique_ptr<ir::Module> readCode(const Code& code, std::string_view name);

}  // namespace lockstep::device
