// Static libraries, as far as the device code in them is concerned.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::compiler {

/// The contents of an archive's members. Any other file counts as its own only member.
std::vector<std::string_view> membersOf(std::string_view file);

/// An archive of one member, without an index.
std::string archiveOf(std::string_view name, std::string_view contents);

/// The archives that the -l options name in the folders of the -L options.
std::vector<std::filesystem::path> archivesNamedBy(const std::vector<std::string>& linkOptions);

}  // namespace lockstep::compiler
