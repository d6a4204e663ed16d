#include "device/image.h"

#include <elf.h>

#include <algorithm>
#include <cstring>

#include "device/fat_binary.h"
#include "device/image_bytes.h"
#include "ptx/module.h"
#include "rdna3/module.h"
#include "support/fat_binary_wrapper.h"

namespace lockstep::device {
namespace {

constexpr std::string_view kElfMagic = ELFMAG;
constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";

/// Joined files are one string, so that they can go wherever PTX text can.
constexpr std::string_view kJoinedMagic = "// lockstep: linked PTX\n";
constexpr char kFileSeparator = '\x1c';

bool startsWith(const void* image, std::string_view magic) {
  // strncmp stops at the end of a shorter text.
  return std::strncmp(static_cast<const char*>(image), magic.data(), magic.size()) == 0;
}

struct BundleEntry {
  uint64_t offset;
  uint64_t size;
  uint64_t nameBytes;
};

/// A bundle does not state its size, so `bundle` may reach further than the bundle does.
std::string_view codeObjectInBundle(std::string_view bundle) {
  uint64_t position = kBundleMagic.size() + sizeof(uint64_t);
  for (auto left = readAt<uint64_t>(bundle, kBundleMagic.size()); left != 0; --left) {
    const auto entry = readAt<BundleEntry>(bundle, position);
    const std::string_view name = partOf(bundle, position + sizeof entry, entry.nameBytes);
    if (name.find("gfx1100") != std::string_view::npos) {
      return partOf(bundle, entry.offset, entry.size);
    }
    position += sizeof entry + name.size();
  }
  fail("the offload bundle holds no code for gfx1100; rebuild with --offload-arch=gfx1100");
}

std::vector<std::string> splitJoined(std::string_view text) {
  std::vector<std::string> files;
  for (size_t end = 0; (end = text.find(kFileSeparator)) != std::string_view::npos;) {
    files.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  return files;
}

/// A separately compiled program links its machine code, and keeps the PTX with each object.
Code extractWrapped(const FatBinaryWrapper& wrapper, const Target* target) {
  if (wrapper.version != FatBinaryWrapper::kLinkedVersion || wrapper.parts == nullptr) {
    return extractCodeAt(wrapper.image, target);
  }
  Code code;
  for (const void* const* part = wrapper.parts; *part != nullptr; ++part) {
    Code own = extractCodeAt(*part, target);
    std::ranges::move(own.ptx, std::back_inserter(code.ptx));
    if (own.maxRegisters != 0) code.maxRegisters = own.maxRegisters;
  }
  return code;
}

}  // namespace

Code extractCode(std::string_view image, const Target* target) {
  if (image.starts_with(kFatBinaryMagic)) return codeInFatBinary(image, target);
  if (image.starts_with(kBundleMagic))
    return {.codeObject = std::string(codeObjectInBundle(image))};
  if (image.starts_with(kElfMagic)) {
    if (readAt<Elf64_Ehdr>(image, 0).e_machine == EM_CUDA) return {.ptx = ptxInCubin(image)};
    return {.codeObject = std::string(image)};
  }
  const std::string_view text = image.substr(0, image.find('\0'));
  if (text.starts_with(kJoinedMagic)) return {.ptx = splitJoined(text.substr(kJoinedMagic.size()))};
  return {.ptx = {std::string(text)}};
}

Code extractCodeAt(const void* image, const Target* target) {
  if (const FatBinaryWrapper* wrapper = FatBinaryWrapper::at(image)) {
    return extractWrapped(*wrapper, target);
  }
  const auto* bytes = static_cast<const char*>(image);
  if (startsWith(image, kFatBinaryMagic)) return extractCode({bytes, fatBinarySize(image)}, target);
  if (startsWith(image, kElfMagic)) return extractCode({bytes, rdna3::elfImageSize(image)}, target);
  if (startsWith(image, kBundleMagic)) return extractCode({bytes, size_t{1} << 40}, target);
  return extractCode(bytes, target);
}

std::string joinPtx(std::span<const std::string> files) {
  std::string joined(kJoinedMagic);
  for (const std::string& file : files) joined += file + kFileSeparator;
  return joined;
}

std::unique_ptr<ir::Module> readCode(const Code& code, std::string_view name) {
  if (code.ptx.empty()) return rdna3::readModule(std::as_bytes(std::span(code.codeObject)), name);
  std::vector<std::string> names(code.ptx.size());
  std::vector<ptx::Source> sources;
  for (size_t index = 0; index < names.size(); ++index) {
    names[index] =
        names.size() == 1 ? std::string(name) : fmt::format("{} (part {})", name, index + 1);
    sources.push_back({code.ptx[index], names[index], code.maxRegisters});
  }
  return ptx::linkModules(sources);
}

}  // namespace lockstep::device
