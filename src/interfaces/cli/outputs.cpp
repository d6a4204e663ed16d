#include "interfaces/cli/outputs.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "interfaces/cli/console.h"
#include "support/error.h"
#include "support/files.h"

namespace lockstep::cli {

namespace fs = std::filesystem;

void requireWritable(const fs::path& file, const std::vector<Source>& inputs) {
  if (file == "-") return;
  std::error_code ignored;
  for (const Source& input : inputs) {
    if (fs::equivalent(file, input.name, ignored)) {
      fail("the output would overwrite the input '{}'; name another file", input.name);
    }
  }
  if (fs::is_directory(file, ignored)) fail("cannot write '{}': it is a folder", file.string());
  // It may be a device or a link, whose own folder does not matter.
  if (fs::exists(file, ignored)) return;
  const fs::path folder = file.has_parent_path() ? file.parent_path() : ".";
  if (!fs::is_directory(folder, ignored)) {
    fail("cannot write '{}': there is no folder '{}'", file.string(), folder.string());
  }
  if (::access(folder.c_str(), W_OK) != 0) {
    fail("cannot write '{}': {}", file.string(), std::generic_category().message(errno));
  }
}

void requireWritableResults(const Arguments& arguments) {
  std::vector<fs::path> files{arguments.json, arguments.html, arguments.sarif};
  std::erase(files, "");
  if (arguments.kernel) {
    for (const auto& [index, file] : arguments.kernel->saves) files.emplace_back(file);
  }
  std::vector<Source> inputs = arguments.inputs;
  for (const std::string& file : arguments.suppressions) inputs.push_back({.name = file});
  for (auto file = files.begin(); file != files.end(); ++file) {
    requireWritable(*file, inputs);
    const auto isSame = [&](const fs::path& other) {
      return other.lexically_normal() == file->lexically_normal() && other != "/dev/null";
    };
    if (std::any_of(files.begin(), file, isSame)) {
      fail("'{}' is named for two outputs; give each a file of its own", file->string());
    }
  }
}

void writeOutput(const fs::path& file, std::string_view bytes, const std::vector<Source>& inputs,
                 bool executable) {
  requireWritable(file, inputs);
  file == "-" ? printOutput(bytes) : writeFile(file, bytes, executable);
}

}  // namespace lockstep::cli
