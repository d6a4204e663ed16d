#include <charconv>

#include "compiler/spirv/translation.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::compiler::spirv {
namespace {

using namespace spv;

std::optional<Scalar> parseFloat(std::string_view text, Kind kind) {
  const char* end = std::to_address(text.end());
  double value = 0;
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
  return error == std::errc() && stop == end ? std::optional(real(kind, value)) : std::nullopt;
}

std::optional<Scalar> parseValue(std::string_view text, const Type& type) {
  if (text.starts_with("0x")) {
    const std::optional<uint64_t> bits = parseInteger<uint64_t>(text.substr(2), 16);
    if (!bits) return std::nullopt;
    return constant(type.kind, type.kind == Kind::Bool ? std::min<uint64_t>(*bits, 1) : *bits);
  }
  if (isFloat(type.kind)) return parseFloat(text, type.kind);
  if (type.kind == Kind::Bool && isAmong(text, "false true"))
    return constant(type.kind, text == "true" ? 1 : 0);
  if (type.isSigned) {
    const std::optional<int64_t> value = parseInteger<int64_t>(text);
    const Scalar result = constant(type.kind, value.value_or(0));
    return result.signedValue() == value ? std::optional(result) : std::nullopt;
  }
  const std::optional<uint64_t> value = parseInteger<uint64_t>(text);
  const Scalar result = constant(type.kind, value.value_or(0));
  return result.bits == value ? std::optional(result) : std::nullopt;
}

bool defineScalar(Translation& t, uint64_t bits) {
  const std::map<uint32_t, std::string>& given = t.request.options.constants;
  const std::optional<uint32_t> id = t.module.decoration(t.current->result, DecorationSpecId);
  if (!id || !given.contains(*id)) return t.define({constant(t.resultKind(), bits)});
  const Type& type = t.resultType();
  const std::optional<Scalar> value = parseValue(given.at(*id), type);
  if (!value) {
    fail("specialisation constant {} is {}, and cannot be '{}'", *id,
         type.kind == Kind::Bool ? "true or false"
                                 : fmt::format("of type {}{}",
                                               isFloat(type.kind) ? 'f'
                                               : type.isSigned    ? 'i'
                                                                  : 'u',
                                               bitsOf(type.kind)),
         given.at(*id));
  }
  return t.define({*value});
}

}  // namespace

bool translateConstant(Translation& t) {
  const Instruction& in = *t.current;
  switch (in.op) {
    case OpConstantTrue:
    case OpSpecConstantTrue:
      return defineScalar(t, 1);
    case OpConstantFalse:
    case OpSpecConstantFalse:
      return defineScalar(t, 0);
    case OpConstant:
    case OpSpecConstant:
      return defineScalar(t, in[0] | (in.operands.size() > 1 ? uint64_t{in[1]} << 32 : 0));
    case OpConstantNull:
    case OpUndef: {
      Scalars zeros;
      for (const Kind kind : t.types.leavesOf(t.resultType())) zeros.push_back(constant(kind, 0));
      return t.define(std::move(zeros));
    }
    case OpSpecConstantOp: {
      const std::span<const uint32_t> rest = in.from(1);
      const Instruction inner{static_cast<Op>(in[0]),     in.type, in.result,
                              {rest.begin(), rest.end()}, in.ids,  in.line};
      try {
        translate(t, inner);
      } catch (...) {
        t.current = &in;
        throw;
      }
      return true;
    }
    default:
      return false;
  }
}

}  // namespace lockstep::compiler::spirv
