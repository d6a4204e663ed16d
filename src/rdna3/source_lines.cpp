#include "rdna3/source_lines.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/Decompressor.h>
#include <llvm/Object/ObjectFile.h>

#include <array>

namespace lockstep::rdna3 {
namespace {

/// LLVM allocates whatever a compressed section claims to hold, and aborts if it cannot.
bool claimsTooMuch(const llvm::object::SectionRef& section) {
  constexpr uint64_t kBestRatio = 1000;
  if (!section.isCompressed()) return false;
  const llvm::StringRef packed = llvm::expectedToOptional(section.getContents()).value_or("");
  auto reader =
      llvm::expectedToOptional(llvm::object::Decompressor::create("", packed, true, true));
  return reader && reader->getDecompressedSize() > kBestRatio * packed.size();
}

/// Version 5 says in which forms its folders and files are written. LLVM crashes on an unknown one.
bool hasReadableFileNames(const llvm::DWARFDataExtractor& lines, uint64_t offset) {
  using namespace llvm::dwarf;
  constexpr std::array kKnown{DW_FORM_string, DW_FORM_line_strp, DW_FORM_strp,  DW_FORM_udata,
                              DW_FORM_data1,  DW_FORM_data2,     DW_FORM_data4, DW_FORM_data8,
                              DW_FORM_data16, DW_FORM_block};
  const DwarfFormat format = lines.getInitialLength(&offset).second;
  const FormParams parameters{lines.getU16(&offset), 8, format};
  if (parameters.Version < 5) return true;
  constexpr unsigned kByteFieldsBeforeOpcodes = 7;
  offset += kByteFieldsBeforeOpcodes + parameters.getDwarfOffsetByteSize();
  const unsigned firstSpecialOpcode = lines.getU8(&offset);
  offset += std::max(firstSpecialOpcode, 1U) - 1;
  for (int list = 0; list < 2; ++list) {
    std::vector<Form> forms(lines.getU8(&offset));
    for (Form& form : forms) {
      lines.getULEB128(&offset);
      form = static_cast<Form>(lines.getULEB128(&offset));
      if (!llvm::is_contained(kKnown, form)) return false;
    }
    const uint64_t entries = lines.getULEB128(&offset);
    if (entries > lines.size()) return false;
    for (uint64_t field = 0; field < entries * forms.size(); ++field) {
      llvm::DWARFFormValue::skipValue(forms[field % forms.size()], lines, &offset, parameters);
    }
  }
  return true;
}

}  // namespace

struct SourceLines::Parts {
  std::unique_ptr<llvm::object::ObjectFile> file;
  std::unique_ptr<llvm::DWARFContext> dwarf;
};

SourceLines::SourceLines(const CodeObject& object) {
  const llvm::StringRef bytes(reinterpret_cast<const char*>(object.file.data()),
                              object.file.size());
  auto file = llvm::expectedToOptional(llvm::object::ObjectFile::createELFObjectFile({bytes, ""}));
  if (!file || !(*file)->hasDebugInfo()) return;
  // Damaged debug information costs the lines, and nothing else.
  if (llvm::any_of((*file)->sections(), claimsTooMuch)) return;
  auto dwarf =
      llvm::DWARFContext::create(**file, llvm::DWARFContext::ProcessDebugRelocations::Ignore,
                                 nullptr, "", llvm::consumeError, llvm::consumeError);
  // LLVM's look-up crashes on a unit that it could not parse.
  for (const auto& unit : dwarf->compile_units()) {
    const llvm::DWARFDie top = unit->getUnitDIE(false);
    if (!top) return;
    const auto table = llvm::dwarf::toSectionOffset(top.find(llvm::dwarf::DW_AT_stmt_list));
    const llvm::DWARFDataExtractor lines(dwarf->getDWARFObj().getLineSection().Data, true, 8);
    if (table && !hasReadableFileNames(lines, *table)) return;
  }
  parts_ = std::make_unique<Parts>(std::move(*file), std::move(dwarf));
}

SourceLines::~SourceLines() = default;

std::vector<SourceLocation> SourceLines::find(uint64_t address) {
  if (!parts_) return {};
  using Specifier = llvm::DILineInfoSpecifier;
  const llvm::DIInliningInfo frames = parts_->dwarf->getInliningInfoForAddress(
      {address, llvm::object::SectionedAddress::UndefSection},
      {Specifier::FileLineInfoKind::AbsoluteFilePath, Specifier::FunctionNameKind::None});
  std::vector<SourceLocation> locations;
  for (uint32_t index = 0; index < frames.getNumberOfFrames(); ++index) {
    const llvm::DILineInfo& frame = frames.getFrame(index);
    if (frame.Line != 0) locations.push_back({frame.FileName, frame.Line, frame.Column});
  }
  return locations;
}

}  // namespace lockstep::rdna3
