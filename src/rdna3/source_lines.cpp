#include "rdna3/source_lines.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/Decompressor.h>
#include <llvm/Object/ObjectFile.h>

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
    if (!unit->getUnitDIE(false)) return;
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
