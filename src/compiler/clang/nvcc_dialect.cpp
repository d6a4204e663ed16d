#include "compiler/clang/nvcc_dialect.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "compiler/clang/source_edits.h"
#include "compiler/clang/source_tokens.h"
#include "support/library_files.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

constexpr size_t kNone = std::string_view::npos;

struct Diagnostic {
  std::string file;
  size_t line = 0, column = 0;
  std::string_view text;
};

/// The lines of the form "file:line:column: error: text", and the notes among them.
std::vector<Diagnostic> parseDiagnostics(std::string_view output) {
  std::vector<Diagnostic> diagnostics;
  for (const std::string_view line : split(output, '\n')) {
    const size_t end = std::min(line.find(": error: "), line.find(": note: "));
    const std::vector<std::string_view> parts = split(line.substr(0, end), ':');
    if (end == kNone || parts.size() < 3) continue;
    const std::string_view lineText = parts[parts.size() - 2];
    const auto lineNumber = parseInteger<size_t>(lineText);
    const auto column = parseInteger<size_t>(parts.back());
    if (!lineNumber || !column) continue;
    diagnostics.push_back({std::string(line.substr(0, offsetOf(lineText, line) - 1)), *lineNumber,
                           *column, line.substr(end + 2)});
  }
  return diagnostics;
}

size_t startOf(const Diagnostic& place, std::string_view source) {
  size_t start = 0;
  for (size_t line = 1; line < place.line && start < source.size(); ++line) {
    start = lengthThrough(source, "\n", start);
  }
  return start + place.column - 1;
}

/// What one file needs.
struct Edits {
  using Apply = std::function<std::string(std::string_view source, size_t offset)>;
  struct Declaration {
    Diagnostic place;
    Apply apply;
  };

  bool hasRegisterNames = false;
  bool mayHaveSplitChevrons = false;
  std::map<std::pair<size_t, size_t>, Declaration> declarations;
};

using EditsByFile = std::map<std::string, Edits>;

void addEdit(EditsByFile& wanted, const Diagnostic& place, Edits::Apply apply) {
  wanted[place.file].declarations[{place.line, place.column}] = {place, std::move(apply)};
}

/// With nvcc, a function runs wherever any of its declarations says.
void mergeDeclarations(EditsByFile& wanted, const Diagnostic& error, const Diagnostic& previous) {
  const bool wouldOverload = contains(error.text, kOverloadWarning);
  const size_t middle = error.text.find(wouldOverload ? "old declaration" : "cannot overload __");
  if (middle == kNone) return;
  // A device version of a library's host function is meant to be another function.
  if (wouldOverload && (isLibraryFile(error.file) || isLibraryFile(previous.file))) return;

  const bool isKernel = contains(error.text, "__global__");
  // An unmarked declaration follows a __device__ one. One that says __host__ is met again.
  const std::string_view both = isKernel        ? "__global__"
                                : wouldOverload ? "__device__"
                                                : "__host__ __device__";
  const auto complete = [&](const Diagnostic& place, std::string_view own) {
    if (contains(own, both) || (isKernel && contains(own, "__device__"))) return;
    addEdit(wanted, place, [both](std::string_view source, size_t offset) {
      return addAttributes(source, offset, both);
    });
  };
  complete(error, error.text.substr(0, middle));
  complete(previous, error.text.substr(middle));
}

/// Without the keyword, clang reads `T::f<N>(x)` as two comparisons, and may not notice why.
bool lacksTemplateKeyword(std::string_view error) {
  return contains(error, "missing 'template' keyword") ||
         contains(error, "reference to overloaded function could not be resolved") ||
         contains(error, "reference to non-static member function must be called");
}

EditsByFile editsFor(std::string_view diagnostics) {
  EditsByFile wanted;
  Diagnostic error;
  for (const Diagnostic& diagnostic : parseDiagnostics(diagnostics)) {
    // The notes lead to the macros that the text came from, or to the earlier declaration.
    const bool isError = diagnostic.text.starts_with("error");
    if (isError) error = diagnostic;
    if (contains(error.text, "% escape")) wanted[diagnostic.file].hasRegisterNames = true;
    if (contains(error.text, "expected expression"))
      wanted[diagnostic.file].mayHaveSplitChevrons = true;
    if (contains(diagnostic.text, "initialization is not supported for __shared__"))
      addEdit(wanted, diagnostic, leaveUnconstructed);
    if (isError && contains(error.text, "reference to __") &&
        contains(error.text, "in __host__ __device__"))
      addEdit(wanted, diagnostic, inlineEnclosingFunction);
    const bool isAtError = isError || contains(diagnostic.text, "expanded from macro");
    if (isAtError && lacksTemplateKeyword(error.text))
      addEdit(wanted, diagnostic, markMemberTemplate);
    if (isAtError && contains(error.text, "use 'template' keyword to treat"))
      addEdit(wanted, diagnostic, markDependentTemplate);
    if (isAtError && contains(error.text, "missing 'typename' prior to"))
      addEdit(wanted, diagnostic, markDependentType);
    if (contains(diagnostic.text, "note: previous declaration"))
      mergeDeclarations(wanted, error, diagnostic);
  }
  return wanted;
}

}  // namespace

bool editForClang(std::string_view diagnostics, EditedSources& sources,
                  const std::function<std::string(const std::string&)>& readSource) {
  bool changed = false;
  for (const auto& [file, edits] : editsFor(diagnostics)) {
    const std::string before = sources.contains(file) ? sources.at(file) : readSource(file);
    std::string text = before;
    for (const auto& [position, edit] : std::views::reverse(edits.declarations)) {
      text = edit.apply(text, startOf(edit.place, text));
    }
    if (edits.hasRegisterNames) text = escapeRegisterNames(text);
    if (edits.mayHaveSplitChevrons) text = joinChevrons(text);
    if (text == before) continue;
    sources[file] = std::move(text);
    changed = true;
  }
  return changed;
}

}  // namespace lockstep::compiler
