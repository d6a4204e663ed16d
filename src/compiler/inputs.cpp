#include "compiler/inputs.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>

#include "compiler/linking/archive.h"
#include "compiler/linking/host_object.h"
#include "support/elf_image.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "target/amd_chips.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;

constexpr auto kExtensions = std::to_array<std::pair<std::string_view, Language>>({
    {".cu", Language::Cuda},       {".hip", Language::Hip},       {".cpp", Language::Cxx},
    {".cc", Language::Cxx},        {".cxx", Language::Cxx},       {".c", Language::C},
    {".o", Language::LinkerInput}, {".a", Language::LinkerInput}, {".so", Language::LinkerInput},
    {".rs", Language::Rust},       {".mlir", Language::Mlir},     {".comp", Language::Glsl},
    {".spv", Language::Spirv},     {".ll", Language::LlvmText},   {".bc", Language::LlvmBitcode},
    {".ptx", Language::Ptx},       {".s", Language::AmdAssembly}, {".hsaco", Language::CodeObject},
    {".co", Language::CodeObject},
});

/// The lines of `text`, each cut at the start of a comment and trimmed.
std::vector<std::string_view> codeLines(std::string_view text, std::string_view comment) {
  std::vector<std::string_view> lines = split(withoutByteOrderMark(text), '\n');
  for (std::string_view& line : lines) line = trim(line.substr(0, line.find(comment)));
  return lines;
}

/// The word that follows the first `marker` in the code; empty if there is none.
std::string wordAfter(std::span<const std::string_view> lines, std::string_view marker) {
  for (const std::string_view line : lines) {
    const size_t at = line.find(marker);
    if (at == std::string_view::npos) continue;
    const std::string_view rest = trim(line.substr(at + marker.size()));
    return std::string(rest.substr(0, rest.find_first_of(" \t,:;\"")));
  }
  return {};
}

bool mentions(std::span<const std::string_view> lines,
              std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(lines, [&](std::string_view line) {
    return std::ranges::any_of(words, [&](std::string_view word) { return contains(line, word); });
  });
}

bool includesHipRuntime(std::string_view text) {
  return std::ranges::any_of(codeLines(text, "//"), [](std::string_view line) {
    return line.starts_with('#') && contains(line, "include") &&
           (contains(line, "hip/hip_runtime.h") || contains(line, "hip/hip_cooperative_groups.h"));
  });
}

bool isPtx(std::string_view text) {
  return std::ranges::any_of(codeLines(text, "//"),
                             [](std::string_view line) { return line.starts_with(".target"); });
}

Language languageOf(const Source& source, std::string_view contents) {
  const std::string& name = source.name;
  if (elfMachineOf(contents) == EM_AMDGPU) return Language::CodeObject;
  std::string extension = fs::path(name).extension().string();
  // To compilers, .C and .S are other languages than .c and .s.
  if (extension.size() > 2) std::ranges::transform(extension, extension.begin(), ::tolower);
  if (contains(fs::path(name).filename().string(), ".so.")) extension = ".so";
  if (extension == ".glsl") extension = ".comp";
  if (!source.language.empty()) extension = source.language;
  std::string known;
  for (const auto& [candidate, language] : kExtensions) {
    known += fmt::format(" {}", candidate);
    if (candidate != extension) continue;
    // `hipcc --genco` wraps its code object in a bundle, which drivers open.
    if (language == Language::CodeObject && !contents.starts_with("__CLANG_OFFLOAD_BUNDLE__")) {
      failAt({name}, "this is not a code object for AMD GPUs");
    }
    // HIP programs are commonly kept in .cpp files, and compilers call their PTX output .s too.
    if (language == Language::Cxx && includesHipRuntime(contents)) return Language::Hip;
    if (language == Language::Cuda && includesHipRuntime(contents)) return Language::Hip;
    if (language == Language::AmdAssembly && isPtx(contents)) return Language::Ptx;
    return language;
  }
  if (isPtx(contents)) return Language::Ptx;
  if (extension == ".S") {
    failAt({name}, "assembly is not preprocessed; name it .s, after clang -E if it has macros");
  }
  if (isAmong(extension, ".vert .frag .geom .tesc .tese .mesh .task .rgen"))
    failAt({name}, "of Vulkan's shaders, only compute shaders are supported");
  if (isAmong(extension, ".hlsl .slang .wgsl"))
    failAt({name}, "compile this shader to a .spv file first");
  if (extension == ".py") fail("'{0}' is Python; run it with: lockstep run -- python3 {0}", name);
  if (isElf(contents) || contents.starts_with("#!")) {
    fail("'{0}' is built already; run it with: lockstep run -- {0}", name);
  }
  fail("cannot tell the language of '{}'; give it one of these extensions:{}", name, known);
}

/// Refuses by name the forms of text that tools would cut short, or read as one long comment.
void requirePlainText(const Input& input) {
  const std::string_view text = input.contents;
  if (text.size() >= 2 && (text[0] == '\0') != (text[1] == '\0')) {
    failAt({input.name}, "this file seems to be in UTF-16; save it as UTF-8");
  }
  // clang copes with the rest.
  if (input.isSingleSource() || input.isHostOnly()) return;
  if (contains(trim(text), "\r") && !contains(text, "\n")) {
    failAt({input.name}, "the lines of this file end in CR alone; save it with LF or CRLF");
  }
  // NVRTC's PTX is often saved with its terminator.
  const size_t nul = text.find('\0');
  if (input.language == Language::Ptx &&
      text.find_first_not_of(std::string_view("\0\r\n", 3), nul) != std::string_view::npos) {
    const auto line = static_cast<unsigned>(std::ranges::count(text.substr(0, nul), '\n')) + 1;
    failAt({input.name, line}, "a driver stops reading at the NUL byte in this line; remove it");
  }
}

TargetHint hintFromIr(std::span<const std::string_view> lines) {
  TargetHint hint;
  if (mentions(lines, {"amdgcn-", "amdgpu_kernel", "llvm.amdgcn.", "llvm_amdgcn_", "rocdl."})) {
    hint.vendor = Vendor::Amd;
  } else if (mentions(lines, {"nvptx64-", "ptx_kernel", "llvm_nvvm_", "nvvm."})) {
    hint.vendor = Vendor::Nvidia;
  }
  if (hint.vendor) hint.name = wordAfter(lines, R"("target-cpu"=")");
  hint.waveSize = parseInteger<unsigned>(wordAfter(lines, "+wavefrontsize")).value_or(0);
  return hint;
}

TargetHint hintFromPtx(std::string_view text) {
  return {Vendor::Nvidia, wordAfter(codeLines(text, "//"), ".target")};
}

/// Of a bundle, the first counts.
TargetHint hintFromCodeObject(std::string_view bytes) {
  Elf64_Ehdr header{};
  bytes.substr(std::min(bytes.find(ELFMAG), bytes.size()))
      .copy(reinterpret_cast<char*>(&header), sizeof header);
  const Target* target = findAmdTarget(header.e_flags);
  return {Vendor::Amd, std::string(target != nullptr ? target->name : "")};
}

TargetHint hintFromObject(std::string_view object) {
  if (const std::optional<RelocatableCode> code = findRelocatableCode(object)) {
    return {.name = code->target, .waveSize = code->waveSize};
  }
  if (const auto ptx = findSection(object, kNvidiaModuleSection)) return hintFromPtx(*ptx);
  if (const auto code = findSection(object, kAmdModuleSection)) return hintFromCodeObject(*code);
  return {};
}

}  // namespace

bool Input::isHostOnly() const {
  return language == Language::Cxx || language == Language::C || language == Language::LinkerInput;
}

bool Input::isGpuCode() const {
  return language == Language::Ptx || language == Language::AmdAssembly ||
         language == Language::CodeObject;
}

std::string Input::argument() const {
  if (!onDisk) return "-";
  // LLVM's tools would take these for an option and for a file of options.
  return name.starts_with('-') || name.starts_with('@') ? "./" + name : name;
}

std::string Input::stem() const { return fs::path(name).stem().string(); }

Input readInput(const Source& source) {
  std::string contents = source.contents ? *source.contents : readFile(source.name);
  if (contents.starts_with("\xff\xfe") || contents.starts_with("\xfe\xff")) {
    failAt({source.name}, "this file is in UTF-16; save it as UTF-8");
  }
  const Language language = languageOf(source, contents);
  std::error_code ignored;
  bool onDisk = !source.contents && fs::is_regular_file(source.name, ignored);
  Input input{source.name, language, std::move(contents), onDisk};
  if (language != Language::LinkerInput && language != Language::LlvmBitcode &&
      language != Language::CodeObject && language != Language::Spirv) {
    requirePlainText(input);
  }
  // clang skips a byte order mark by itself; the other readers of text do not.
  if (!input.isSingleSource() && !input.isHostOnly()) {
    input.contents = std::string(withoutByteOrderMark(input.contents));
  }
  return input;
}

TargetHint targetHintOf(const Input& input) {
  switch (input.language) {
    case Language::Mlir:
      return hintFromIr(codeLines(input.contents, "//"));
    case Language::LlvmText:
      return hintFromIr(codeLines(input.contents, ";"));
    case Language::Ptx:
      return hintFromPtx(input.contents);
    case Language::AmdAssembly: {
      const std::vector<std::string_view> lines = codeLines(input.contents, ";");
      const std::string is32 = wordAfter(lines, ".amdhsa_wavefront_size32");
      return {Vendor::Amd, wordAfter(lines, "amdgcn-amd-amdhsa--"),
              is32 == "0"   ? 64U
              : is32 == "1" ? 32U
                            : 0U};
    }
    case Language::CodeObject:
      return hintFromCodeObject(input.contents);
    case Language::LinkerInput:
      for (const std::string_view member : membersOf(input.contents)) {
        if (TargetHint hint = hintFromObject(member); hint.vendor || !hint.name.empty())
          return hint;
      }
      return {};
    default:
      return {};
  }
}

}  // namespace lockstep::compiler
