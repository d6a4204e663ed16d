// What the kernels reach, and the error for what they must not.
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/rust/passes/steps.h"
#include "support/error.h"

namespace lockstep::compiler::rust {
namespace {

void reach(llvm::Value* value, const Reference& reference, Reached& reached) {
  if (auto* global = llvm::dyn_cast<llvm::GlobalValue>(value)) {
    reached.insert({global, reference});
  } else if (auto* constant = llvm::dyn_cast<llvm::Constant>(value)) {
    for (llvm::Value* part : constant->operands()) reach(part, reference, reached);
  }
}

/// Whether one of the paths in a demangled name starts with `root`.
bool mentions(llvm::StringRef path, llvm::StringRef root) {
  for (size_t at = path.find(root); at != llvm::StringRef::npos; at = path.find(root, at + 1)) {
    if (at == 0 || llvm::StringRef("<([&* ").contains(path[at - 1])) return true;
  }
  return false;
}

std::string_view adviceFor(std::string_view service) {
  if (service == "the heap") return "use arrays, or buffers that the host allocates";
  if (service == "input or output") return "to print, use lockstep::println!";
  return "only `core` and the maths of `std` work in a kernel";
}

[[noreturn]] void reject(const Reached& reached, Reference last, const std::string& callee,
                         std::string_view service) {
  std::string path;
  SourceLocation place{last.from->getParent()->getModuleIdentifier()};
  std::string kernel;
  for (std::string name = callee; last.from != nullptr; last = reached.lookup(last.from)) {
    const bool isUsers = last.at != nullptr && isUsersCode(*last.at->getFunction());
    const SourceLocation line = isUsers ? locationOf(*last.at) : SourceLocation{};
    if (place.line == 0 && line.line != 0) place = line;
    const std::string where = line.line != 0 ? fmt::format(" at {}:{}", line.file, line.line) : "";
    // The tables that lead to a method have no names worth showing.
    if (!name.empty()) path.insert(0, fmt::format("\n  -> {}{}", name, where));
    kernel =
        std::exchange(name, last.from->hasPrivateLinkage() ? "" : pathOf(last.from->getName()));
  }
  failAt(place, "kernel '{}' uses {}, which a GPU lacks; {}. The path of calls:{}", kernel, service,
         adviceFor(service), path);
}

void rejectHostAssembly(llvm::Function& function, const Reached& reached) {
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || !call->isInlineAsm()) continue;
    // black_box is assembly without text.
    if (llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString().empty()) continue;
    reject(reached, {&function, call}, "asm!", "the host's instructions");
  }
}

}  // namespace

std::vector<llvm::CallInst*> marks(llvm::Module& module, llvm::StringRef name) {
  std::vector<llvm::CallInst*> calls;
  const llvm::Function* mark = module.getFunction("lockstep.rust." + name.str());
  if (mark == nullptr) return calls;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (call != nullptr && call->getCalledOperand() == mark) calls.push_back(call);
    }
  }
  return calls;
}

Reached reachedFromKernels(llvm::Module& module) {
  Reached reached;
  for (llvm::CallInst* mark : marks(module, "begin_kernel")) reached[mark->getFunction()] = {};
  for (size_t next = 0; next < reached.size(); ++next) {
    llvm::GlobalValue* value = reached.begin()[next].first;
    if (auto* function = llvm::dyn_cast<llvm::Function>(value)) {
      for (llvm::Instruction& instruction : llvm::instructions(*function)) {
        for (llvm::Value* used : instruction.operands())
          reach(used, {value, &instruction}, reached);
      }
    } else {
      for (llvm::Value* contents : value->operands()) reach(contents, {value}, reached);
    }
  }
  return reached;
}

std::string pathOf(llvm::StringRef symbol) {
  const std::string demangled = llvm::demangle(symbol);
  llvm::StringRef path = demangled;
  path.consume_front("__rustc::");
  // The older mangling ends in a hash.
  if (symbol.starts_with("_ZN")) path = path.substr(0, path.rfind("::h"));
  return path.str();
}

std::string_view hostServiceOf(llvm::StringRef symbol) {
  if (symbol.starts_with("llvm.x86.") || symbol.starts_with("llvm.aarch64.")) {
    return "the host's instructions";
  }
  const std::string path = pathOf(symbol);
  for (const char* root : {"std::io::", "std::fs::", "std::net::"}) {
    if (mentions(path, root)) return "input or output";
  }
  if (mentions(path, "alloc::") ||
      (path.starts_with("__rust_") && path.find("alloc") != path.npos)) {
    return "the heap";
  }
  return mentions(path, "std::") ? "the operating system" : "";
}

bool isUsersCode(const llvm::Function& function) {
  const llvm::DIScope* scope = function.getSubprogram();
  if (scope == nullptr) return false;
  while (llvm::isa_and_present<llvm::DINamespace>(scope->getScope())) scope = scope->getScope();
  return !llvm::is_contained<llvm::StringRef>({"core", "alloc", "std", "lockstep"},
                                              scope->getName());
}

void rejectHostServices(llvm::Module& module) {
  const Reached reached = reachedFromKernels(module);
  for (const auto& [value, reference] : reached) {
    if (auto* function = llvm::dyn_cast<llvm::Function>(value))
      rejectHostAssembly(*function, reached);
    std::string_view service = value->isThreadLocal() ? "thread-local storage" : "";
    if (value->isDeclaration()) service = hostServiceOf(value->getName());
    if (!service.empty()) reject(reached, reference, pathOf(value->getName()), service);
  }
}

}  // namespace lockstep::compiler::rust
