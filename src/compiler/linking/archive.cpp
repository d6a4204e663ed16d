#include "compiler/linking/archive.h"

#include <ar.h>

#include <algorithm>
#include <cstring>

#include <fmt/format.h>
#include "compiler/clang/clang_command.h"
#include "support/bits.h"
#include "support/text.h"

namespace lockstep::compiler {

std::vector<std::string_view> membersOf(std::string_view file) {
  if (!file.starts_with(ARMAG)) return {file};
  std::vector<std::string_view> members;
  for (size_t at = SARMAG; at + sizeof(ar_hdr) <= file.size();) {
    ar_hdr header{};
    std::memcpy(&header, file.data() + at, sizeof header);
    const auto size = parseInteger<size_t>(trim({header.ar_size, sizeof header.ar_size}));
    if (!size) break;
    members.push_back(file.substr(at + sizeof header, *size));
    at += sizeof header + alignUp(*size, 2);
  }
  return members;
}

std::string archiveOf(std::string_view name, std::string_view contents) {
  return fmt::format("!<arch>\n{:16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n{}{}", std::string(name) + "/", 0,
                     0, 0, 644, contents.size(), contents, contents.size() % 2 != 0 ? "\n" : "");
}

std::vector<std::filesystem::path> archivesNamedBy(const std::vector<std::string>& linkOptions) {
  std::vector<std::filesystem::path> archives;
  std::error_code ignored;
  for (const std::string& name : valuesOf(linkOptions, {"-l"})) {
    for (const std::string& option : linkOptions) {
      if (!option.starts_with("-L")) continue;
      const std::string stem = option.substr(2) + "/lib" + name;
      if (std::filesystem::exists(stem + ".so", ignored)) break;
      if (!std::filesystem::exists(stem + ".a", ignored)) continue;
      archives.emplace_back(stem + ".a");
      break;
    }
  }
  return archives;
}

}  // namespace lockstep::compiler
