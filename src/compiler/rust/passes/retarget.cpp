#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/rust/passes/guards.h"
#include "compiler/rust/passes/steps.h"

namespace lockstep::compiler::rust {
namespace {

using llvm::Attribute;

/// Of a function's own attributes, only these say something that holds on any machine.
llvm::AttributeList portableAttributes(llvm::AttributeList old, llvm::LLVMContext& context) {
  llvm::AttributeList result = old.removeFnAttributes(context);
  for (const Attribute::AttrKind kind :
       {Attribute::AlwaysInline, Attribute::InlineHint, Attribute::NoInline, Attribute::Cold,
        Attribute::NoReturn, Attribute::OptimizeForSize}) {
    if (old.hasFnAttr(kind)) result = result.addFnAttribute(context, kind);
  }
  // Panics are reported from cold functions, whose loops would be unrolled in every module.
  if (old.hasFnAttr(Attribute::Cold))
    result = result.addFnAttribute(context, Attribute::OptimizeForSize);
  llvm::AttributeMask passing;
  passing.addAttribute(Attribute::ByVal)
      .addAttribute(Attribute::StructRet)
      .addAttribute(Attribute::InReg);
  for (const unsigned index : old.indexes())
    result = result.removeAttributesAtIndex(context, index, passing);
  return result.addFnAttribute(context, Attribute::NoUnwind);
}

/// `extern "C"` passes large structures as `byval`, which AMD has only for stack addresses.
void copyByValParameters(llvm::Function& function) {
  for (llvm::Argument& parameter : function.args()) {
    if (!parameter.hasByValAttr()) continue;
    llvm::IRBuilder<> builder(&function.getEntryBlock().front());
    llvm::AllocaInst* copy = builder.CreateAlloca(parameter.getParamByValType());
    copy->setAlignment(parameter.getParamAlign().valueOrOne());
    parameter.replaceAllUsesWith(copy);
    builder.CreateMemCpy(copy, copy->getAlign(), &parameter, copy->getAlign(),
                         *copy->getAllocationSize(function.getDataLayout()));
  }
}

/// The GPUs pad some aggregates differently, so offsets are settled under the host's layout.
void useByteOffset(llvm::GetElementPtrInst& address) {
  if (!address.getSourceElementType()->isAggregateType()) return;
  llvm::IRBuilder<> builder(&address);
  llvm::Value* offset = llvm::emitGEPOffset(&builder, address.getDataLayout(), &address);
  address.replaceAllUsesWith(
      builder.CreatePtrAdd(address.getPointerOperand(), offset, "", address.getNoWrapFlags()));
  address.eraseFromParent();
}

/// black_box is empty assembly that takes an address in one of the host's registers.
void retargetBlackBox(llvm::CallInst& call, bool amd) {
  if (call.arg_size() != 1 || !call.getArgOperand(0)->getType()->isPointerTy()) return;
  call.setCalledOperand(
      llvm::InlineAsm::get(call.getFunctionType(), "", amd ? "v,~{memory}" : "l,~{memory}", true));
}

/// `as` saturates. llc has plain conversions to 128 bits, but no saturating ones.
void expandWideConversion(llvm::IntrinsicInst& call) {
  const bool isSigned = call.getIntrinsicID() == llvm::Intrinsic::fptosi_sat;
  if (!isSigned && call.getIntrinsicID() != llvm::Intrinsic::fptoui_sat) return;
  llvm::Type* type = call.getType();
  if (!type->isIntegerTy(128)) return;
  llvm::IRBuilder<> builder(&call);
  llvm::Value* x = builder.CreateFPExt(call.getArgOperand(0), builder.getDoubleTy());
  const auto real = [&](double value) { return llvm::ConstantFP::get(x->getType(), value); };
  const auto least = isSigned ? llvm::APInt::getSignedMinValue(128) : llvm::APInt::getZero(128);
  llvm::Value* result = isSigned ? builder.CreateFPToSI(x, type) : builder.CreateFPToUI(x, type);
  result = builder.CreateSelect(builder.CreateFCmpOLE(x, real(isSigned ? -0x1p127 : 0)),
                                builder.getInt(least), result);
  result = builder.CreateSelect(builder.CreateFCmpOGE(x, real(isSigned ? 0x1p127 : 0x1p128)),
                                builder.getInt(~least), result);
  call.replaceAllUsesWith(
      builder.CreateSelect(builder.CreateFCmpUNO(x, x), builder.getIntN(128, 0), result));
  call.eraseFromParent();
}

void retargetInstruction(llvm::Instruction& instruction, bool amd) {
  if (auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
    useByteOffset(*address);
  } else if (auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    expandWideConversion(*intrinsic);
  } else if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    call->setCallingConv(llvm::CallingConv::C);
    call->setTailCallKind(llvm::CallInst::TCK_None);
    call->setAttributes(portableAttributes(call->getAttributes(), call->getContext()));
    if (call->isInlineAsm()) retargetBlackBox(*call, amd);
  }
}

void keepOnlyDebugFlags(llvm::Module& module) {
  for (llvm::NamedMDNode& node : llvm::make_early_inc_range(module.named_metadata())) {
    if (node.getName() != "llvm.dbg.cu") module.eraseNamedMetadata(&node);
  }
  module.addModuleFlag(llvm::Module::Warning, "Debug Info Version", llvm::DEBUG_METADATA_VERSION);
}

}  // namespace

void retarget(llvm::Module& module, const std::string& triple) {
  const llvm::Triple gpu(triple);
  for (llvm::Function& function : module) {
    if (function.isIntrinsic()) continue;
    if (!function.isDeclaration()) copyByValParameters(function);
    function.setCallingConv(llvm::CallingConv::C);
    function.setAlignment(std::nullopt);
    function.setAttributes(portableAttributes(function.getAttributes(), module.getContext()));
    if (function.doesNotReturn() && !function.isDeclaration()) function.addFnAttr(kPanicMark);
    for (llvm::Instruction& instruction :
         llvm::make_early_inc_range(llvm::instructions(function))) {
      retargetInstruction(instruction, gpu.isAMDGCN());
    }
  }
  keepOnlyDebugFlags(module);
  module.setModuleInlineAsm("");
  module.setTargetTriple(gpu);
  module.setDataLayout(gpu.computeDataLayout());
  placeAllocas(module);
}

void padForNarrowAtomics(llvm::Module& module) {
  const auto isNarrow = [](const llvm::Instruction& instruction) {
    return llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction) &&
           instruction.getOperand(1)->getType()->getScalarSizeInBits() < 32;
  };
  const auto hasNarrow = [&](llvm::Function& function) {
    return llvm::any_of(llvm::instructions(function), isNarrow);
  };
  if (llvm::none_of(module, hasNarrow)) return;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.isConstant() || variable.isDeclaration()) continue;
    variable.setAlignment(std::max(variable.getAlign().valueOrOne(), llvm::Align(4)));
    const uint64_t size = module.getDataLayout().getTypeAllocSize(variable.getValueType());
    if (size % 4 == 0) continue;
    auto* padding = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), 4 - size % 4);
    variable.replaceInitializer(llvm::ConstantStruct::getAnon(
        {variable.getInitializer(), llvm::UndefValue::get(padding)}, true));
  }
}

void placeGlobals(llvm::Module& module) {
  for (llvm::GlobalVariable& old : llvm::make_early_inc_range(module.globals())) {
    if (old.getAddressSpace() != 0 || old.isDeclaration()) continue;
    llvm::Constant* contents = old.getInitializer();
    // PTX has no empty variables.
    if (module.getDataLayout().getTypeAllocSize(contents->getType()) == 0) {
      contents = llvm::ConstantInt::get(llvm::Type::getInt8Ty(module.getContext()), 0);
    }
    auto* moved = new llvm::GlobalVariable(
        module, contents->getType(), old.isConstant(), old.getLinkage(), contents, "", &old,
        old.getThreadLocalMode(), old.hasAttribute(kSharedMark) ? kSharedSpace : kGlobalSpace);
    moved->copyAttributesFrom(&old);
    moved->setAttributes({});
    moved->copyMetadata(&old, 0);
    moved->takeName(&old);
    old.replaceAllUsesWith(llvm::ConstantExpr::getAddrSpaceCast(moved, old.getType()));
    old.eraseFromParent();
  }
}

void dropLibraryLines(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!isUsersCode(function)) llvm::stripDebugInfo(function);
  }
}

}  // namespace lockstep::compiler::rust
