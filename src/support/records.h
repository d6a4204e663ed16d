// How the command gives a tool to the processes that it starts, and hears back from them.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

/// Takes one line, which holds no line break.
using RecordSink = std::function<void(const std::string& line)>;

/// Writes one line at once, so that a crash loses none. Any thread of any process may call it.
void appendRecord(const std::filesystem::path& folder, std::string_view line);

/// Removes those that have been written so far, and gives them in their order.
void takeRecords(const std::filesystem::path& folder, const RecordSink& sink);
std::vector<std::string> takeRecords(const std::filesystem::path& folder);

}  // namespace lockstep
