#include "isa/ptx/scopes.h"

#include <ranges>

namespace lockstep::ptx {
namespace {

Operand newRegister(Function& function, std::string_view name, const RegisterShape& shape) {
  const bool split = shape.type.bits == 128;
  if (shape.vectorLength == 1 && !split) {
    const auto index = static_cast<uint32_t>(function.registers.size());
    function.registers.push_back(shape.type);
    function.registerNames.push_back(name);
    return {.kind = Operand::Kind::Register, .index = index, .name = name};
  }
  Operand vector{.kind = Operand::Kind::Vector, .name = name};
  for (unsigned element = 0; element < shape.vectorLength * (split ? 2 : 1); ++element) {
    vector.elements.push_back(newRegister(function, name, {split ? kU64 : shape.type}));
  }
  return vector;
}

}  // namespace

void Scopes::open(Function& function) { scopes_.emplace_back().function = &function; }

void Scopes::close() {
  const Scope closed = std::move(scopes_.back());
  scopes_.pop_back();
  for (const auto& [name, use] : closed.labelUses) {
    if (const auto found = closed.labels.find(name.text); found != closed.labels.end()) {
      closed.function->labelTargets[use] = found->second;
    } else if (atModuleLevel()) {
      lexer_.fail(name.place, "there is no label '{}' in scope here", name.text);
    } else {
      scopes_.back().labelUses.emplace_back(name, use);
    }
  }
}

void Scopes::bindIn(Scope& scope, const Token& name, Operand meaning) {
  // A prototype calls all its parameters _.
  if (name.text == "_") return;
  meaning.name = name.text;
  if (!scope.names.emplace(name.text, std::move(meaning)).second) {
    lexer_.fail(name.place, "'{}' is declared twice", name.text);
  }
}

Operand Scopes::declareRegister(const Token& name, const RegisterShape& shape) {
  Operand meaning = newRegister(*scopes_.back().function, name.text, shape);
  bind(name, meaning);
  return meaning;
}

void Scopes::declareRegisters(const Token& prefix, uint32_t count, const RegisterShape& shape) {
  if (!scopes_.back().ranges.emplace(prefix.text, Range{count, shape}).second) {
    lexer_.fail(prefix.place, "the registers '{}<>' are declared twice", prefix.text);
  }
}

const Scopes::Range* Scopes::findRange(const Scope& scope, std::string_view name) {
  constexpr uint64_t kLargestWeight = 1'000'000'000;
  uint64_t number = 0;
  for (uint64_t weight = 1; weight <= kLargestWeight && !name.empty(); weight *= 10) {
    if (name.back() < '0' || name.back() > '9') break;
    number += (name.back() - '0') * weight;
    name.remove_suffix(1);
    const auto found = scope.ranges.find(name);
    if (found != scope.ranges.end() && number < found->second.count) return &found->second;
  }
  return nullptr;
}

std::optional<Operand> Scopes::find(std::string_view name) {
  for (Scope& scope : std::views::reverse(scopes_)) {
    if (const auto found = scope.names.find(name); found != scope.names.end()) return found->second;
    if (const Range* range = findRange(scope, name)) {
      return scope.names[name] = newRegister(*scope.function, name, range->shape);
    }
  }
  return {};
}

std::optional<Operand> Scopes::findInModule(std::string_view name) const {
  const auto& names = scopes_.front().names;
  const auto found = names.find(name);
  return found == names.end() ? std::nullopt : std::optional(found->second);
}

void Scopes::defineLabel(const Token& name) {
  Scope& scope = scopes_.back();
  if (!scope.labels.emplace(name.text, scope.function->statements.size()).second) {
    lexer_.fail(name.place, "the label '{}' is defined twice", name.text);
  }
}

Operand Scopes::referToLabel(const Token& name) {
  Scope& scope = scopes_.back();
  const auto use = static_cast<uint32_t>(scope.function->labelTargets.size());
  scope.function->labelTargets.push_back(0);
  scope.labelUses.emplace_back(name, use);
  return {.kind = Operand::Kind::Label, .index = use, .name = name.text};
}

}  // namespace lockstep::ptx
