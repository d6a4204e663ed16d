// The one reader of ELF files, over libelf. What it cannot read, it fails on.
#pragma once

#include <elf.h>

#include <memory>
#include <string_view>
#include <vector>

struct Elf;

namespace lockstep {

/// Its results point into the bytes, which outlive it.
class ElfFile {
 public:
  struct Section : Elf64_Shdr {
    size_t index = 0;
    std::string_view name;
  };

  struct Symbol : Elf64_Sym {
    std::string_view name;
  };

  struct Note {
    std::string_view owner;
    uint32_t type = 0;
    std::string_view contents;
  };

  explicit ElfFile(std::string_view bytes);

  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<Section>& sections() const { return sections_; }
  const Section& section(size_t index) const;
  std::vector<Elf64_Phdr> segments() const;

  std::string_view contentsOf(const Section& section) const;
  std::string_view contentsOf(const Elf64_Phdr& segment) const;
  std::vector<Symbol> symbolsOf(const Section& table) const;
  std::vector<Elf64_Rela> relocationsOf(const Section& section) const;
  std::vector<Note> notesOf(const Section& section) const;

  /// For libdw, which writes to the bytes when it unpacks a section.
  Elf* handle() const { return elf_.get(); }

 private:
  std::string_view partOf(uint64_t offset, uint64_t size) const;

  std::string_view bytes_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  Elf64_Ehdr header_{};
  std::vector<Section> sections_;
};

}  // namespace lockstep
