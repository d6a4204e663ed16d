// Links what rustc left undefined from the bitcode that every rlib carries: the functions of `core`
// that are not generic, and the instances of generic ones that some library happens to have.
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Object/Archive.h>
#include <llvm/Transforms/Utils/Local.h>

#include <set>

#include <llvm/BinaryFormat/Magic.h>
#include "compiler/rust/passes/newer_bitcode.h"
#include "compiler/rust/passes/steps.h"
#include "support/elf_file.h"
#include "support/error.h"

namespace lockstep::compiler::rust {
namespace {

constexpr const char* kReplace = "lockstep.replace:";

/// An rlib, of which only the index is read until something is linked.
class Library {
 public:
  explicit Library(std::string path) : path_(std::move(path)) {
    file_ = take(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(path_, false, false)));
    archive_ = take(llvm::object::Archive::create(*file_));
    for (const llvm::object::Archive::Symbol& symbol : archive_->symbols()) {
      symbols_.try_emplace(symbol.getName(), symbol);
    }
  }

  bool defines(llvm::StringRef name) const { return symbols_.contains(name); }

  /// The member that defines `name`. Its functions are decoded when they are linked.
  std::unique_ptr<llvm::Module> open(llvm::StringRef name, llvm::LLVMContext& context) const {
    const llvm::MemoryBufferRef object =
        take(take(symbols_.at(name).getMember()).getMemoryBufferRef());
    std::unique_ptr<llvm::Module> module =
        take(llvm::getOwningLazyBitcodeModule(readable(bitcodeIn(object)), context));
    llvm::StripDebugInfo(*module);
    for (llvm::NamedMDNode& node : llvm::make_early_inc_range(module->named_metadata())) {
      module->eraseNamedMetadata(&node);
    }
    return module;
  }

 private:
  /// Our crate's members are bitcode; those of the standard library are objects that carry it.
  llvm::MemoryBufferRef bitcodeIn(llvm::MemoryBufferRef member) const {
    if (llvm::identify_magic(member.getBuffer()) == llvm::file_magic::bitcode) return member;
    const ElfFile object(member.getBuffer());
    for (const ElfFile::Section& section : object.sections()) {
      if (section.name == ".llvmbc") return {object.contentsOf(section), path_};
    }
    fail("'{}' holds no bitcode; use the rustc of rustup or of Debian", path_);
  }

  template <class T>
  T take(llvm::Expected<T> result) const {
    if (!result) fail("cannot read the bitcode in '{}': {}", path_, toString(result.takeError()));
    return std::move(*result);
  }

  std::string path_;
  std::unique_ptr<llvm::MemoryBuffer> file_;
  std::unique_ptr<llvm::object::Archive> archive_;
  llvm::DenseMap<llvm::StringRef, llvm::object::Archive::Symbol> symbols_;
};

/// A panic stops the launch, so nothing unwinds. The landing pads would reach `std`.
void removeUnwinding(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!function.hasPersonalityFn()) continue;
    for (llvm::BasicBlock& block : function) {
      if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(block.getTerminator())) {
        llvm::changeToCall(invoke);
      }
    }
    llvm::removeUnreachableBlocks(function);
    function.setPersonalityFn(nullptr);
  }
}

/// The crate's function `lockstep.replace:PATH` takes the place of PATH if their types agree.
void applyReplacements(llvm::Module& module, const llvm::Module& crate) {
  for (llvm::Function& function : module) {
    if (function.use_empty()) continue;
    const std::string name = kReplace + pathOf(function.getName());
    const llvm::Function* replacement = crate.getFunction(name);
    if (replacement == nullptr || replacement->getFunctionType() != function.getFunctionType())
      continue;
    function.replaceAllUsesWith(
        module.getOrInsertFunction(name, function.getFunctionType()).getCallee());
  }
}

/// LLVM makes a function an alias of another with the same code.
void resolveAliases(llvm::Module& module) {
  for (llvm::GlobalAlias& alias : module.aliases()) alias.replaceAllUsesWith(alias.getAliasee());
}

void eraseUnreached(llvm::Module& module) {
  const Reached reached = reachedFromKernels(module);
  std::vector<llvm::GlobalValue*> unreached;
  for (llvm::GlobalValue& value : module.global_values()) {
    if (!reached.contains(&value)) unreached.push_back(&value);
  }
  for (llvm::GlobalValue* value : unreached) {
    if (auto* function = llvm::dyn_cast<llvm::Function>(value)) function->deleteBody();
  }
  for (llvm::GlobalValue* value : unreached) {
    value->replaceAllUsesWith(llvm::PoisonValue::get(value->getType()));
    value->eraseFromParent();
  }
}

/// The standard library's own functions are optimised already, and mostly format text or report
/// panics. Inlined and unrolled once more, they would take llc many seconds.
void keepCompact(llvm::Module& library) {
  for (llvm::Function& function : library) {
    if (function.isDeclaration()) continue;
    function.addFnAttr(llvm::Attribute::OptimizeForSize);
    if (!function.hasFnAttribute(llvm::Attribute::AlwaysInline)) {
      function.addFnAttr(llvm::Attribute::NoInline);
    }
  }
}

class LibraryLinker {
 public:
  LibraryLinker(llvm::Module& module, const RustImport& request)
      : module_(module), crate_(request.crate), standard_(request.standardLibraries) {
    for (const std::string& path : request.otherCrates) others_.emplace_back(path);
  }

  void run() {
    const auto replacements =
        crate_.open("lockstep.replace:rust_begin_unwind", module_.getContext());
    do {
      removeUnwinding(module_);
      resolveAliases(module_);
      applyReplacements(module_, *replacements);
      eraseUnreached(module_);
    } while (linkNext());
    for (llvm::Function& function : module_) {
      const llvm::StringRef name = function.getName();
      if (name.starts_with(kReplace)) function.setName("lockstep_" + name.rsplit(':').second.str());
    }
  }

 private:
  /// Links from the library that defines some undefined symbol; false if there is no such symbol.
  bool linkNext() {
    for (const llvm::GlobalValue& value : module_.global_values()) {
      const std::string name = value.getName().str();
      if (!value.isDeclaration() || !hostServiceOf(name).empty() || missing_.contains(name))
        continue;
      const Library* own = findOwn(name);
      if (const Library* library = own != nullptr ? own : findStandard(name)) {
        std::unique_ptr<llvm::Module> member = library->open(name, module_.getContext());
        if (own == nullptr) keepCompact(*member);
        if (llvm::Linker::linkModules(module_, std::move(member), llvm::Linker::LinkOnlyNeeded)) {
          failAt({module_.getModuleIdentifier()}, "cannot link '{}'", pathOf(name));
        }
        if (module_.getNamedValue(name)->isDeclaration()) missing_.insert(name);
        return true;
      }
      missing_.insert(name);
    }
    return false;
  }

  const Library* findOwn(llvm::StringRef name) const {
    if (crate_.defines(name)) return &crate_;
    const auto found =
        llvm::find_if(others_, [&](const Library& library) { return library.defines(name); });
    return found != others_.end() ? &*found : nullptr;
  }

  const Library* findStandard(llvm::StringRef name) {
    // C's functions come from the device library.
    if (!name.starts_with("_R") && !name.starts_with("_ZN")) return nullptr;
    for (size_t index = 0; index < standard_.size(); ++index) {
      if (index == opened_.size()) opened_.emplace_back(standard_[index]);
      if (opened_[index].defines(name)) return &opened_[index];
    }
    return nullptr;
  }

  llvm::Module& module_;
  const Library crate_;
  std::vector<Library> others_;
  const std::vector<std::string>& standard_;
  std::vector<Library> opened_;
  std::set<std::string> missing_;
};

}  // namespace

void linkLibraries(llvm::Module& module, const RustImport& request) {
  LibraryLinker(module, request).run();
}

}  // namespace lockstep::compiler::rust
