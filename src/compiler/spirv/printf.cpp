// debugPrintfEXT. Each call is one line of standard output.
#include <algorithm>

#include "compiler/spirv/translation.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::compiler::spirv {
namespace {

/// As in "%5.2v3f". The value's own type says how many components it has, and how wide they are.
struct Conversion {
  std::string flags;
  char letter = 0;
};

Conversion takeConversion(std::string_view& format) {
  const auto take = [&](std::string_view letters) {
    const std::string_view taken = format.substr(0, format.find_first_not_of(letters));
    format.remove_prefix(taken.size());
    return std::string(taken);
  };
  Conversion conversion{take("-+ #0123456789.")};
  take("v234l");
  if (format.empty() || !contains("diuoxXaAeEfFgGp", format.substr(0, 1)))
    fail("the format of debugPrintfEXT has a conversion that is not known");
  conversion.letter = format[0] == 'p' ? 'x' : format[0];
  format.remove_prefix(format.starts_with("ul") ? 2 : 1);
  return conversion;
}

}  // namespace

void translatePrintf(Translation& t) {
  Builder& code = t.code;
  std::string_view rest = t.module.strings.at((*t.current)[2]);
  std::string format;
  Scalars values;
  size_t next = 3;
  while (!rest.empty()) {
    const size_t length = rest.starts_with("%%") ? 2 : std::min(rest.find('%'), rest.size());
    format += rest.substr(0, length);
    rest.remove_prefix(std::max<size_t>(length, 1));
    if (length != 0) continue;
    const auto [flags, letter] = takeConversion(rest);
    if (next == t.current->operands.size())
      fail("debugPrintfEXT has too few values for its format");
    std::vector<std::string> components;
    for (const Scalar& leaf : t.operand(next++).leaves) {
      const bool isLong = bitsOf(leaf.kind) == 64,
                 isSigned = (letter == 'd' || letter == 'i') && leaf.kind != Kind::Bool;
      const bool asFloat = !contains("diuoxX", {&letter, 1});
      if (leaf.kind >= Kind::Generic) fail("debugPrintfEXT cannot print this pointer");
      const Scalar whole = code.resize(code.bitsIn(leaf), isLong ? Kind::I64 : Kind::I32, isSigned);
      values.push_back(!asFloat ? whole
                       : isFloat(leaf.kind)
                           ? leaf
                           : code.reinterpret(whole, isLong ? Kind::F64 : Kind::F32));
      components.push_back(fmt::format("%{}{}{}", flags, isLong && !asFloat ? "ll" : "", letter));
    }
    format += join(components, ", ");
  }
  std::string operands;
  for (const Scalar& value : values) operands += ", " + value.typed();
  code.declare("declare void @lockstep_printf(ptr, ...)");
  code.emit(fmt::format("call void (ptr, ...) @lockstep_printf(ptr addrspacecast ({} to ptr){})",
                        code.addString(format.ends_with('\n') ? format : format + '\n').typed(),
                        operands));
}

}  // namespace lockstep::compiler::spirv
