#include "support/elf_file.h"

#include <gelf.h>

#include "support/error.h"

namespace lockstep {
namespace {

void requireSound(bool holds) {
  if (!holds) fail("it is truncated or damaged");
}

template <class T>
T* take(T* result) {
  requireSound(result != nullptr);
  return result;
}

Elf* open(std::string_view bytes) {
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  return take(elf_memory(const_cast<char*>(bytes.data()), bytes.size()));
}

Elf_Data* dataOf(Elf* elf, const ElfFile::Section& section) {
  return take(elf_getdata(take(elf_getscn(elf, section.index)), nullptr));
}

}  // namespace

ElfFile::ElfFile(std::string_view bytes) : bytes_(bytes), elf_(open(bytes), elf_end) {
  take(gelf_getehdr(handle(), &header_));
  size_t count = 0;
  size_t names = 0;
  // libelf takes a table of sections that is cut short for an empty one.
  requireSound(elf_getshdrnum(handle(), &count) == 0 && count >= header_.e_shnum &&
               elf_getshdrstrndx(handle(), &names) == 0);
  sections_.resize(count);
  for (size_t index = 0; index < count; ++index) {
    Section& section = sections_[index];
    take(gelf_getshdr(take(elf_getscn(handle(), index)), &section));
    section.index = index;
    section.name = names != SHN_UNDEF ? take(elf_strptr(handle(), names, section.sh_name)) : "";
  }
}

const ElfFile::Section& ElfFile::section(size_t index) const {
  requireSound(index < sections_.size());
  return sections_[index];
}

std::vector<Elf64_Phdr> ElfFile::segments() const {
  std::vector<Elf64_Phdr> segments(header_.e_phnum);
  for (int index = 0; Elf64_Phdr& segment : segments)
    take(gelf_getphdr(handle(), index++, &segment));
  return segments;
}

std::string_view ElfFile::partOf(uint64_t offset, uint64_t size) const {
  requireSound(offset <= bytes_.size() && size <= bytes_.size() - offset);
  return bytes_.substr(offset, size);
}

std::string_view ElfFile::contentsOf(const Section& section) const {
  return section.sh_type != SHT_NOBITS ? partOf(section.sh_offset, section.sh_size) : "";
}

std::string_view ElfFile::contentsOf(const Elf64_Phdr& segment) const {
  return partOf(segment.p_offset, segment.p_filesz);
}

std::vector<ElfFile::Symbol> ElfFile::symbolsOf(const Section& table) const {
  Elf_Data* data = dataOf(handle(), table);
  std::vector<Symbol> symbols(data->d_size / sizeof(Elf64_Sym));
  for (int index = 0; Symbol& symbol : symbols) {
    take(gelf_getsym(data, index++, &symbol));
    symbol.name = take(elf_strptr(handle(), table.sh_link, symbol.st_name));
  }
  return symbols;
}

std::vector<Elf64_Rela> ElfFile::relocationsOf(const Section& section) const {
  Elf_Data* data = dataOf(handle(), section);
  std::vector<Elf64_Rela> relocations(data->d_size / sizeof(Elf64_Rela));
  for (int index = 0; Elf64_Rela& relocation : relocations)
    take(gelf_getrela(data, index++, &relocation));
  return relocations;
}

std::vector<ElfFile::Note> ElfFile::notesOf(const Section& section) const {
  Elf_Data* data = dataOf(handle(), section);
  const std::string_view bytes = contentsOf(section);
  std::vector<Note> notes;
  for (size_t next = 0; next < data->d_size;) {
    Elf64_Nhdr header;
    size_t owner = 0;
    size_t contents = 0;
    next = gelf_getnote(data, next, &header, &owner, &contents);
    requireSound(next != 0);
    const std::string_view name = bytes.substr(owner, header.n_namesz);
    notes.push_back(
        {name.substr(0, name.find('\0')), header.n_type, bytes.substr(contents, header.n_descsz)});
  }
  return notes;
}

}  // namespace lockstep
