#include "isa/ptx/validation.h"

#include <unordered_set>

#include "support/bits.h"
#include "support/error.h"
#include "support/text.h"
#include "target/ptx_requirements.h"
#include "target/target.h"

namespace lockstep::ptx {
namespace {

std::string versionText(unsigned version) {
  return fmt::format("{}.{}", version / 10, version % 10);
}

class RequirementChecker {
 public:
  explicit RequirementChecker(const Syntax& syntax) : syntax_(syntax), seen_(syntax.files.size()) {}

  void check(const Statement& statement) {
    const std::string_view last =
        statement.modifiers.empty() ? statement.name : statement.modifiers.back();
    check(statement.place, {statement.name.begin(), last.end()}, statement.name,
          statement.modifiers);
    for (const Operand& operand : statement.operands) {
      if (operand.kind == Operand::Kind::Special)
        check(statement.place, operand.name, operand.name, {});
    }
  }

  const std::vector<std::string>& problems() const { return problems_; }

 private:
  void check(const Place& place, std::string_view spelling, std::string_view name,
             std::span<const std::string_view> modifiers) {
    if (!seen_[place.file].insert(spelling).second) return;
    const SourceFile& file = syntax_.files[place.file];
    const PtxRequirement needed = ptxRequirementOf(name, modifiers);
    const auto refuse = [&](const std::string& wanted, std::string_view directive,
                            std::string_view given) {
      const std::string text = fmt::format("'{}' needs {}, but this file's {} is {}", spelling,
                                           wanted, directive, given);
      problems_.emplace_back(Error(syntax_.locate(place), text).what());
    };
    const unsigned number = architectureNumberOf(file.target);
    const bool hasSuffix = file.target.ends_with('a') || file.target.ends_with('f');
    if (needed.lastTarget != 0 &&
        (!hasSuffix || number < needed.target || number > needed.lastTarget)) {
      refuse(fmt::format("{}sm_{}a", needed.lastTarget == needed.target ? "" : "a target such as ",
                         needed.target),
             ".target", file.target);
    } else if (needed.target > number) {
      refuse(fmt::format("sm_{} or later", needed.target), ".target", file.target);
    } else if (needed.version > file.version) {
      refuse("PTX " + versionText(needed.version) + " or later", ".version",
             versionText(file.version));
    }
  }

  const Syntax& syntax_;
  std::vector<std::unordered_set<std::string_view>> seen_;  ///< In each file.
  std::vector<std::string> problems_;
};

}  // namespace

void requireKnownToTarget(const Syntax& syntax) {
  for (const SourceFile& file : syntax.files) {
    const Target* target = findTarget(file.target);
    if (target == nullptr || target->ptxVersion <= file.version) continue;
    failAt({file.name}, ".target {} needs PTX {} or later, but this file's .version is {}",
           file.target, versionText(target->ptxVersion), versionText(file.version));
  }
  RequirementChecker checker(syntax);
  for (const Function& function : syntax.functions) {
    for (const Statement& statement : function.statements) checker.check(statement);
  }
  if (!checker.problems().empty()) throw Error::fromDiagnostics(join(checker.problems(), "\n"));
}

void requireConstantsFit(const Syntax& syntax) {
  uint64_t end = 0;
  for (const Variable& variable : syntax.variables) {
    if (variable.space != StateSpace::Const || !variable.isDefined()) continue;
    end = alignUp(end, variable.alignment) + variable.size;
    if (end <= kMostConstantBytes) continue;
    failAt(syntax.locate(variable.place),
           "with '{}', constant memory takes {} bytes, and the limit is {}", variable.name, end,
           kMostConstantBytes);
  }
}

void requireKernelFits(const Syntax& syntax, const Function& kernel, const ir::KernelInfo& info) {
  const SourceFile& file = syntax.files[kernel.place.file];
  const Target* known = findTarget(file.target);
  const bool isOld = architectureNumberOf(file.target) < allTargets().front().number();
  const Target& target = known != nullptr ? *known : isOld ? allTargets().front() : defaultTarget();
  const auto limit = [&](uint64_t bytes, uint64_t most, const char* what,
                         const std::string& scope) {
    if (bytes <= most) return;
    failAt(syntax.locate(kernel.place),
           "kernel '{}' has {} bytes of {}, and the limit for {} is {}", kernel.name, bytes, what,
           scope, most);
  };
  limit(info.staticSharedBytes, target.mostStaticSharedBytes(), "static shared memory",
        std::string(file.target));
  if (info.parameters.empty()) return;
  const uint64_t bytes = uint64_t{info.parameters.back().offset} + info.parameters.back().size;
  limit(bytes, target.mostParameterBytes(), "parameters", std::string(file.target));
  if (file.version < kLargeParametersPtxVersion)
    limit(bytes, kMostSmallParameterBytes, "parameters", "PTX " + versionText(file.version));
}

}  // namespace lockstep::ptx
