#include "isa/images/fat_binary.h"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <memory>
#include <tuple>

#include "isa/images/image_bytes.h"
#include "isa/ptx/instruction_set.h"
#include "support/elf_file.h"
#include "support/text.h"

namespace lockstep::isa {
namespace {

struct ContainerHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t headerBytes;
  uint64_t contentBytes;
};

struct EntryHeader {
  uint16_t kind;
  uint16_t version;
  uint32_t headerBytes;
  uint64_t paddedBytes;
  uint32_t compressedBytes;
  uint32_t optionsOffset;
  uint32_t codeVersion;
  uint32_t architecture;  ///< 80 for sm_80.
  uint64_t name;
  uint64_t flags;
  uint64_t reserved;
  uint64_t uncompressedBytes;
};

constexpr uint16_t kPtxEntry = 1;
constexpr uint16_t kCubinEntry = 2;
constexpr uint64_t kLz4Compressed = 0x2000;
constexpr uint64_t kZstdCompressed = 0x8000;
constexpr uint64_t kForOneArchitecture = 0x100000;  ///< As sm_90a.
constexpr uint64_t kForOneFamily = 0x200000;        ///< As sm_100f.
constexpr uint64_t kLargestEntry = uint64_t{1} << 30;

struct Entry {
  EntryHeader header;
  std::string_view options;  ///< The rest of the header, with the options for ptxas.
  std::string_view payload;
};

std::vector<Entry> entriesOf(std::string_view image) {
  const auto container = readAt<ContainerHeader>(image, 0);
  std::string_view rest = partOf(image, container.headerBytes, container.contentBytes);
  std::vector<Entry> entries;
  while (!rest.empty()) {
    const auto header = readAt<EntryHeader>(rest, 0);
    if (header.headerBytes < sizeof header) fail("the fat binary has a damaged entry");
    entries.push_back({header, partOf(rest, sizeof header, header.headerBytes - sizeof header),
                       partOf(rest, header.headerBytes, header.paddedBytes)});
    rest.remove_prefix(header.headerBytes + header.paddedBytes);
  }
  return entries;
}

std::string contentsOf(const Entry& entry) {
  const EntryHeader& header = entry.header;
  if ((header.flags & (kLz4Compressed | kZstdCompressed)) == 0) return std::string(entry.payload);
  const std::string_view packed = partOf(entry.payload, 0, header.compressedBytes);
  const uint64_t claimed = header.uncompressedBytes;
  if (claimed > kLargestEntry) {
    fail("the fat binary has an entry of {} bytes, and the limit is {}", claimed, kLargestEntry);
  }
  // Pages are paid for only as they are filled, so a false claim costs nothing.
  const auto contents = std::make_unique_for_overwrite<char[]>(claimed);
  const size_t size =
      (header.flags & kZstdCompressed) != 0
          ? ZSTD_decompress(contents.get(), claimed, packed.data(), packed.size())
          : LZ4_decompress_safe(packed.data(), contents.get(), packed.size(), claimed);
  if (size != claimed) fail("the fat binary has a damaged compressed entry");
  return {contents.get(), size};
}

/// Lower is better: the newest that the target can run, else the oldest; then the one that is most
/// particular to its GPU; then PTX before a cubin.
auto rankOf(const Entry& entry, const Target* target) {
  const auto number = static_cast<int64_t>(entry.header.architecture);
  const uint64_t flags = entry.header.flags;
  const int particular = (flags & kForOneArchitecture) != 0 ? 2
                         : (flags & kForOneFamily) != 0     ? 1
                                                            : 0;
  const bool cannotRun = target != nullptr && (number > target->number() ||
                                               (particular == 2 && number != target->number()) ||
                                               (particular == 1 && number / 10 != target->major));
  // Without a target, the oldest is the least likely to need an instruction that we lack.
  const bool prefersOld = cannotRun || target == nullptr;
  const bool isCubin = entry.header.kind != kPtxEntry;
  return std::tuple(cannotRun, target == nullptr && isCubin, prefersOld ? number : -number,
                    -particular, isCubin);
}

unsigned registerLimitOf(const Entry& entry) {
  constexpr std::string_view kOption = "-maxrregcount=";
  const size_t at = entry.options.find(kOption);
  if (at == std::string_view::npos) return 0;
  const std::string_view rest = entry.options.substr(at + kOption.size());
  return parseInteger<unsigned>(rest.substr(0, rest.find_first_not_of("0123456789"))).value_or(0);
}

/// The section has a NUL for each line break, and in a linked cubin one file after another.
std::vector<std::string> splitPtxFiles(std::string_view section) {
  std::string text = "\n" + std::string(section);
  std::ranges::replace(text, '\0', '\n');
  constexpr std::string_view kStart = "\n.version";
  std::vector<std::string> files;
  for (size_t begin = text.find(kStart); begin != std::string::npos;) {
    const size_t end = text.find(kStart, begin + 1);
    files.push_back(text.substr(begin + 1, end - begin));
    begin = end;
  }
  return files;
}

}  // namespace

size_t fatBinarySize(const void* image) {
  const auto header =
      readAt<ContainerHeader>({static_cast<const char*>(image), sizeof(ContainerHeader)}, 0);
  return header.headerBytes + header.contentBytes;
}

Code codeInFatBinary(std::string_view image, const Target* target) {
  std::vector<Entry> entries = entriesOf(image);
  std::ranges::sort(entries, {}, [&](const Entry& entry) { return rankOf(entry, target); });
  for (const Entry& entry : entries) {
    if (entry.header.kind == kPtxEntry) {
      const std::string text = contentsOf(entry);
      return {&ptx::instructionSet(), {text.substr(0, text.find('\0'))}, registerLimitOf(entry)};
    }
    if (entry.header.kind != kCubinEntry) continue;
    if (auto files = ptxInCubin(contentsOf(entry)); !files.empty())
      return {&ptx::instructionSet(), std::move(files)};
  }
  return {};
}

std::vector<std::string> ptxInCubin(std::string_view image) try {
  const ElfFile cubin(image);
  std::vector<std::string> files;
  for (const ElfFile::Section& section : cubin.sections()) {
    if (!section.name.starts_with(".nv_debug_ptx_txt")) continue;
    for (std::string& file : splitPtxFiles(cubin.contentsOf(section))) {
      files.push_back(std::move(file));
    }
  }
  return files;
} catch (const Error& error) {
  fail("cannot read the cubin: {}", error.what());
}

}  // namespace lockstep::isa
