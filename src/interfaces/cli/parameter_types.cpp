#include "interfaces/cli/parameter_types.h"

#include <algorithm>
#include <array>
#include <set>

#include "support/error.h"
#include "support/kernel_names.h"
#include "support/text.h"

namespace lockstep::cli {
namespace {

constexpr size_t kNone = std::string_view::npos;

/// The name of a number, or of one of CUDA's vectors of them, in the demangler's spelling.
std::string numberOf(std::string_view type) {
  constexpr auto kNumbers = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"bool", "i8"},
      {"char", "i8"},
      {"short", "i16"},
      {"int", "i32"},
      {"long", "i64"},
      {"long long", "i64"},
      {"longlong", "i64"},
      {"__half", "f16"},
      {"_Float16", "f16"},
      {"__nv_bfloat16", "bf16"},
      {"std::complex<float>", "f32"},
      {"std::complex<double>", "f64"},
      {"float", "f32"},
      {"double", "f64"},
  });
  for (const std::string_view sign : {"unsigned ", "signed ", "u"}) {
    if (type.starts_with(sign)) type.remove_prefix(sign.size());
  }
  for (const auto& [name, number] : kNumbers) {
    if (type.starts_with(name) && (type == name || isAmong(type.substr(name.size()), "2 3 4")))
      return std::string(number);
  }
  return "?";
}

std::vector<std::string> typesInDeclaration(std::string_view declaration) {
  if (!declaration.ends_with(')')) return {};
  std::vector<std::string> types;
  size_t end = declaration.size() - 1;
  for (size_t at = end, depth = 0; at-- != 0;) {
    const char letter = declaration[at];
    if (depth != 0 || (letter != ',' && letter != '(')) {
      depth += letter == ')' || letter == '>' ? 1 : letter == '(' || letter == '<' ? -1 : 0;
      continue;
    }
    std::string type(trim(declaration.substr(at + 1, end - at - 1)));
    for (const char* qualifier : {" const", " volatile", " restrict"})
      type = replaceAll(type, qualifier, "");
    if (const size_t rows = type.find(" (*) ["); rows != kNone) type.replace(rows, kNone, "*");
    const bool isAddress = type.ends_with('*') || type.ends_with('&');
    if (isAddress) type.pop_back();
    types.insert(types.begin(), (isAddress ? "*" : "") + numberOf(type));
    if (letter == '(') break;
    end = at;
  }
  return types;
}

/// Only floats and 32-bit integers are told from raw bits there.
std::vector<std::string> typesInPtx(std::string_view ptx, const std::string& symbol) {
  const size_t start = ptx.find(fmt::format(".entry {}(", symbol));
  if (start == kNone) return {};
  std::vector<std::string> types;
  for (const std::string_view parameter :
       split(ptx.substr(start, ptx.find(')', start) - start), ',')) {
    types.emplace_back(contains(parameter, "[") || contains(parameter, "/")         ? "?"
                       : contains(parameter, ".f32")                                ? "f32"
                       : contains(parameter, ".f64")                                ? "f64"
                       : contains(parameter, ".u32") || contains(parameter, ".s32") ? "i32"
                                                                                    : "?");
  }
  return types;
}

bool serves(const ElementType& type, std::string_view wanted) {
  // NumPy has no bf16 of its own, so those are often kept as integers.
  const bool isInteger = type.kind == 'b' || type.kind == 'i' || type.kind == 'u';
  if (wanted == "?" || (isInteger && type.size == 2 && wanted == "bf16")) return true;
  if (type.kind == 'c') return wanted == fmt::format("f{}", type.size * 4);
  return wanted == (isInteger ? fmt::format("i{}", type.size * 8) : type.name);
}

using Kinds = std::set<std::string_view>;

Kinds kindsIn(std::string_view type) {
  const std::vector<std::string_view> numbers =
      split(type.substr(type.starts_with('*') ? 1 : 0), '+');
  return {numbers.begin(), numbers.end()};
}

bool servesOneOf(const ElementType& type, const Kinds& kinds) {
  // Bytes are the only way to give structures of several types.
  return (type.name == "u8" && kinds.size() > 1) ||
         std::ranges::any_of(kinds, [&](std::string_view kind) { return serves(type, kind); });
}

std::string describe(std::string_view parameter) {
  const Kinds kinds = kindsIn(parameter);
  if (!parameter.starts_with('*')) return replaceAll(parameter, "+", ",");
  if (kinds.contains("?")) return "a buffer";
  return "a buffer of " + join(std::vector<std::string>(kinds.begin(), kinds.end()), " and ");
}

}  // namespace

std::vector<std::string> parameterTypesOf(const std::string& symbol, const Compiled& module) {
  if (module.parameterTypes.contains(symbol)) return module.parameterTypes.at(symbol);
  const std::vector<std::string> types = typesInDeclaration(demangle(symbol));
  return types.empty() ? typesInPtx(module.bytes, symbol) : types;
}

void requireFit(std::string_view parameter, const Scalar& scalar) {
  const std::vector<ElementType>& fields = scalar.fields;
  const std::vector<std::string_view> numbers = split(parameter, '+');
  const auto isOfAKind = [&](const ElementType& field) {
    return servesOneOf(field, kindsIn(parameter));
  };
  const bool fits = parameter.starts_with('*')
                        ? serves(fields.front(), "i64") && scalar.bytes == std::vector<std::byte>(8)
                    : numbers.size() == fields.size() && !contains(parameter, "?")
                        ? std::ranges::equal(fields, numbers, serves)
                        : std::ranges::all_of(fields, isOfAKind);
  if (!fits) fail("the kernel takes {} here", describe(parameter));
}

void requireFit(std::string_view parameter, const Array& array) {
  // An integer may hold an address.
  if (parameter == "?" || parameter == "i64") return;
  if (!parameter.starts_with('*'))
    fail("the kernel takes {} here, not a buffer", describe(parameter));
  if (servesOneOf(array.type, kindsIn(parameter))) return;
  fail(
      "the kernel takes {} here, not one of {}; in NumPy, astype() converts the values and view() "
      "keeps the bytes",
      describe(parameter), array.type.name);
}

}  // namespace lockstep::cli
