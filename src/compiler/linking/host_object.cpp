#include "compiler/linking/host_object.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "support/bits.h"
#include "support/elf_file.h"
#include "support/elf_image.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

/// Enough for an ELF image that is read in place.
constexpr uint64_t kAlignment = 16;

struct FoundSection {
  Elf64_Shdr header;
  uint64_t headerOffset = 0;
  std::string_view contents;
};

/// The sections of templates, which are in groups, do not count.
std::optional<FoundSection> find(std::string_view object, std::string_view name) {
  if (!isElf(object)) return std::nullopt;
  try {
    const ElfFile file(object);
    for (const ElfFile::Section& section : file.sections()) {
      if (section.name != name || (section.sh_flags & SHF_GROUP) != 0 ||
          file.header().e_ident[EI_CLASS] != ELFCLASS64)
        continue;
      return FoundSection{section, file.header().e_shoff + section.index * sizeof(Elf64_Shdr),
                          file.contentsOf(section)};
    }
    return std::nullopt;
  } catch (const Error&) {
    // The linker will say what is wrong with it, and name its file.
    return std::nullopt;
  }
}

}  // namespace

std::string replaceSection(std::string object, std::string_view name, std::string_view contents) {
  const std::optional<FoundSection> found = find(object, name);
  if (!found) return object;
  // An object's sections may lie anywhere in the file, so the new contents go at its end.
  Elf64_Shdr section = found->header;
  section.sh_addralign = std::max(section.sh_addralign, kAlignment);
  section.sh_offset = alignUp(object.size(), section.sh_addralign);
  section.sh_size = contents.size();
  std::memcpy(object.data() + found->headerOffset, &section, sizeof section);
  object.resize(section.sh_offset);
  return object.append(contents);
}

std::optional<std::string_view> findSection(std::string_view object, std::string_view name) {
  const std::optional<FoundSection> found = find(object, name);
  return found ? std::optional(found->contents) : std::nullopt;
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
