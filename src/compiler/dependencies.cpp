#include "compiler/dependencies.h"

#include <dirent.h>
#include <sys/stat.h>

#include <algorithm>
#include <memory>

#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

/// How many folders deep the name in an #include is followed when looking for a file that hides it.
constexpr unsigned kIncludeDepth = 4;

bool changedAfter(const std::string& file, std::chrono::system_clock::time_point time) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) return true;
  const auto changed = std::chrono::seconds(status.st_ctim.tv_sec) +
                       std::chrono::nanoseconds(status.st_ctim.tv_nsec);
  return changed > time.time_since_epoch();
}

bool asksForTime(std::string_view text) {
  return contains(text, "__DATE__") || contains(text, "__TIME__") ||
         contains(text, "__TIMESTAMP__");
}

void addProbes(std::string_view text, std::set<std::string>& probes) {
  for (size_t at; (at = text.find("__has_include")) != std::string_view::npos;) {
    text.remove_prefix(at + 1);
    const std::string_view call = text.substr(0, text.find_first_of(")\n"));
    const size_t open = call.find_first_of("<\"");
    const size_t close = call.find_last_of(">\"");
    if (open < close && close != std::string_view::npos) {
      probes.emplace(call.substr(open + 1, close - open - 1));
    }
  }
}

std::string folderOf(const std::string& file) {
  const size_t slash = file.rfind('/');
  return slash == std::string::npos ? "." : file.substr(0, slash);
}

}  // namespace

std::set<std::string> parseDependencyFile(std::string_view text) {
  std::set<std::string> files;
  std::string word;
  const size_t colon = text.find(": ");
  if (colon == std::string_view::npos) return files;
  for (size_t i = colon + 1; i <= text.size(); ++i) {
    const char character = i < text.size() ? text[i] : '\n';
    const char next = i + 1 < text.size() ? text[i + 1] : '\n';
    const bool continued = character == '\\' && next == '\n';
    if ((character == '\\' && (next == ' ' || next == '#')) || (character == '$' && next == '$')) {
      word += text[++i];
    } else if (character == ' ' || character == '\n' || continued) {
      if (!word.empty()) files.insert(std::exchange(word, {}));
      if (character == '\n') break;
      if (continued) ++i;
    } else {
      word += character;
    }
  }
  return files;
}

bool completeDependencies(Dependencies& dependencies,
                          std::chrono::system_clock::time_point started) {
  for (const std::string& file : dependencies.files) {
    std::string text;
    try {
      text = readFile(file);
    } catch (const Error&) {
      return false;
    }
    if (changedAfter(file, started)) return false;
    if (text.find('\0') != std::string::npos) continue;
    // The system's headers speak of these macros in comments.
    if (!file.starts_with("/usr/") && asksForTime(text)) return false;
    addProbes(text, dependencies.probes);
  }
  return true;
}

const std::string& FileSnapshot::contentsHash(const std::string& file) {
  const auto [entry, isNew] = hashes_.try_emplace(file);
  if (!isNew) return entry->second;
  try {
    entry->second = hashOf(readFile(file));
  } catch (const Error&) {
    entry->second = "missing";
  }
  return entry->second;
}

const std::vector<FileSnapshot::Entry>& FileSnapshot::listing(const std::string& folder) {
  const auto [known, isNew] = listings_.try_emplace(folder);
  if (!isNew) return known->second;
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(::opendir(folder.c_str()), ::closedir);
  while (const dirent* entry = stream ? ::readdir(stream.get()) : nullptr) {
    if (entry->d_name != std::string_view(".") && entry->d_name != std::string_view("..")) {
      known->second.push_back({entry->d_name, entry->d_type != DT_REG});
    }
  }
  return known->second;
}

void FileSnapshot::findCandidates(const std::string& folder, const Names& names, unsigned depth,
                                  Names& found) {
  for (const Entry& entry : listing(folder)) {
    if (!names.contains(entry.name)) continue;
    const std::string path = fmt::format("{}/{}", folder, entry.name);
    if (entry.mayBeFolder && depth > 0) findCandidates(path, names, depth - 1, found);
    found.insert(path);
  }
}

// We do not know how each file was spelled, but the spelling is made of the parts of its path. So a
// file can take its place only if such parts lead to it from a searched folder.
std::string FileSnapshot::fingerprint(const Dependencies& dependencies) {
  const std::lock_guard lock(mutex_);
  std::string state;
  Names names;
  std::set<std::string> folders = dependencies.folders;
  for (const std::string& file : dependencies.files) {
    state += contentsHash(file);
    folders.insert(folderOf(file));
    for (const std::string_view part : split(file, '/')) names.emplace(part);
  }
  for (const std::string& probe : dependencies.probes) {
    for (const std::string_view part : split(probe, '/')) names.emplace(part);
  }
  Names candidates;
  for (const std::string& folder : folders)
    findCandidates(folder, names, kIncludeDepth, candidates);
  for (const std::string& candidate : candidates) state += candidate + '\n';
  return hashOf(state);
}

}  // namespace lockstep::compiler
