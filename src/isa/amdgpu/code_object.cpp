#include "isa/amdgpu/code_object.h"

#include <llvm/Object/ELF.h>

#include <bit>

#include "isa/amdgpu/metadata.h"
#include "support/error.h"

namespace lockstep::amdgpu {
namespace {

namespace elf = llvm::ELF;
using File = llvm::object::ELF64LEFile;
using Section = File::Elf_Shdr;

constexpr uint64_t kMaxImageBytes = uint64_t{1} << 40;
/// How far the loaded contents may exceed the file, for the gaps between segments.
constexpr uint64_t kMaxPadding = uint64_t{1} << 26;
constexpr uint64_t kPageBytes = 4096;

template <class T>
T take(llvm::Expected<T> value) {
  if (!value) fail("it is truncated or damaged ({})", llvm::toString(value.takeError()));
  return std::move(*value);
}

void checkHeader(const File::Elf_Ehdr& header) {
  if (header.getFileClass() != elf::ELFCLASS64 || header.getDataEncoding() != elf::ELFDATA2LSB ||
      header.e_machine != elf::EM_AMDGPU) {
    fail("it is an ELF file for another processor; compile for gfx1100");
  }
  const unsigned machine = header.e_flags & elf::EF_AMDGPU_MACH;
  if (machine != elf::EF_AMDGPU_MACH_AMDGCN_GFX1100 &&
      machine != elf::EF_AMDGPU_MACH_AMDGCN_GFX11_GENERIC) {
    fail("it is for another AMD GPU (EF_AMDGPU_MACH {:#x}); compile for gfx1100", machine);
  }
  if (header.e_ident[elf::EI_OSABI] != elf::ELFOSABI_AMDGPU_HSA) {
    fail("it is not for the HSA runtime; compile for amdgcn-amd-amdhsa");
  }
  const unsigned version = header.e_ident[elf::EI_ABIVERSION] + 2;
  if (version < 4 || version > 6) fail("its version is {}; compile for version 4, 5 or 6", version);
  if (header.e_type != elf::ET_DYN) fail("it is not linked; link it with `ld.lld -shared`");
}

class Reader {
 public:
  explicit Reader(CodeObject& object)
      : object_(object),
        file_(take(File::create(
            {reinterpret_cast<const char*>(object.file.data()), object.file.size()}))) {}

  void read() {
    checkHeader(file_.getHeader());
    object_.target = &requireTarget("gfx1100");
    loadSegments();
    const auto sections = take(file_.sections());
    for (const Section& section : sections) {
      const uint32_t type = section.sh_type;
      if (type == elf::SHT_SYMTAB || type == elf::SHT_DYNSYM) readSymbols(section);
      if (type == elf::SHT_RELA && (section.sh_flags & elf::SHF_ALLOC) != 0) relocate(section);
      if (type == elf::SHT_REL || type == elf::SHT_RELR) fail("it has relocations without addends");
    }
    bool described = false;
    for (const Section& section : sections) {
      if (section.sh_type == elf::SHT_NOTE) described |= readNotes(section);
      if (take(file_.getSectionName(section)) == ".got") readGot(section);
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
    for (const auto& segment : take(file_.program_headers())) {
      if (segment.p_type != elf::PT_LOAD) continue;
      const llvm::ArrayRef<uint8_t> bytes = take(file_.getSegmentContents(segment));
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
      if ((segment.p_flags & elf::PF_X) != 0) object_.code.push_back({begin, end});
    }
  }

  bool inImage(uint64_t address, uint64_t size) const {
    return address <= object_.image.size && size <= object_.image.size - address;
  }

  void readSymbols(const Section& table) {
    const llvm::StringRef names = take(file_.getStringTableForSymtab(table));
    for (const auto& symbol : take(file_.symbols(&table))) {
      if (symbol.isUndefined() || !inImage(symbol.st_value, symbol.st_size)) continue;
      const std::string name = take(symbol.getName(names)).str();
      if (symbol.getType() == elf::STT_FUNC) {
        object_.functions.try_emplace(symbol.st_value, name, symbol.st_size);
      } else if (symbol.getType() == elf::STT_OBJECT) {
        const bool isNew = addresses_.try_emplace(name, symbol.st_value).second;
        if (!isNew || name.ends_with(".kd")) continue;
        object_.variables.push_back({name, kImageSegment, symbol.st_value, symbol.st_size});
      }
    }
  }

  void relocate(const Section& section) {
    const Section* table = take(file_.getSection(section.sh_link));
    for (const auto& relocation : take(file_.relas(section))) {
      const uint32_t type = relocation.getType(false);
      if (type == elf::R_AMDGPU_NONE) continue;
      if (type != elf::R_AMDGPU_RELATIVE64 && type != elf::R_AMDGPU_ABS64) {
        fail(
            "it needs the relocation {}, which is not supported; compile position-independent code",
            file_.getRelocationTypeName(type).str());
      }
      if (!inImage(relocation.r_offset, 8)) fail("a relocation lies outside it");
      uint64_t target = relocation.r_addend;
      if (const auto* symbol = take(file_.getRelocationSymbol(relocation, table))) {
        if (symbol->isUndefined() && symbol->getBinding() == elf::STB_WEAK) continue;
        if (symbol->isUndefined()) {
          fail("it uses '{}' without defining it; link it with the code that does",
               take(symbol->getName(take(file_.getStringTableForSymtab(*table)))).str());
        }
        target += symbol->st_value;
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
    if (take(file_.getSectionContents(section)).empty()) return false;
    std::vector<llvm::StringRef> found;
    llvm::Error error = llvm::Error::success();
    for (const auto& note : file_.notes(section, error)) {
      if (note.getName() != "AMDGPU" || note.getType() != elf::NT_AMDGPU_METADATA) continue;
      found.push_back(note.getDescAsStringRef(std::max<uint64_t>(section.sh_addralign, 4)));
    }
    if (error) fail("its notes are damaged ({})", llvm::toString(std::move(error)));
    for (const llvm::StringRef note : found) readMetadata(note, addresses_, object_);
    return !found.empty();
  }

  CodeObject& object_;
  File file_;
  std::map<std::string, uint64_t> addresses_;
};

}  // namespace

CodeObject readCodeObject(std::span<const std::byte> file, std::string_view name) {
  CodeObject object{.name = std::string(name), .file = {file.begin(), file.end()}};
  try {
    if (file.size() < 4 || std::memcmp(file.data(), elf::ElfMagic, 4) != 0) {
      fail("it is not an ELF file");
    }
    Reader(object).read();
  } catch (const Error& error) {
    failAt({object.name}, "cannot load this code object: {}", error.what());
  }
  return object;
}

}  // namespace lockstep::amdgpu
