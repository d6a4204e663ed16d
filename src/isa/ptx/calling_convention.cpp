#include "isa/ptx/calling_convention.h"

#include <utility>

#include "support/bits.h"

namespace lockstep::ptx {
namespace {

/// The signature that a function, a prototype or a table of functions stands for.
const Signature* signatureOf(const Syntax& syntax, const Function& caller, const Operand& operand) {
  if (operand.kind == Operand::Kind::Prototype) return &caller.prototypes[operand.index];
  if (operand.kind == Operand::Kind::Function) {
    return &syntax.functions[syntax.resolve(operand.index)].signature;
  }
  if (operand.kind != Operand::Kind::Variable) return nullptr;
  const auto& table = syntax.variables[operand.index].addresses;
  if (table.empty() || table.front().target.kind != Operand::Kind::Function) return nullptr;
  return signatureOf(syntax, caller, table.front().target);
}

}  // namespace

std::vector<ir::Type> piecesOf(uint64_t bytes) {
  return bytes == 8 ? std::vector{ir::Type::B64}
                    : std::vector(divideRoundingUp(bytes, 4), ir::Type::B32);
}

std::vector<ir::Type> piecesOf(const Formal& formal) {
  if (formal.isUnsized) return {ir::Type::B32};
  return formal.type.isPredicate() ? std::vector{ir::Type::B1} : piecesOf(formal.bytes);
}

std::vector<ir::Type> piecesOf(std::span<const Formal> formals) {
  std::vector<ir::Type> all;
  for (const Formal& formal : formals) {
    for (const ir::Type piece : piecesOf(formal)) all.push_back(piece);
  }
  return all;
}

CallShape shapeOf(const Signature& signature) {
  return {piecesOf(signature.parameters), piecesOf(signature.results)};
}

std::optional<CallSite> callSiteOf(const Syntax& syntax, const Function& caller,
                                   const Statement& call) {
  std::span<const Operand> rest = call.operands;
  const auto take = [&]() -> const Operand& {
    return std::exchange(rest, rest.subspan(1)).front();
  };
  const auto atList = [&] { return !rest.empty() && rest.front().kind == Operand::Kind::List; };
  CallSite site;
  if (atList()) site.results = take().elements;
  if (rest.empty()) return {};
  site.callee = &take();
  if (atList()) site.arguments = take().elements;
  if (rest.size() != (site.isDirect() ? 0 : 1)) return {};
  site.signature = signatureOf(syntax, caller, site.isDirect() ? *site.callee : take());
  return site.signature != nullptr ? std::optional(site) : std::nullopt;
}

}  // namespace lockstep::ptx
