// Edits to a host object that save compiling it again.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lockstep::compiler {

/// Where clang puts the placeholders for device code. The linker drops the last of these.
constexpr std::string_view kNvidiaModuleSection = ".nv_fatbin";
constexpr std::string_view kAmdModuleSection = ".hip_fatbin";
constexpr std::string_view kRelocatableSection = ".llvm.offloading";
/// Where device_link.c has its placeholder.
constexpr std::string_view kLinkedModuleSection = ".lockstep.image";

/// Device code that is compiled when its program is linked.
struct RelocatableCode {
  std::string target;
  unsigned waveSize;
  std::string bitcode;
};

std::string embedRelocatableCode(std::string object, const RelocatableCode& code);
std::optional<RelocatableCode> findRelocatableCode(std::string_view object);

/// The ELF object with other contents in the section `name`; unchanged if it has no such section.
std::string replaceSection(std::string object, std::string_view name, std::string_view contents);

/// The contents of a section, if `object` is an ELF file that has it.
std::optional<std::string_view> findSection(std::string_view object, std::string_view name);

/// Moves the last of the object's constructors to the front.
std::string runLastConstructorFirst(std::string object);

}  // namespace lockstep::compiler
