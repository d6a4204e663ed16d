#include "compiler/clang/prelude.h"

#include <algorithm>
#include <cctype>

#include "compiler/clang/leading_includes.h"
#include "support/error.h"
#include "support/installation.h"

namespace lockstep::compiler {
namespace {

const Prelude kUncompiled{.options = {"-include", "lockstep/implicit.h"}};

/// Adds `includes` to a precompiled prelude, or to an empty one. Empty if it cannot be kept.
std::optional<Prelude> precompile(Session& session, Command command, const Prelude& base,
                                  const Command& includes, const std::string& title) {
  append(command, base.options);
  append(command, includes);
  append(command, {"-S", "-emit-llvm", "-Xclang", "-emit-pch", "-fpch-instantiate-templates",
                   "-Xclang", "-fno-pch-timestamp", shareFolder() / "empty.cu"});
  const Cache& cache = session.cache();
  const auto make = [&] {
    StageResult result = runClang(session, command);
    result.product = cache.storeFile(result.product);
    result.dependencies.files.insert(base.dependencies.files.begin(),
                                     base.dependencies.files.end());
    return result;
  };
  const auto isUsable = [&](const std::string& file) { return cache.holdsFile(file); };
  StageResult made = session.run({title, keyOf(command), make, isUsable});
  if (made.product.empty()) return std::nullopt;
  // We compare the headers' contents; clang would compare their times.
  return Prelude{
      {"-Xclang", "-include-pch", "-Xclang", made.product, "-Xclang", "-fno-validate-pch"},
      std::move(made.dependencies)};
}

/// The implicit header serves all sources, so each source's own headers go on top of it.
Prelude precompileInLayers(Session& session, const Command& command, const Input& input,
                           Side side) {
  const std::optional<Prelude> implicit =
      precompile(session, command, {}, kUncompiled.options,
                 fmt::format("precompile the implicit header ({})", nameOf(side)));
  if (!implicit) return kUncompiled;

  Command includes;
  bool allKnown = true;
  for (const std::string& header : leadingLibraryHeaders(input.contents)) {
    append(includes, {"-include", header});
    allKnown &= std::ranges::any_of(implicit->dependencies.files, [&](const std::string& file) {
      return file.ends_with("/" + header);
    });
  }
  // A file that the user forces in comes before the source's own headers, and may configure them.
  if (allKnown || !forcedIncludes(session).empty()) return *implicit;
  try {
    return precompile(session, command, *implicit, includes,
                      fmt::format("precompile the headers of {} ({})", input.name, nameOf(side)))
        .value_or(*implicit);
  } catch (const Error&) {
    // The source itself will fail too, with the place of the #include.
    return *implicit;
  }
}

bool containsIdentifier(std::string_view text, std::string_view name) {
  const auto continuesAt = [&](size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    if (!continuesAt(at - 1) && !continuesAt(at + name.size())) return true;
  }
  return false;
}

/// Whether the project's macros or header folders could make these headers mean something else.
bool mayAffect(const Command& project, const Dependencies& headers) {
  if (project.empty()) return false;
  Dependencies widened = headers;
  widened.folders.merge(searchedFolders(project));
  if (FileSnapshot snapshot; snapshot.fingerprint(widened) != snapshot.fingerprint(headers))
    return true;

  const std::set<std::string> macros = valuesOf(project, {"-D", "-U"});
  return !macros.empty() && std::ranges::any_of(headers.files, [&](const std::string& file) {
    const std::string text = readFile(file);
    return std::ranges::any_of(macros, [&](std::string_view macro) {
      return containsIdentifier(text, macro.substr(0, macro.find_first_of("=(")));
    });
  });
}

}  // namespace

Prelude preludeFor(Session& session, const Input& input, Side side) {
  if (session.cache().folder().empty()) return kUncompiled;
  Command command = clangCommand(session, input, side);
  Prelude shared = precompileInLayers(session, command, input, side);
  if (!mayAffect(projectOptions(session), shared.dependencies)) return shared;
  append(command, projectOptions(session));
  Prelude own = precompileInLayers(session, command, input, side);
  own.holdsProjectMacros = own.options != kUncompiled.options;
  return own;
}

}  // namespace lockstep::compiler
