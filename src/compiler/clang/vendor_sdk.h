// Keeps an installed CUDA or ROCm SDK from changing what a program compiles to.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lockstep::compiler {

bool holdsVendorHeaders(const std::filesystem::path& folder);

/// The files and folders in `folder` that belong to an SDK. Other libraries' may lie among them.
std::vector<std::string> vendorEntriesOf(const std::filesystem::path& folder);

/// A file system overlay for clang, in which `paths` do not exist.
std::string overlayThatHides(const std::vector<std::string>& paths);

/// Whether a header or a folder of headers has a name that the vendors' SDKs use.
bool hasVendorName(std::string_view name);

}  // namespace lockstep::compiler
