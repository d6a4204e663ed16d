#include "isa/amdgpu/code_object.h"

#include <bit>

#include <algorithm>
#include <cstring>
#include "isa/amdgpu/metadata.h"
#include "support/elf_file.h"
#include "support/elf_image.h"
#include "support/error.h"
#include "target/amd_chips.h"

namespace lockstep::amdgpu {
namespace {

using Section = ElfFile::Section;

// From LLVM's "User Guide for AMDGPU Backend".
constexpr unsigned kHsaAbi = 64;
constexpr uint32_t kMetadataNote = 32;
enum Relocation : uint8_t { kNoRelocation = 0, kAbsolute64 = 3, kRelative64 = 13 };

constexpr uint64_t kMaxImageBytes = uint64_t{1} << 40;
/// How far the loaded contents may exceed the file, for the gaps between segments.
constexpr uint64_t kMaxPadding = uint64_t{1} << 26;
constexpr uint64_t kPageBytes = 4096;

const Target& targetOf(const Elf64_Ehdr& header) {
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
      header.e_machine != EM_AMDGPU) {
    fail("it is an ELF file for another processor; compile for gfx1100");
  }
  if (const Target* target = findAmdTarget(header.e_flags)) return *target;
  fail("it is for another AMD GPU (EF_AMDGPU_MACH {:#x}); compile for gfx1100",
       header.e_flags & 0xff);
}

void checkHeader(const Elf64_Ehdr& header) {
  if (header.e_ident[EI_OSABI] != kHsaAbi) {
    fail("it is not for the HSA runtime; compile for amdgcn-amd-amdhsa");
  }
  const unsigned version = header.e_ident[EI_ABIVERSION] + 2;
  if (version < 4 || version > 6) fail("its version is {}; compile for version 4, 5 or 6", version);
  if (header.e_type != ET_DYN) fail("it is not linked; link it with `ld.lld -shared`");
}

class Reader {
 public:
  explicit Reader(CodeObject& object)
      : object_(object),
        file_({reinterpret_cast<const char*>(object.file.data()), object.file.size()}) {}

  void read() {
    object_.target = &targetOf(file_.header());
    checkHeader(file_.header());
    loadSegments();
    const std::vector<Section>& sections = file_.sections();
    for (const Section& section : sections) {
      const uint32_t type = section.sh_type;
      if (type == SHT_SYMTAB || type == SHT_DYNSYM) readSymbols(section);
      if (type == SHT_RELA && (section.sh_flags & SHF_ALLOC) != 0) relocate(section);
      if (type == SHT_REL || type == SHT_RELR) fail("it has relocations without addends");
    }
    bool described = false;
    for (const Section& section : sections) {
      if (section.sh_type == SHT_NOTE) described |= readNotes(section);
      if (section.name == ".got") readGot(section);
    }
    const auto isDescriptor = [](const auto& symbol) { return symbol.first.ends_with(".kd"); };
    if (sections.empty() || (!described && std::ranges::any_of(addresses_, isDescriptor))) {
      fail("it has no metadata for its kernels; assembly needs an .amdgpu_metadata block");
    }
  }

 private:
  void loadSegments() {
    ir::Segment& image = object_.image;
    image.name = object_.name;
    image.alignment = kPageBytes;
    for (const auto& segment : file_.segments()) {
      if (segment.p_type != PT_LOAD) continue;
      const std::string_view bytes = file_.contentsOf(segment);
      const uint64_t begin = segment.p_vaddr;
      const uint64_t end = begin + bytes.size();
      if (begin > kMaxImageBytes || segment.p_memsz > kMaxImageBytes ||
          segment.p_memsz < bytes.size() ||
          (!bytes.empty() && end > object_.file.size() + kMaxPadding)) {
        fail("a segment has an impossible address or size");
      }
      image.size = std::max(image.size, begin + segment.p_memsz);
      if (bytes.empty()) continue;
      image.contents.resize(std::max(image.contents.size(), end));
      std::memcpy(&image.contents[begin], bytes.data(), bytes.size());
      if ((segment.p_flags & PF_X) != 0) object_.code.push_back({begin, end});
    }
  }

  bool inImage(uint64_t address, uint64_t size) const {
    return address <= object_.image.size && size <= object_.image.size - address;
  }

  void readSymbols(const Section& table) {
    for (const auto& symbol : file_.symbolsOf(table)) {
      if (symbol.st_shndx == SHN_UNDEF || !inImage(symbol.st_value, symbol.st_size)) continue;
      const std::string name(symbol.name);
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC) {
        object_.functions.try_emplace(symbol.st_value, name, symbol.st_size);
      } else if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT) {
        const bool isNew = addresses_.try_emplace(name, symbol.st_value).second;
        if (!isNew || name.ends_with(".kd")) continue;
        object_.variables.push_back({name, kImageSegment, symbol.st_value, symbol.st_size});
      }
    }
  }

  void relocate(const Section& section) {
    const std::vector<ElfFile::Symbol> symbols =
        section.sh_link != 0 ? file_.symbolsOf(file_.section(section.sh_link))
                             : std::vector<ElfFile::Symbol>();
    for (const Elf64_Rela& relocation : file_.relocationsOf(section)) {
      const uint32_t type = ELF64_R_TYPE(relocation.r_info);
      if (type == kNoRelocation) continue;
      if (type != kRelative64 && type != kAbsolute64) {
        fail(
            "it needs a relocation of type {}, which is not supported; compile "
            "position-independent code",
            type);
      }
      if (!inImage(relocation.r_offset, 8)) fail("a relocation lies outside it");
      uint64_t target = relocation.r_addend;
      if (const size_t index = ELF64_R_SYM(relocation.r_info); index != 0) {
        if (index >= symbols.size()) fail("a relocation names no symbol");
        const ElfFile::Symbol& symbol = symbols[index];
        if (symbol.st_shndx == SHN_UNDEF && ELF64_ST_BIND(symbol.st_info) == STB_WEAK) continue;
        if (symbol.st_shndx == SHN_UNDEF)
          fail("it uses '{}' without defining it; link it with the code that does", symbol.name);
        target += symbol.st_value;
      }
      object_.image.relocations.push_back(
          {relocation.r_offset, kImageSegment, static_cast<int64_t>(target)});
    }
  }

  void readGot(const Section& section) {
    for (const ir::Relocation& relocation : object_.image.relocations) {
      if (relocation.offset - section.sh_addr >= section.sh_size) continue;
      object_.got[relocation.offset] = relocation.addend;
    }
  }

  bool readNotes(const Section& section) {
    bool described = false;
    for (const ElfFile::Note& note : file_.notesOf(section)) {
      if (note.owner != "AMDGPU" || note.type != kMetadataNote) continue;
      readMetadata(note.contents, addresses_, object_);
      described = true;
    }
    return described;
  }

  CodeObject& object_;
  ElfFile file_;
  std::map<std::string, uint64_t> addresses_;
};

}  // namespace

CodeObject readCodeObject(std::span<const std::byte> file, std::string_view name) {
  CodeObject object{.name = std::string(name), .file = {file.begin(), file.end()}};
  try {
    if (!isElf({reinterpret_cast<const char*>(file.data()), file.size()})) {
      fail("it is not an ELF file");
    }
    Reader(object).read();
  } catch (const Error& error) {
    failAt({object.name}, "cannot load this code object: {}", error.what());
  }
  return object;
}

}  // namespace lockstep::amdgpu
