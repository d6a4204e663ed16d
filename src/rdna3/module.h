// Reads RDNA3 code objects. The code is in the plugin "rdna3", so including this needs no linking.
#pragma once

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <string_view>

#include "ir/module.h"
#include "support/installation.h"

namespace lockstep::rdna3 {

using EntryPoint = void(std::span<const std::byte>, std::string_view, std::unique_ptr<ir::Module>&);

/// Reads a linked code object, and keeps a copy. `name` stands for it in messages.
inline std::unique_ptr<ir::Module> readModule(std::span<const std::byte> image,
                                              std::string_view name) {
  std::unique_ptr<ir::Module> module;
  loadPlugin<EntryPoint>("rdna3", "lockstepRdna3Read")(image, name, module);
  return module;
}

/// The size of the 64-bit ELF file at `image`, for the APIs that pass an image without its length.
inline size_t elfImageSize(const void* image) {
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

}  // namespace lockstep::rdna3
