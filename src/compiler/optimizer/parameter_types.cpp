#include <llvm/ADT/StringExtras.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

std::string describe(const llvm::Argument& parameter) {
  const llvm::Type* type = parameter.getType();
  if (parameter.hasByValAttr() || parameter.hasByRefAttr()) return "?";
  if (type->isPointerTy()) return "*?";
  if (type->isBFloatTy()) return "bf16";
  if (type->isIntegerTy(1)) return "i8";
  if (!type->isIntegerTy() && !type->isFloatingPointTy()) return "?";
  return (type->isIntegerTy() ? "i" : "f") + std::to_string(type->getPrimitiveSizeInBits());
}

}  // namespace

std::string takeParameterTypes(llvm::Module& module) {
  std::string lines;
  for (llvm::Function& function : module) {
    const llvm::StringRef mark = function.getFnAttribute(kParametersMark).getValueAsString();
    function.removeFnAttr(kParametersMark);
    if (!isKernel(function) || function.isDeclaration()) continue;
    llvm::SmallVector<llvm::StringRef> known;
    mark.split(known, ',');
    // An empty structure may have no parameter in LLVM.
    if (known.size() != function.arg_size())
      known.assign(function.arg_size(), mark.empty() ? "" : "?");
    std::vector<std::string> types;
    for (const auto& [type, parameter] : llvm::zip(known, function.args()))
      types.push_back(type.empty() ? describe(parameter) : type.str());
    lines +=
        std::string(kParameterTypesLine) + llvm::join(types, ",") + " " + function.getName().str();
  }
  return lines;
}

}  // namespace lockstep::compiler
