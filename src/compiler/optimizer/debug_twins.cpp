#include "compiler/optimizer/debug_twins.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <set>

#include "compiler/optimizer/check_functions.h"
#include "compiler/optimizer/debug_types.h"
#include "compiler/optimizer/note_builder.h"
#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

SourceLocation placeOf(const llvm::DIScope& scope, unsigned line) {
  const llvm::StringRef file = scope.getFilename();
  const bool isWhole = file.starts_with("/") || scope.getDirectory().empty();
  return {isWhole ? file.str() : (scope.getDirectory() + "/" + file).str(), line};
}

/// Null if the instruction has no line in the user's own code.
const llvm::DILocation* usersLineOf(const llvm::DILocation* place) {
  while (place != nullptr && isInLibrary(*place->getScope())) place = place->getInlinedAt();
  return place != nullptr && place->getLine() != 0 ? place : nullptr;
}

void findGlobals(llvm::Value* value, llvm::SmallSetVector<llvm::GlobalVariable*, 8>& found) {
  if (auto* global = llvm::dyn_cast<llvm::GlobalVariable>(value)) found.insert(global);
  if (auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(value)) {
    for (llvm::Value* operand : expression->operands()) findGlobals(operand, found);
  }
}

class Instrumenter {
 public:
  explicit Instrumenter(DebugInfo& info) : info_(info), types_(info.types) {}

  void run(llvm::Function& function) {
    const llvm::DISubprogram* subprogram = function.getSubprogram();
    if (subprogram == nullptr || isInLibrary(*subprogram)) return;
    llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> backEdges;
    llvm::FindFunctionBackedges(function, backEdges);
    loopHeads_.clear();
    for (const auto& [from, to] : backEdges) loopHeads_.insert(to);
    slots_.clear();

    llvm::SmallSetVector<llvm::GlobalVariable*, 8> globals;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      for (llvm::Value* operand : instruction.operands()) findGlobals(operand, globals);
    }
    for (llvm::BasicBlock& block : function) instrument(block);

    NoteBuilder start(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    const uint32_t scope = scopeOf(subprogram, nullptr);
    start.note(noteOf(DebugNote::Enter, scope));
    for (llvm::GlobalVariable* global : globals) declare(start, *global, scope);
  }

 private:
  static Note noteOf(DebugNote kind, uint32_t index) {
    return {NoteKind::Debug, index, static_cast<uint8_t>(kind)};
  }

  uint32_t scopeOf(const llvm::DILocalScope* scope, const llvm::DILocation* call) {
    scope = scope->getNonLexicalBlockFileScope();
    if (const auto found = scopes_.find({scope, call}); found != scopes_.end())
      return found->second;
    DebugInfo::Scope made;
    if (const auto* block = llvm::dyn_cast<llvm::DILexicalBlock>(scope)) {
      made.parent = scopeOf(block->getScope(), call);
    } else {
      const auto* subprogram = llvm::cast<llvm::DISubprogram>(scope);
      made.function = subprogram->getName().empty() ? "?" : subprogram->getName().str();
      made.start = placeOf(*subprogram, subprogram->getLine());
      if (const llvm::DILocation* caller = usersLineOf(call)) {
        made.parent = scopeOf(caller->getScope(), caller->getInlinedAt());
        made.call = placeOf(*caller->getScope(), caller->getLine());
      }
    }
    info_.scopes.push_back(std::move(made));
    return scopes_[{scope, call}] = info_.scopes.size() - 1;
  }

  void instrument(llvm::BasicBlock& block) {
    const llvm::DILocation* last = nullptr;
    for (llvm::Instruction& instruction :
         llvm::make_early_inc_range(llvm::make_range(block.getFirstInsertionPt(), block.end()))) {
      if (llvm::isa<llvm::AllocaInst>(instruction) && !instruction.hasDbgRecords()) continue;
      llvm::SmallVector<llvm::DbgVariableRecord*> records;
      for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange()))
        records.push_back(&record);
      // Variables keep their own memory, for as long as the function runs.
      const bool isLifetime = llvm::isa<llvm::LifetimeIntrinsic>(instruction);
      NoteBuilder builder(llvm::isa<llvm::AllocaInst>(instruction)
                              ? &*block.getFirstNonPHIOrDbgOrAlloca()
                              : &instruction);
      const llvm::DILocation* place = isLifetime || isPlumbing(instruction)
                                          ? nullptr
                                          : usersLineOf(instruction.getDebugLoc().get());
      // At the start of the line that declares it, a variable has no value yet.
      const auto isNewHere = [&](const llvm::DbgVariableRecord& record) {
        return place != nullptr && !record.getVariable()->isParameter() &&
               record.getVariable()->getLine() == place->getLine();
      };
      for (llvm::DbgVariableRecord* record : records) {
        if (!isNewHere(*record)) declare(builder, *record);
      }
      if (place != nullptr && (last == nullptr || place->getLine() != last->getLine() ||
                               place->getScope() != last->getScope() ||
                               place->getInlinedAt() != last->getInlinedAt())) {
        info_.statements.push_back({placeOf(*place->getScope(), place->getLine()),
                                    scopeOf(place->getScope(), place->getInlinedAt()),
                                    last == nullptr && loopHeads_.contains(&block)});
        builder.noteInPlace(noteOf(DebugNote::Statement, info_.statements.size() - 1));
        last = place;
      }
      for (llvm::DbgVariableRecord* record : records) {
        if (isNewHere(*record)) declare(builder, *record);
        record->eraseFromParent();
      }
      if (llvm::isa<llvm::ReturnInst>(instruction))
        builder.noteInPlace(noteOf(DebugNote::Leave, 0));
      if (isLifetime) instruction.eraseFromParent();
    }
  }

  /// Most jumps have the line of a brace, where nobody wants to stop. Only the text tells them from
  /// those that the user wrote.
  bool isPlumbing(const llvm::Instruction& instruction) {
    const auto* jump = llvm::dyn_cast<llvm::BranchInst>(&instruction);
    if (jump == nullptr || jump->isConditional()) return llvm::isa<llvm::AllocaInst>(instruction);
    const llvm::DILocation* place = usersLineOf(jump->getDebugLoc().get());
    return place == nullptr ||
           !linesWithJumps(placeOf(*place->getScope(), 0).file).contains(place->getLine());
  }

  const std::set<unsigned>& linesWithJumps(const std::string& file) {
    const auto [entry, isNew] = jumps_.try_emplace(file);
    if (!isNew || !llvm::sys::fs::is_regular_file(file)) return entry->second;
    const auto text = llvm::MemoryBuffer::getFile(file);
    if (!text) return entry->second;
    const llvm::Regex jump("(^|[^[:alnum:]_])(break|continue|return|goto)($|[^[:alnum:]_])");
    for (unsigned number = 1;
         const llvm::StringRef line : llvm::split((*text)->getBuffer(), '\n')) {
      if (jump.match(line.split("//").first)) entry->second.insert(number);
      ++number;
    }
    return entry->second;
  }

  void declare(NoteBuilder& builder, DebugInfo::Variable variable, llvm::Value* address) {
    info_.variables.push_back(std::move(variable));
    builder.note(noteOf(DebugNote::Variable, info_.variables.size() - 1),
                 builder.CreateAddrSpaceCast(address, builder.getPtrTy()));
  }

  void declare(NoteBuilder& builder, const llvm::DbgVariableRecord& record) {
    const llvm::DILocalVariable* variable = record.getVariable();
    llvm::Value* address = record.hasArgList() ? nullptr : record.getVariableLocationOp(0);
    if (address == nullptr || llvm::isa<llvm::UndefValue>(address) ||
        record.getExpression()->isFragment() || isInLibrary(*variable->getScope()))
      return;
    if (!record.isDbgDeclare()) address = spill(builder, *variable, address);
    for (const auto& step : record.getExpression()->expr_ops()) {
      if (step.getOp() == llvm::dwarf::DW_OP_deref)
        address = builder.CreateLoad(builder.getPtrTy(), address);
      if (step.getOp() == llvm::dwarf::DW_OP_plus_uconst)
        address = builder.CreatePtrAdd(address, builder.getInt64(step.getArg(0)));
    }
    declare(builder,
            {variable->getName().str(), types_.of(variable->getType()),
             scopeOf(variable->getScope(), record.getDebugLoc().getInlinedAt()),
             variable->isParameter(), (variable->getFlags() & llvm::DINode::FlagStaticMember) != 0},
            address);
  }

  llvm::Value* spill(NoteBuilder& builder, const llvm::DILocalVariable& variable,
                     llvm::Value* value) {
    llvm::Value*& slot = slots_[{&variable, value->getType()}];
    llvm::BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
    if (slot == nullptr)
      slot = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(value->getType());
    builder.CreateStore(value, slot);
    return slot;
  }

  /// A global is a variable of each function that uses it.
  void declare(NoteBuilder& builder, llvm::GlobalVariable& global, uint32_t scope) {
    llvm::SmallVector<llvm::DIGlobalVariableExpression*> descriptions;
    global.getDebugInfo(descriptions);
    if (!descriptions.empty()) {
      const llvm::DIGlobalVariable* variable = descriptions.front()->getVariable();
      if (!variable->getName().empty() && variable->getFile() != nullptr &&
          !isInLibrary(*variable->getFile()) && !global.getName().ends_with(".managed"))
        declare(builder,
                {variable->getName().str(), types_.of(variable->getType()), scope, false, true},
                &global);
    } else if (global.getAddressSpace() == kSharedSpace && global.isDeclaration()) {
      const std::string name = llvm::demangle(global.getName());
      declare(builder,
              {name.substr(name.rfind(':') + 1),
               types_.of(global.getValueType(), global.getDataLayout()), scope, false, true},
              &global);
    }
  }

  DebugInfo& info_;
  DebugTypes types_;
  std::map<std::string, std::set<unsigned>> jumps_;
  llvm::DenseMap<std::pair<const llvm::DILocalScope*, const llvm::DILocation*>, uint32_t> scopes_;
  llvm::DenseMap<std::pair<const llvm::DILocalVariable*, llvm::Type*>, llvm::Value*> slots_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 8> loopHeads_;
};

/// Of each kernel and all that it may call. Gives the copies of the kernels.
std::vector<llvm::Function*> makeCopies(std::vector<llvm::Function*> kernels) {
  llvm::DenseMap<llvm::Function*, llvm::Function*> copies;
  for (llvm::Function* function : reachableFrom(kernels)) {
    llvm::ValueToValueMapTy values;
    llvm::Function* copy = copies[function] = llvm::CloneFunction(function, values);
    copy->setName(std::string(kTwinPrefix) + function->getName());
    copy->setComdat(nullptr);
    copy->setLinkage(llvm::is_contained(kernels, function) ? llvm::GlobalValue::ExternalLinkage
                                                           : llvm::GlobalValue::InternalLinkage);
    // Its notes are effects, whatever the source has promised.
    copy->removeFnAttr(llvm::Attribute::Memory);
  }
  for (const auto& [function, copy] : copies) {
    for (llvm::Instruction& instruction : llvm::instructions(*copy)) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      llvm::Function* callee = call != nullptr ? copies.lookup(call->getCalledFunction()) : nullptr;
      if (callee == nullptr) continue;
      call->setCalledFunction(callee);
      call->removeFnAttr(llvm::Attribute::Memory);
    }
  }
  for (llvm::Function*& kernel : kernels) kernel = copies[kernel];
  return kernels;
}

}  // namespace

DebugInfo makeTwins(llvm::Module& module, std::vector<llvm::Function*> kernels, bool areWrappers) {
  DebugInfo info;
  Instrumenter instrumenter(info);
  llvm::DenseMap<llvm::Function*, std::pair<uint32_t, uint32_t>> statements;
  for (llvm::Function* twin : makeCopies(std::move(kernels))) {
    auto& reach = info.reach[twin->getName().str()];
    for (llvm::Function* function : reachableFrom(twin)) {
      if (!function->getName().starts_with(kTwinPrefix) || (areWrappers && function == twin))
        continue;
      if (!statements.contains(function)) {
        const uint32_t first = info.statements.size();
        instrumenter.run(*function);
        statements[function] = {first, info.statements.size()};
      }
      reach.push_back(statements[function]);
    }
  }
  llvm::stripNonLineTableDebugInfo(module);
  return info;
}

void embed(llvm::Module& module, const DebugInfo& info) {
  llvm::Constant* text = llvm::ConstantDataArray::getString(module.getContext(), toText(info));
  // The module owns it.
  new llvm::GlobalVariable(module, text->getType(), /*isConstant=*/true,
                           llvm::GlobalValue::ExternalLinkage, text, kDebugInfoSymbol, nullptr,
                           llvm::GlobalValue::NotThreadLocal, kGlobalSpace);
}

void addTwinsForDebugger(llvm::Module& module) {
  if (module.getNamedGlobal(kDebugInfoSymbol) != nullptr) return;
  std::vector<llvm::Function*> kernels;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() && isKernel(function)) kernels.push_back(&function);
  }
  embed(module, makeTwins(module, std::move(kernels), /*areWrappers=*/false));
}

}  // namespace lockstep::compiler
