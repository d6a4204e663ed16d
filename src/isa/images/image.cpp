#include "isa/images/image.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "isa/amdgpu/instruction_set.h"
#include "isa/images/bundle.h"
#include "isa/images/fat_binary.h"
#include "isa/images/image_bytes.h"
#include "isa/ptx/instruction_set.h"
#include "support/elf_image.h"
#include "support/fat_binary_wrapper.h"
#include "support/text.h"

namespace lockstep::isa {
namespace {

/// Joined files are one string, so that they can go wherever PTX text can.
constexpr std::string_view kJoinedMagic = "// lockstep: linked PTX\n";
constexpr char kFileSeparator = '\x1c';

bool startsWith(const void* image, std::string_view magic) {
  // strncmp stops at the end of a shorter text.
  return std::strncmp(static_cast<const char*>(image), magic.data(), magic.size()) == 0;
}

/// A file that no container says more about. The sets are in the order in which they are asked.
Code loneFile(std::string_view file) {
  const std::array sets{&amdgpu::instructionSet(), &ptx::instructionSet()};
  const InstructionSet* set =
      *std::ranges::find_if(sets, [&](const auto* each) { return each->recognises(file); });
  return {set, {std::string(set->isText() ? file.substr(0, file.find('\0')) : file)}};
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
  Code code{.set = &ptx::instructionSet()};
  for (const void* const* part = wrapper.parts; *part != nullptr; ++part) {
    Code own = extractCodeAt(*part, target);
    if (own.set == code.set) std::ranges::move(own.files, std::back_inserter(code.files));
    if (own.maxRegisters != 0) code.maxRegisters = own.maxRegisters;
  }
  return code;
}

}  // namespace

Code extractCode(std::string_view image, const Target* target) {
  if (image.starts_with(kFatBinaryMagic)) return codeInFatBinary(image, target);
  if (isOffloadBundle(image))
    return {&amdgpu::instructionSet(), {codeObjectInBundle(image, target)}};
  if (elfMachineOf(image) == EM_CUDA) return {&ptx::instructionSet(), ptxInCubin(image)};
  if (image.starts_with(kJoinedMagic))
    return {&ptx::instructionSet(),
            splitJoined(image.substr(0, image.find('\0')).substr(kJoinedMagic.size()))};
  return loneFile(image);
}

Code extractCodeAt(const void* image, const Target* target) {
  if (const FatBinaryWrapper* wrapper = FatBinaryWrapper::at(image)) {
    return extractWrapped(*wrapper, target);
  }
  const auto* bytes = static_cast<const char*>(image);
  if (startsWith(image, kFatBinaryMagic)) return extractCode({bytes, fatBinarySize(image)}, target);
  if (startsWith(image, ELFMAG)) return extractCode({bytes, elfImageSize(image)}, target);
  if (isOffloadBundleAt(image)) return extractCode({bytes, size_t{1} << 40}, target);
  return extractCode(bytes, target);
}

std::string joinPtx(std::span<const std::string> files) {
  std::string joined(kJoinedMagic);
  for (const std::string& file : files) joined += file + kFileSeparator;
  return joined;
}

}  // namespace lockstep::isa
