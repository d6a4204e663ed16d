#include "support/kernel_names.h"

#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

#include "support/error.h"
#include "support/text.h"

namespace lockstep {
namespace {

/// Whether `wanted` is a piece of the declaration that starts at a name, outside any brackets, and
/// ends before the template arguments, before the parameters, or at the end.
bool names(std::string_view wanted, std::string_view declaration) {
  int depth = 0;
  for (size_t at = 0; at < declaration.size(); ++at) {
    const bool startsName = depth == 0 && (at == 0 || declaration[at - 1] == ':');
    if (startsName && declaration.substr(at).starts_with(wanted)) {
      const std::string_view rest = declaration.substr(at + wanted.size());
      if (rest.empty() || rest.starts_with('<') || rest.starts_with('(')) return true;
    }
    if (declaration[at] == '<' || declaration[at] == '(') ++depth;
    if (declaration[at] == '>' || declaration[at] == ')') --depth;
  }
  return false;
}

std::string listOf(std::span<const std::string> symbols) {
  std::vector<std::string> lines;
  for (const std::string& symbol : symbols) lines.push_back("\n  " + demangle(symbol));
  std::ranges::sort(lines);
  return join(lines, "");
}

/// With all that lies within `deepest` brackets replaced by dots.
std::string cutAtDepth(std::string_view name, int deepest) {
  std::string text;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '>' || letter == ')') --depth;
    if (depth < deepest) text += letter;
    if ((letter == '<' || letter == '(') && ++depth == deepest) text += "...";
  }
  return text;
}

}  // namespace

std::string demangle(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, decltype(&std::free)> text(llvm::itaniumDemangle(name), &std::free);
  if (!text) return name;
  // The symbol of a template's kernel includes its return type.
  constexpr std::string_view kReturnType = "void ";
  const std::string_view whole = text.get();
  return std::string(whole.substr(whole.starts_with(kReturnType) ? kReturnType.size() : 0));
}

std::string abbreviate(std::string_view name, size_t most) {
  if (name.size() <= most) return std::string(name);
  std::string text = cutAtDepth(name, 1);
  for (int depth = 2;; ++depth) {
    std::string longer = cutAtDepth(name, depth);
    if (longer.size() > most || longer == text) return text;
    text = std::move(longer);
  }
}

bool namesKernel(std::string_view wanted, const std::string& symbol) {
  return wanted == symbol ||
         names(replaceAll(wanted, " ", ""), replaceAll(demangle(symbol), " ", ""));
}

bool isChosen(std::span<const std::string> wanted, const std::string& symbol) {
  return wanted.empty() || std::ranges::any_of(wanted, [&](const std::string& name) {
           return namesKernel(name, symbol);
         });
}

std::string withoutParameters(std::string_view name) {
  if (!name.ends_with(')')) return std::string(name);
  size_t end = name.size() - 1;
  for (int depth = 1; depth != 0 && end != 0;) {
    const char letter = name[--end];
    depth += letter == ')' ? 1 : letter == '(' ? -1 : 0;
  }
  return std::string(end == 0 ? name : name.substr(0, end));
}

size_t selectKernel(std::span<const std::string> symbols, std::string_view wanted) {
  if (symbols.empty()) fail("there is no kernel in this code; mark one __global__ or gpu_kernel");
  if (const auto exact = std::ranges::find(symbols, wanted); exact != symbols.end()) {
    return exact - symbols.begin();
  }
  std::vector<std::string> matches;
  for (const std::string& symbol : symbols) {
    if (wanted.empty() || namesKernel(wanted, symbol)) matches.push_back(symbol);
  }
  if (matches.size() == 1) return std::ranges::find(symbols, matches.front()) - symbols.begin();
  if (matches.empty()) fail("there is no kernel '{}'; choose one of:{}", wanted, listOf(symbols));
  if (wanted.empty()) fail("there are several kernels; name one of:{}", listOf(matches));
  fail("several kernels are called '{}'; choose one of:{}", wanted, listOf(matches));
}

}  // namespace lockstep
