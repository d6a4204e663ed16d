// LLVM 22 prints three things that LLVM 21 cannot read. All are hints to the optimiser, which has
// run already, so they can be left out. The printer puts each instruction and each attribute group
// on a line of its own, which keeps the users' strings out of reach of these edits.
#include "compiler/backend/older_llc.h"

#include <algorithm>

#include "compiler/tools.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

/// The lifetime intrinsics lost their size operand in LLVM 22.
bool isLifetimeMarker(std::string_view line) {
  line = trim(line);
  if (line.starts_with("tail ")) line.remove_prefix(std::string_view("tail ").size());
  return line.starts_with("call void @llvm.lifetime.") ||
         line.starts_with("declare void @llvm.lifetime.");
}

/// Drops the "target_mem0: none" and the like from memory(...).
std::string withoutTargetMemory(std::string line) {
  for (size_t at; (at = line.find("target_mem")) != std::string::npos;) {
    size_t end = std::min(line.find_first_of(",)", at), line.size());
    if (line[at - 1] != '(') {
      at -= std::string_view(", ").size();
    } else if (line[end] == ',') {
      end += std::string_view(", ").size();
    } else {
      return line.replace(at, end - at, "inaccessiblemem: readwrite");
    }
    line.erase(at, end - at);
  }
  return line;
}

}  // namespace

std::string textForLlc(std::string_view text, unsigned version) {
  if (version >= kLlvmVersion) return std::string(text);
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("attributes #") || line.starts_with("; Function Attrs:")) {
      // Attributes with free text come last, in quotes.
      const size_t quote = std::min(line.find('"'), line.size());
      lines.push_back(
          withoutTargetMemory(replaceAll(line.substr(0, quote), " nocreateundeforpoison", ""))
              .append(line.substr(quote)));
    } else if (!isLifetimeMarker(line)) {
      lines.emplace_back(line);
    }
  }
  return join(lines, "\n");
}

}  // namespace lockstep::compiler
