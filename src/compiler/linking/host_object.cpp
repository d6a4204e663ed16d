#include "compiler/linking/host_object.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "support/bits.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

/// Enough for an ELF image that is read in place.
constexpr uint64_t kAlignment = 16;

/// Zeros, where the file is too short.
template <class Record>
Record readAt(std::string_view bytes, uint64_t offset) {
  Record record{};
  if (offset <= bytes.size() && sizeof record <= bytes.size() - offset) {
    std::memcpy(&record, bytes.data() + offset, sizeof record);
  }
  return record;
}

std::string_view slice(std::string_view bytes, uint64_t offset, uint64_t size) {
  return bytes.substr(std::min<uint64_t>(offset, bytes.size()), size);
}

/// The offset of the header of the section `name`. Those of templates, which are in groups, do not
/// count.
std::optional<uint64_t> findHeader(std::string_view object, std::string_view name) {
  if (!object.starts_with(ELFMAG)) return std::nullopt;
  const auto file = readAt<Elf64_Ehdr>(object, 0);
  const auto offsetOf = [&](uint64_t index) { return file.e_shoff + index * sizeof(Elf64_Shdr); };
  const auto section = [&](uint64_t index) { return readAt<Elf64_Shdr>(object, offsetOf(index)); };
  // With very many sections, these two numbers move into section 0.
  const uint64_t count = file.e_shnum != 0 ? file.e_shnum : section(0).sh_size;
  const Elf64_Shdr names =
      section(file.e_shstrndx != SHN_XINDEX ? file.e_shstrndx : section(0).sh_link);
  const std::string wanted = std::string(name) + '\0';
  for (uint64_t index = 0; index < count && offsetOf(index) < object.size(); ++index) {
    if ((section(index).sh_flags & SHF_GROUP) != 0) continue;
    if (slice(object, names.sh_offset + section(index).sh_name, wanted.size()) == wanted) {
      return offsetOf(index);
    }
  }
  return std::nullopt;
}

}  // namespace

std::string replaceSection(std::string object, std::string_view name, std::string_view contents) {
  const std::optional<uint64_t> at = findHeader(object, name);
  if (!at) return object;
  // An object's sections may lie anywhere in the file, so the new contents go at its end.
  auto section = readAt<Elf64_Shdr>(object, *at);
  section.sh_addralign = std::max(section.sh_addralign, kAlignment);
  section.sh_offset = alignUp(object.size(), section.sh_addralign);
  section.sh_size = contents.size();
  std::memcpy(object.data() + *at, &section, sizeof section);
  object.resize(section.sh_offset);
  return object.append(contents);
}

std::optional<std::string_view> findSection(std::string_view object, std::string_view name) {
  const std::optional<uint64_t> at = findHeader(object, name);
  if (!at) return std::nullopt;
  const auto section = readAt<Elf64_Shdr>(object, *at);
  return slice(object, section.sh_offset, section.sh_size);
}

// The section is one line, as in "gfx1100 64", and then the bitcode.
std::string embedRelocatableCode(std::string object, const RelocatableCode& code) {
  return replaceSection(std::move(object), kRelocatableSection,
                        fmt::format("{} {}\n{}", code.target, code.waveSize, code.bitcode));
}

std::optional<RelocatableCode> findRelocatableCode(std::string_view object) {
  const std::string_view section = findSection(object, kRelocatableSection).value_or("");
  const size_t end = section.find('\n');
  const std::vector<std::string_view> words = split(section.substr(0, end), ' ');
  const std::optional<unsigned> waveSize = parseInteger<unsigned>(words.back());
  if (end == std::string_view::npos || words.size() != 2 || !waveSize) return std::nullopt;
  return RelocatableCode{std::string(words.front()), *waveSize,
                         std::string(section.substr(end + 1))};
}

std::string runLastConstructorFirst(std::string object) {
  constexpr std::string_view kSection = ".rela.init_array";
  const std::string_view bytes = findSection(object, kSection).value_or("");
  std::vector<Elf64_Rela> slots(bytes.size() / sizeof(Elf64_Rela));
  if (slots.size() < 2) return object;
  std::memcpy(slots.data(), bytes.data(), slots.size() * sizeof(Elf64_Rela));
  for (Elf64_Rela& slot : slots) {
    slot.r_offset = (slot.r_offset + sizeof(Elf64_Addr)) % (slots.size() * sizeof(Elf64_Addr));
  }
  std::ranges::sort(slots, {}, &Elf64_Rela::r_offset);
  const std::string_view rotated(reinterpret_cast<const char*>(slots.data()), bytes.size());
  return replaceSection(std::move(object), kSection, rotated);
}

}  // namespace lockstep::compiler
