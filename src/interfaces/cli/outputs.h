// The files that a command writes. A file named "-" is standard output.
#pragma once

#include <filesystem>
#include <string_view>

#include "interfaces/cli/arguments.h"

namespace lockstep::cli {

/// Fails if `file` is one of the inputs or plainly cannot be written, so that no long run is lost.
void requireWritable(const std::filesystem::path& file, const std::vector<Source>& inputs);

/// The same for the files of --json, --html, --sarif and --save.
void requireWritableResults(const Arguments& arguments);

void writeOutput(const std::filesystem::path& file, std::string_view bytes,
                 const std::vector<Source>& inputs = {}, bool executable = false);

}  // namespace lockstep::cli
