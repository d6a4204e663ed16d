// Reads and replaces the device code in a host object.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lockstep::compiler {

/// The ELF object with other contents in the section `name`; unchanged if it has no such section.
std::string replaceSection(std::string object, std::string_view name, std::string_view contents);

/// The contents of a section, if `object` is an ELF file that has it.
std::optional<std::string_view> findSection(std::string_view object, std::string_view name);

}  // namespace lockstep::compiler
