#include "isa/ptx/inspect/function_code.h"

#include <algorithm>

namespace lockstep::isa {
namespace {

using Kind = ptx::Operand::Kind;

std::vector<Indices> edgesOf(const ptx::Function& function) {
  std::vector<Indices> edges;
  for (const ptx::Statement& statement : function.statements) {
    Indices& next = edges.emplace_back();
    const bool jumps = statement.name == "bra" || statement.name == "brx";
    const bool ends =
        statement.name == "ret" || statement.name == "exit" || statement.name == "trap";
    if (statement.guard || (!jumps && !ends)) next.push_back(edges.size());
    for (const ptx::Operand& operand : statement.operands) {
      if (operand.kind == Kind::Label) next.push_back(function.labelTargets[operand.index]);
      if (operand.kind != Kind::BranchTargets || !jumps) continue;
      for (const ptx::Operand& label : function.branchTables[operand.index]) {
        if (label.kind == Kind::Label) next.push_back(function.labelTargets[label.index]);
      }
    }
    std::erase(next, function.statements.size());
  }
  return edges;
}

void collectRegisters(const ptx::Operand& operand, Indices& registers) {
  if (operand.kind == Kind::Register) registers.push_back(operand.index);
  for (const ptx::Operand& element : operand.elements) collectRegisters(element, registers);
}

/// Results come first, so only the exceptions need to be known, even of instructions that the
/// virtual GPU cannot run.
bool hasResult(const ptx::Statement& statement) {
  if (statement.operands.empty()) return false;
  const Kind first = statement.operands.front().kind;
  if (statement.name == "call") return first == Kind::List;
  if (statement.name == "bar" || statement.name == "barrier") {
    return std::ranges::count(statement.modifiers, "red") != 0;
  }
  if (statement.name == "tcgen05") return std::ranges::count(statement.modifiers, "ld") != 0;
  return first != Kind::Address && statement.name != "brx" && statement.name != "nanosleep" &&
         statement.name != "stackrestore";
}

RegisterUse useOf(const ptx::Statement& statement) {
  RegisterUse use{.conditional = statement.guard.has_value()};
  if (statement.guard) collectRegisters(*statement.guard, use.reads);
  for (bool written = hasResult(statement); const ptx::Operand& operand : statement.operands) {
    collectRegisters(operand, written ? use.writes : use.reads);
    if (written && statement.name == "wgmma") collectRegisters(operand, use.reads);
    written = false;
  }
  return use;
}

}  // namespace

FunctionCode::FunctionCode(const ptx::Function& source) : function(source), graph(edgesOf(source)) {
  for (const ptx::Statement& statement : source.statements) uses.push_back(useOf(statement));
}

}  // namespace lockstep::isa
