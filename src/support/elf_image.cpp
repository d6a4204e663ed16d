#include "support/elf_image.h"

#include <algorithm>
#include <cstring>

namespace lockstep {

bool isElf(std::string_view bytes) { return bytes.starts_with(ELFMAG); }

unsigned elfMachineOf(std::string_view bytes) {
  return bytes.size() >= sizeof(Elf64_Ehdr) ? elfMachineAt(bytes.data()) : EM_NONE;
}

unsigned elfMachineAt(const void* image) {
  // strncmp stops at the end of a text that is shorter than an ELF header.
  if (std::strncmp(static_cast<const char*>(image), ELFMAG, SELFMAG) != 0) return EM_NONE;
  Elf64_Half machine = 0;
  std::memcpy(&machine, static_cast<const char*>(image) + offsetof(Elf64_Ehdr, e_machine),
              sizeof machine);
  return machine;
}

size_t elfImageSize(const void* image) {
  const auto read = [image](auto& into, size_t offset) {
    std::memcpy(&into, static_cast<const char*>(image) + offset, sizeof into);
  };
  Elf64_Ehdr header;
  read(header, 0);
  if (header.e_ident[EI_CLASS] != ELFCLASS64) return sizeof header;
  size_t size = std::max(sizeof header, header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr));
  for (size_t index = 0; index < header.e_shnum; ++index) {
    Elf64_Shdr section;
    read(section, header.e_shoff + index * sizeof section);
    if (section.sh_type != SHT_NOBITS) size = std::max(size, section.sh_offset + section.sh_size);
  }
  return std::max(size, header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr));
}

}  // namespace lockstep
