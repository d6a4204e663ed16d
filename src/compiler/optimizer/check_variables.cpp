// The first half of a build for `check`, before optimisation. Telling the checker a variable's
// address also keeps the variable in memory and whole, with every access that the source makes.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/optimizer/check_functions.h"
#include "compiler/optimizer/check_lines.h"
#include "compiler/optimizer/note_builder.h"
#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

llvm::Type* withRedZone(llvm::Type* type) {
  llvm::Type* zone =
      llvm::ArrayType::get(llvm::Type::getInt8Ty(type->getContext()), Note::kRedZoneBytes);
  return llvm::StructType::create({type, zone}, kZonedType);
}

llvm::Instruction* startOf(llvm::Function& function) {
  return &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
}

void findUsers(llvm::Value& value, llvm::SmallSetVector<llvm::Function*, 4>& functions) {
  for (llvm::User* user : value.users()) {
    if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(user)) {
      functions.insert(instruction->getFunction());
    } else if (llvm::isa<llvm::ConstantExpr>(user)) {
      findUsers(*user, functions);
    }
  }
}

struct SharedVariable {
  llvm::GlobalVariable* global;
  uint32_t bytes;
  llvm::SmallSetVector<llvm::Function*, 4> users;
};

llvm::GlobalVariable* addRedZone(llvm::GlobalVariable* old) {
  llvm::Type* type = withRedZone(old->getValueType());
  // The module owns it.
  auto* zoned = new llvm::GlobalVariable(*old->getParent(), type, false, old->getLinkage(),
                                         llvm::UndefValue::get(type), "", old,
                                         old->getThreadLocalMode(), kSharedSpace);
  zoned->copyAttributesFrom(old);
  zoned->takeName(old);
  old->replaceAllUsesWith(zoned);
  old->eraseFromParent();
  return zoned;
}

/// A variable goes without its red zone where that might not leave a kernel enough shared memory.
void declareSharedVariables(llvm::Module& module, const Functions& checked) {
  std::vector<SharedVariable> variables;
  std::map<llvm::Function*, uint64_t> demand;  // Null stands for all that are no kernel.
  const auto account = [](llvm::Function* user) { return isKernel(*user) ? user : nullptr; };
  for (llvm::GlobalVariable& global : module.globals()) {
    if (global.getAddressSpace() != kSharedSpace || global.isDeclaration()) continue;
    const uint32_t bytes = module.getDataLayout().getTypeAllocSize(global.getValueType());
    SharedVariable& variable = variables.emplace_back(SharedVariable{&global, bytes, {}});
    findUsers(global, variable.users);
    for (llvm::Function* user : variable.users)
      demand[account(user)] += bytes + 2 * Note::kRedZoneBytes;
  }
  uint64_t mostOfAKernel = 0;
  for (const auto& [user, bytes] : demand)
    mostOfAKernel = std::max(mostOfAKernel, user ? bytes : 0);

  const auto isChecked = [&](llvm::Function* user) { return checked.contains(user); };
  const uint64_t limit = (isAmd(module) ? 64 : 48) << 10;
  for (auto& [global, bytes, users] : variables) {
    const bool zoned =
        bytes != 0 && llvm::any_of(users, isChecked) &&
        llvm::all_of(users, [&](llvm::Function* user) {
          return demand[nullptr] + (isKernel(*user) ? demand[user] : mostOfAKernel) <= limit;
        });
    if (zoned) global = addRedZone(global);
    for (llvm::Function* user : llvm::make_filter_range(users, isChecked)) {
      NoteBuilder builder(startOf(*user));
      const uint8_t zone = zoned ? Note::kRedZoneBytes : 0;
      builder.note({NoteKind::SharedVariable, bytes, zone}, global, builder.nameOf(*global));
    }
  }
}

/// A structure's padding is an array of bytes, and so a short one of those does not count.
bool holdsArray(llvm::Type* type, bool isMember = false) {
  if (type->isArrayTy())
    return !isMember || !type->getArrayElementType()->isIntegerTy(8) ||
           type->getArrayNumElements() >= 16;
  return type->isStructTy() && llvm::any_of(type->subtypes(), [](llvm::Type* member) {
           return holdsArray(member, true);
         });
}

void declareLocalArray(llvm::AllocaInst& array) {
  const uint32_t bytes = array.getDataLayout().getTypeAllocSize(array.getAllocatedType());
  array.setAllocatedType(withRedZone(array.getAllocatedType()));
  std::vector<llvm::Instruction*> starts;
  std::vector<llvm::Instruction*> ends;
  for (llvm::User* user : array.users()) {
    auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user);
    if (marker == nullptr) continue;
    marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start
        ? starts.push_back(marker->getNextNode())
        : ends.push_back(marker);
  }
  if (starts.empty()) {
    llvm::Instruction* start = array.getNextNode();
    while (llvm::isa<llvm::AllocaInst>(start)) start = start->getNextNode();
    starts = {start};
    for (llvm::BasicBlock& block : *array.getFunction()) {
      if (llvm::isa<llvm::ReturnInst>(block.getTerminator())) ends.push_back(block.getTerminator());
    }
  }
  for (llvm::Instruction* start : starts) {
    NoteBuilder builder(start);
    builder.note({NoteKind::LocalVariable, bytes, Note::kRedZoneBytes}, &array,
                 builder.nameOf(array));
    // Without this, LLVM would know that the array is undefined, and remove the loads that show it.
    builder.holdAccesses();
  }
  for (llvm::Instruction* end : ends) {
    NoteBuilder(end).note({NoteKind::LocalVariableEnds, bytes, Note::kRedZoneBytes}, &array);
  }
}

void encloseHeapCall(llvm::CallInst& call, bool allocates) {
  llvm::Value* argument = call.getArgOperand(0);
  NoteBuilder before(&call);
  NoteBuilder after(call.getNextNode());
  after.SetCurrentDebugLocation(call.getDebugLoc());
  before.note({NoteKind::HeapCallStarts}, allocates ? nullptr : argument);
  after.note({NoteKind::HeapCallEnds}, allocates ? &call : nullptr, allocates ? argument : nullptr);
  if (!allocates) return;
  llvm::Value* zone = llvm::ConstantInt::get(argument->getType(), Note::kRedZoneBytes);
  call.setArgOperand(0, before.CreateBinaryIntrinsic(llvm::Intrinsic::uadd_sat, argument, zone));
}

/// __syncwarp, or one of the functions such as __shfl_sync, whose first parameter is a mask.
bool isWarpFunction(llvm::StringRef name) {
  size_t length = 0;
  if (!name.consume_front("_Z") || name.consumeInteger(10, length)) return false;
  name = name.take_front(length);
  return name == "__syncwarp" || (name.starts_with("__") && name.ends_with("_sync"));
}

void noteCall(llvm::CallInst& call) {
  if (call.getCalledFunction() == nullptr || call.arg_empty()) return;
  const llvm::StringRef callee = call.getCalledFunction()->getName();
  llvm::Value* first = call.getArgOperand(0);
  const bool takesInteger = first->getType()->isIntegerTy();
  if ((callee == "malloc" && takesInteger) || (callee == "free" && !takesInteger)) {
    encloseHeapCall(call, takesInteger);
  } else if (isAmd(*call.getModule()) && takesInteger && isWarpFunction(callee)) {
    const uint8_t flags = (isUsersCode(*call.getFunction()) ? Note::kInUsersCode : 0) |
                          (callee.contains("__syncwarp") ? Note::kSynchronises : 0);
    if (flags == 0) return;
    NoteBuilder(&call).note({NoteKind::Members, first->getType()->getIntegerBitWidth(), flags},
                            first);
  }
}

}  // namespace

void declareVariablesForCheck(llvm::Module& module, const OptimizerRequest& request) {
  const bool fresh = std::ranges::all_of(request.modules, &IrModule::fromClang);
  const Note start{NoteKind::Instrumented, request.optimization,
                   fresh ? uint8_t{0} : Note::kOptimisedBefore};
  const Functions checked = functionsToCheck(module, request.checkedKernels);
  declareSharedVariables(module, checked);
  for (llvm::Function& function : llvm::make_pointee_range(checked)) {
    // This keeps LLVM from speculating loads and stores, which could seem to race.
    function.addFnAttr(llvm::Attribute::SanitizeThread);
    if (isAmd(module)) function.addFnAttr("amdgpu-promote-alloca-to-vector-max-regs", "0");
    const bool isUsers = isUsersCode(function);
    if (isUsers) keepStoresApart(function);
    for (llvm::Instruction* instruction :
         llvm::to_vector(llvm::make_pointer_range(llvm::instructions(function)))) {
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(instruction)) noteCall(*call);
      auto* local = llvm::dyn_cast<llvm::AllocaInst>(instruction);
      if (isUsers && local != nullptr && local->isStaticAlloca() && !local->isArrayAllocation() &&
          holdsArray(local->getAllocatedType())) {
        declareLocalArray(*local);
      }
    }
    if (isKernel(function)) NoteBuilder(startOf(function)).note(start);
  }
}

void declareRedZones(llvm::Module& module) {
  llvm::DenseMap<llvm::Function*, llvm::SmallVector<llvm::GlobalVariable*>> zonedByUser;
  for (llvm::GlobalVariable& global : module.globals()) {
    const auto* type = llvm::dyn_cast<llvm::StructType>(global.getValueType());
    if (type == nullptr || !type->hasName() || !type->getName().starts_with(kZonedType)) continue;
    llvm::SmallSetVector<llvm::Function*, 4> users;
    findUsers(global, users);
    for (llvm::Function* user : users) zonedByUser[user].push_back(&global);
  }
  for (llvm::Function& kernel : module) {
    if (zonedByUser.empty() || !isKernel(kernel)) continue;
    llvm::SmallPtrSet<llvm::GlobalVariable*, 8> zoned;
    for (llvm::Function* function : reachableFrom({&kernel}))
      zoned.insert_range(zonedByUser.lookup(function));
    if (zoned.empty()) continue;
    auto* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()),
                                      zoned.size() * Note::kRedZoneBytes);
    // The module owns it.
    auto* symbol = new llvm::GlobalVariable(
        module, type, false, llvm::GlobalValue::ExternalLinkage, llvm::Constant::getNullValue(type),
        llvm::StringRef(kRedZonesSymbol) + kernel.getName(), nullptr,
        llvm::GlobalValue::NotThreadLocal, kGlobalSpace);
    symbol->setVisibility(llvm::GlobalValue::ProtectedVisibility);
  }
}

}  // namespace lockstep::compiler
