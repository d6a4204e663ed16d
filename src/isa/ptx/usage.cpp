#include "isa/ptx/usage.h"

#include <algorithm>

#include "isa/ptx/ranks.h"
#include "isa/ptx/special_registers.h"
#include "support/bits.h"

namespace lockstep::ptx {
namespace {

bool accessesParameter(const Statement& statement) {
  return (statement.name == "ld" || statement.name == "st") &&
         std::ranges::any_of(statement.modifiers,
                             [](std::string_view word) { return word.starts_with("param"); });
}

class UsageFinder {
 public:
  explicit UsageFinder(const Syntax& syntax) : syntax_(syntax) {}

  Usage find() && {
    for (const Function& function : syntax_.functions) {
      usage_.functions.emplace_back();
      for (const Statement& statement : function.statements) visit(function, statement);
    }
    for (const Variable& variable : syntax_.variables) {
      for (const InitialAddress& address : variable.addresses) {
        if (address.target.kind == Operand::Kind::Function) takeAddress(address.target.index);
      }
    }
    for (const uint32_t index : addressed_) {
      usage_.indirectTargets[shapeOf(syntax_.functions[index].signature)].insert(index);
    }
    return std::move(usage_);
  }

 private:
  FunctionUsage& current() { return usage_.functions.back(); }

  bool isCallable(uint32_t index) const {
    return syntax_.functions[index].isDefined && !syntax_.functions[index].isKernel;
  }

  void takeAddress(uint32_t function) {
    if (isCallable(syntax_.resolve(function))) addressed_.insert(syntax_.resolve(function));
  }

  void visit(const Function& function, const Statement& statement) {
    if (statement.name == "alloca" || statement.name == "stacksave" ||
        statement.name == "stackrestore") {
      current().movesStack = true;
    }
    current().seesRanks |= seesRanks(statement);
    if (statement.name != "call") {
      for (const Operand& operand : statement.operands)
        visit(operand, accessesParameter(statement));
    } else if (const auto site = callSiteOf(syntax_, function, statement)) {
      visitCall(*site);
    }
  }

  void visitCall(const CallSite& site) {
    const std::vector<Formal>& formals = site.signature->parameters;
    for (size_t index = 0; index < site.arguments.size(); ++index) {
      visit(site.arguments[index], index >= formals.size() || !formals[index].isUnsized);
    }
    if (!site.isDirect()) {
      current().indirectCalls.insert(shapeOf(*site.signature));
    } else if (const uint32_t callee = syntax_.resolve(site.callee->index); isCallable(callee)) {
      current().callees.insert(callee);
    }
  }

  /// `byValue` says that a parameter named here needs no address.
  void visit(const Operand& operand, bool byValue) {
    for (const Operand& element : operand.elements) visit(element, byValue);
    if (operand.kind == Operand::Kind::Function) takeAddress(operand.index);
    if (operand.kind == Operand::Kind::Special) {
      current().readsLaunchTail |= isInLaunchTail(operand.name);
      current().usesReservedShared |= isAboutReservedShared(operand.name);
    }
    if (operand.kind != Operand::Kind::Variable) return;
    const StateSpace space = syntax_.variables[operand.index].space;
    if (space == StateSpace::Shared) current().sharedVariables.insert(operand.index);
    if (space == StateSpace::Local ||
        (space == StateSpace::CallParameter && (!byValue || !operand.elements.empty()))) {
      addToFrame(operand.index);
    }
  }

  void addToFrame(uint32_t index) {
    Frame& frame = current().frame;
    const Variable& variable = syntax_.variables[index];
    // A parameter is copied in whole pieces.
    const uint64_t granule = variable.space == StateSpace::CallParameter ? 8 : 1;
    const uint64_t alignment = std::max(variable.alignment, granule);
    const uint64_t offset = alignUp(frame.bytes, alignment);
    if (!frame.offsets.emplace(index, offset).second) return;
    frame.bytes = offset + alignUp(variable.size, granule);
    frame.alignment = std::max(frame.alignment, alignment);
  }

  const Syntax& syntax_;
  Usage usage_;
  std::set<uint32_t> addressed_;
};

}  // namespace

Usage findUsage(const Syntax& syntax) { return UsageFinder(syntax).find(); }

}  // namespace lockstep::ptx
