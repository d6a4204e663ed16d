// Front ends that cannot put dots in a name write llvm_nvvm_read_ptx_sreg_tid_x. Some real names
// hold underscores of their own, so the way back is a look-up in LLVM's table with the dots
// flattened, which causes no collisions.
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/AutoUpgrade.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Intrinsics.h>

#include "compiler/optimizer/passes.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

using llvm::Intrinsic::ID;

std::string flatten(std::string_view name) { return replaceAll(name, ".", "_"); }

bool isGpuIntrinsicName(std::string_view name) {
  const std::string flat = flatten(name);
  return flat.starts_with("llvm_nvvm_") || flat.starts_with("llvm_amdgcn_");
}

std::string show(const llvm::Type& type) {
  std::string text;
  llvm::raw_string_ostream(text) << type;
  return text;
}

class IntrinsicTable {
 public:
  IntrinsicTable() {
    for (ID id = 1; id < llvm::Intrinsic::num_intrinsics; ++id) {
      const llvm::StringRef name = llvm::Intrinsic::getBaseName(id);
      if (isGpuIntrinsicName(name)) ids_.emplace(flatten(name), id);
    }
  }

  /// An overloaded intrinsic may be followed by its types, as in llvm_amdgcn_readlane_i32.
  std::optional<ID> find(const std::string& flat) const {
    for (size_t end = flat.size(); end != std::string::npos; end = flat.rfind('_', end - 1)) {
      const auto found = ids_.find(flat.substr(0, end));
      if (found == ids_.end()) continue;
      const bool fits = end == flat.size() || (llvm::Intrinsic::isOverloaded(found->second) &&
                                               areTypeNames(flat.substr(end + 1)));
      if (fits) return found->second;
    }
    return std::nullopt;
  }

  std::string nearestTo(const std::string& name) const {
    std::vector<std::string> names;
    names.reserve(ids_.size());
    for (const auto& [flat, id] : ids_) {
      names.push_back(name.starts_with("llvm.") ? llvm::Intrinsic::getBaseName(id).str() : flat);
    }
    return std::string(nearest(name, names));
  }

 private:
  static bool areTypeNames(const std::string& suffix) {
    return llvm::all_of(split(suffix, '_'), [](std::string_view part) {
      return !part.empty() && llvm::isDigit(part.back()) && contains("bfipv", part.substr(0, 1));
    });
  }

  std::map<std::string, ID> ids_;
};

void replaceByIntrinsic(llvm::Function& function, ID id) {
  llvm::SmallVector<llvm::Type*> overloads;
  if (!llvm::Intrinsic::getIntrinsicSignature(id, function.getFunctionType(), overloads)) {
    const std::string wanted = llvm::Intrinsic::isOverloaded(id)
                                   ? "another type"
                                   : show(*llvm::Intrinsic::getType(function.getContext(), id));
    failAt(firstUseOf(function), "'{}' is declared as {}, but {} has {}", function.getName().str(),
           show(*function.getFunctionType()), llvm::Intrinsic::getBaseName(id).str(), wanted);
  }
  function.replaceAllUsesWith(
      llvm::Intrinsic::getOrInsertDeclaration(function.getParent(), id, overloads));
  function.eraseFromParent();
}

/// LLVM rewrites the calls of intrinsics that it has retired, such as llvm.nvvm.barrier0.
bool upgradeRetiredIntrinsic(llvm::Function& function) {
  const std::string written = function.getName().str();
  const std::string dotted = replaceAll(written, "_", ".");
  function.setName(dotted);
  llvm::Function* replacement = nullptr;
  if (function.getName() != dotted || !llvm::UpgradeIntrinsicFunction(&function, replacement)) {
    function.setName(written);
    return false;
  }
  for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(user))
      llvm::UpgradeIntrinsicCall(call, replacement);
  }
  if (function.use_empty() && replacement != &function) function.eraseFromParent();
  return true;
}

void rejectOtherVendor(const llvm::Function& function) {
  const bool forAmd = flatten(function.getName()).starts_with("llvm_amdgcn_");
  if (forAmd == isAmd(*function.getParent()) || function.use_empty()) return;
  failAt(firstUseOf(function), "'{}' exists only on {} GPUs; build with --target {}",
         function.getName().str(), forAmd ? "AMD" : "NVIDIA", forAmd ? "gfx1100" : "sm_80");
}

}  // namespace

void resolveIntrinsics(llvm::Module& module) {
  std::vector<llvm::Function*> unresolved;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() || !isGpuIntrinsicName(function.getName())) continue;
    rejectOtherVendor(function);
    if (function.getIntrinsicID() == llvm::Intrinsic::not_intrinsic)
      unresolved.push_back(&function);
  }
  if (unresolved.empty()) return;

  const IntrinsicTable table;
  for (llvm::Function* function : unresolved) {
    const std::string name = function->getName().str();
    if (const std::optional<ID> id = table.find(flatten(name))) {
      replaceByIntrinsic(*function, *id);
    } else if (!upgradeRetiredIntrinsic(*function)) {
      failAt(firstUseOf(*function), "unknown intrinsic '{}'; did you mean '{}'?", name,
             table.nearestTo(name));
    }
  }
}

}  // namespace lockstep::compiler
