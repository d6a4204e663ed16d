// Reads the marks that the crate's macros leave: kernels and their parameters, shared memory and
// inline PTX.
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>

#include "compiler/rust/passes/steps.h"
#include "support/debug_info.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::compiler::rust {
namespace {

// The operands of the marks `begin_kernel` and `parameter`.
enum { kName = 0, kModule = 2, kTypes = 4, kInstanceId = 6 };
enum { kSlot, kWords, kIsReference, kSize, kAlignment, kType };

[[noreturn]] void rejectOperand(const llvm::CallInst& mark) {
  failAt(locationOf(mark), "an operand of {} is not constant; use the lockstep crate's macros",
         mark.getCalledOperand()->getName().str());
}

uint64_t numberIn(const llvm::CallInst& mark, unsigned operand) {
  const auto* number = llvm::dyn_cast<llvm::ConstantInt>(mark.getArgOperand(operand));
  if (number == nullptr) rejectOperand(mark);
  return number->getZExtValue();
}

llvm::StringRef textIn(const llvm::CallInst& mark, unsigned operand) {
  llvm::StringRef text;
  if (!llvm::getConstantStringInfo(mark.getArgOperand(operand), text)) rejectOperand(mark);
  return text;
}

/// A `&str` takes two operands.
llvm::StringRef strIn(const llvm::CallInst& mark, unsigned operand) {
  const uint64_t length = numberIn(mark, operand + 1);
  return length == 0 ? "" : textIn(mark, operand).take_front(length);
}

/// The name, then the words of the generic arguments: `map_main_closure`. The crate's
/// `instance_name` does the same.
std::string plainNameOf(const llvm::CallInst& begin) {
  std::string name = strIn(begin, kName).str();
  const std::string own = strIn(begin, kModule).str() + "::";
  const auto isInPath = [](char c) { return llvm::isAlnum(c) || c == '_' || c == ':'; };
  for (llvm::StringRef rest = strIn(begin, kTypes); !(rest = rest.drop_until(isInPath)).empty();) {
    llvm::StringRef path = rest.take_while(isInPath);
    rest = rest.drop_front(path.size());
    path.consume_front(own);
    path.consume_front("lockstep::parameter::");
    for (const llvm::StringRef word : llvm::split(path, ':')) {
      if (!word.empty()) name += "_" + word.str();
    }
  }
  return name;
}

llvm::SmallVector<llvm::Type*, 3> typesOf(const llvm::CallInst& parameter) {
  llvm::LLVMContext& context = parameter.getContext();
  if (const uint64_t words = numberIn(parameter, kWords)) {
    llvm::SmallVector<llvm::Type*, 3> types(words, llvm::Type::getInt64Ty(context));
    types[0] = llvm::PointerType::get(context, 0);
    return types;
  }
  const uint64_t size = numberIn(parameter, kSize);
  const uint64_t unit = std::min<uint64_t>(numberIn(parameter, kAlignment), 8);
  if (size == 0) return {};
  llvm::Type* word = llvm::Type::getIntNTy(context, 8 * unit);
  return {size == unit ? word : llvm::ArrayType::get(word, size / unit)};
}

/// As kParametersMark has it, if the type is a number or leads to nothing but one kind of number.
std::string numberOf(llvm::StringRef type) {
  for (bool isWrapped = true; isWrapped;) {
    isWrapped = llvm::any_of(std::array{"&", "*const ", "*", "mut ", "[",
                                        "lockstep::output::Output<", "lockstep::output::Output2d<"},
                             [&](const char* wrapper) { return type.consume_front(wrapper); });
  }
  if (type.consume_front("core::sync::atomic::Atomic") ||
      type.consume_front("lockstep::atomic::Atomic"))
    type.consume_front("<");
  const std::string name =
      type.take_until([](char c) { return c == ']' || c == '>' || c == ';'; }).lower();
  if (name == "bool") return "i8";
  if (name == "usize" || name == "isize") return "i64";
  if (name.size() < 2 || !isAmong(name.substr(1), "8 16 32 64")) return "?";
  return name[0] == 'f' ? name : name[0] == 'i' || name[0] == 'u' ? "i" + name.substr(1) : "?";
}

std::string describe(std::span<llvm::CallInst* const> parameters) {
  std::vector<std::string> types;
  for (const llvm::CallInst* parameter : parameters) {
    const size_t parts = typesOf(*parameter).size();
    if (parts == 0) continue;
    const llvm::StringRef type = strIn(*parameter, kType);
    const bool isAddress =
        numberIn(*parameter, kWords) != 0 || type.starts_with("*") || type.starts_with("&");
    types.push_back((isAddress ? "*" : "") + numberOf(type));
    types.resize(types.size() + parts - 1);
  }
  return join(types, ",");
}

/// An entry point has no parameters; it asks for each to be written to a slot.
void makeKernel(llvm::CallInst& begin, const std::string& name) {
  llvm::Function& entry = *begin.getFunction();
  llvm::Module& module = *entry.getParent();
  std::vector<llvm::CallInst*> parameters = marks(module, "parameter");
  std::erase_if(parameters, [&](llvm::CallInst* mark) { return mark->getFunction() != &entry; });
  llvm::SmallVector<llvm::Type*> types;
  for (const llvm::CallInst* parameter : parameters) types.append(typesOf(*parameter));

  if (llvm::GlobalValue* other = module.getNamedValue(name)) {
    if (!other->hasLocalLinkage()) {
      failAt(locationOf(begin), "an external function is also named '{}'; rename one", name);
    }
    other->setName(name + ".local");
  }
  auto* kernel =
      llvm::Function::Create(llvm::FunctionType::get(entry.getReturnType(), types, false),
                             llvm::GlobalValue::ExternalLinkage, name, module);
  kernel->addFnAttrs(llvm::AttrBuilder(module.getContext(), entry.getAttributes().getFnAttrs()));
  kernel->removeFnAttr(llvm::Attribute::NoInline);
  kernel->addFnAttr(kKernelMark);
  kernel->addFnAttr(kParametersMark, describe(parameters));
  kernel->copyMetadata(&entry, 0);
  kernel->splice(kernel->begin(), &entry);

  llvm::Argument* next = kernel->arg_begin();
  for (llvm::CallInst* parameter : parameters) {
    llvm::IRBuilder<> builder(parameter);
    const llvm::Align alignment(std::min<uint64_t>(numberIn(*parameter, kAlignment), 8));
    if (numberIn(*parameter, kIsReference) != 0) next->addAttr(llvm::Attribute::NonNull);
    for (size_t part = 0; part < typesOf(*parameter).size(); ++part) {
      llvm::Value* value = next++;
      builder.CreateAlignedStore(
          value, builder.CreatePtrAdd(parameter->getArgOperand(kSlot), builder.getInt64(8 * part)),
          alignment);
    }
    parameter->eraseFromParent();
  }
  begin.eraseFromParent();
  entry.replaceAllUsesWith(llvm::PoisonValue::get(entry.getType()));
  entry.eraseFromParent();
}

struct PtxOperand {
  char direction;  ///< '=', '+' or ' '.
  char letter;
  llvm::Value* address;

  llvm::Type* registerType(llvm::IRBuilder<>& builder) const {
    if (letter == 'f') return builder.getFloatTy();
    if (letter == 'd') return builder.getDoubleTy();
    return builder.getIntNTy(letter == 'b' ? 1 : letter == 'h' ? 16 : letter == 'r' ? 32 : 64);
  }
  llvm::Type* memoryType(llvm::IRBuilder<>& builder) const {
    return letter == 'b' ? builder.getInt8Ty() : registerType(builder);
  }
};

void lowerPtx(llvm::CallInst& mark) {
  std::vector<PtxOperand> operands;
  for (unsigned index = 1; index + 1 < mark.arg_size(); index += 2) {
    const uint64_t code = numberIn(mark, index);
    operands.push_back(
        {static_cast<char>(code >> 8), static_cast<char>(code), mark.getArgOperand(index + 1)});
  }
  llvm::IRBuilder<> builder(&mark);
  std::string text = replaceAll(textIn(mark, 0), "$", "$$");
  // LLVM numbers the outputs first. An operand that is both has a second constraint, which ties it.
  std::vector<std::string> constraints;
  std::vector<size_t> numbers(operands.size());
  llvm::SmallVector<llvm::Type*> outputTypes, inputTypes;
  llvm::SmallVector<llvm::Value*> inputs;
  for (const auto& [index, operand] : llvm::enumerate(operands)) {
    if (operand.direction == ' ') continue;
    numbers[index] = constraints.size();
    constraints.push_back({'=', operand.letter});
    outputTypes.push_back(operand.registerType(builder));
  }
  for (const auto& [index, operand] : llvm::enumerate(operands)) {
    if (operand.direction == ' ') numbers[index] = constraints.size();
    text = replaceAll(text, fmt::format("{{{}}}", index), fmt::format("$\1{}\2", numbers[index]));
    if (operand.direction == '=') continue;
    constraints.push_back(operand.direction == '+' ? std::to_string(numbers[index])
                                                   : std::string{operand.letter});
    llvm::Value* stored = builder.CreateLoad(operand.memoryType(builder), operand.address);
    inputs.push_back(builder.CreateTruncOrBitCast(stored, operand.registerType(builder)));
    inputTypes.push_back(inputs.back()->getType());
  }
  constraints.emplace_back("~{memory}");

  llvm::Type* result = outputTypes.empty() ? builder.getVoidTy()
                       : outputTypes.size() == 1
                           ? outputTypes.front()
                           : llvm::StructType::get(mark.getContext(), outputTypes);
  llvm::CallInst* call =
      builder.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(result, inputTypes, false),
                                              replaceAll(replaceAll(text, "\1", "{"), "\2", "}"),
                                              join(constraints, ","), true),
                         inputs);
  for (const auto& [index, operand] : llvm::enumerate(operands)) {
    if (operand.direction == ' ') continue;
    llvm::Value* value =
        result->isStructTy() ? builder.CreateExtractValue(call, numbers[index]) : call;
    builder.CreateStore(builder.CreateZExtOrBitCast(value, operand.memoryType(builder)),
                        operand.address);
  }
  mark.eraseFromParent();
}

}  // namespace

void allocateSharedMemory(llvm::Module& module) {
  for (llvm::CallInst* mark : marks(module, "shared")) {
    auto* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()),
                                      std::max<uint64_t>(numberIn(*mark, 0), 1));
    auto* variable = new llvm::GlobalVariable(
        module, type, false, llvm::GlobalValue::InternalLinkage, llvm::UndefValue::get(type),
        fmt::format("shared_at_line_{}", locationOf(*mark).line), nullptr,
        llvm::GlobalValue::NotThreadLocal, 0);
    variable->addAttribute(kSharedMark);
    // Neighbouring elements can then be read with one instruction.
    const uint64_t preferred = numberIn(*mark, 0) >= 16 ? 16 : 1;
    variable->setAlignment(llvm::Align(std::max(numberIn(*mark, 1), preferred)));
    mark->replaceAllUsesWith(variable);
    mark->eraseFromParent();
  }
}

void resolveVendor(llvm::Module& module) {
  for (llvm::CallInst* mark : marks(module, "is_nvidia")) {
    mark->replaceAllUsesWith(llvm::ConstantInt::getBool(module.getContext(), !isAmd(module)));
    mark->eraseFromParent();
  }
}

std::map<std::string, std::string> makeKernels(llvm::Module& module) {
  const std::vector<llvm::CallInst*> begins = marks(module, "begin_kernel");
  std::map<std::string, unsigned> uses;
  const auto nameOf = [](const llvm::CallInst& begin) {
    return std::string(begin.getFunction()->getName().starts_with(kTwinPrefix) ? kTwinPrefix : "") +
           plainNameOf(begin);
  };
  for (const llvm::CallInst* begin : begins) ++uses[nameOf(*begin)];
  std::map<std::string, std::string> names;
  for (llvm::CallInst* begin : begins) {
    std::string name = nameOf(*begin);
    if (uses[name] > 1) name += fmt::format("_{:016x}", numberIn(*begin, kInstanceId));
    names[begin->getFunction()->getName().str()] = name;
    makeKernel(*begin, name);
  }
  return names;
}

void lowerInlinePtx(llvm::Module& module, const std::string& gpu) {
  for (llvm::CallInst* mark : marks(module, "inline_ptx")) {
    if (isAmd(module)) {
      failAt(locationOf(*mark),
             "inline PTX cannot be compiled for {}; build for an NVIDIA target, or put it under "
             "`if lockstep::is_nvidia()`",
             gpu);
    }
    lowerPtx(*mark);
  }
}

}  // namespace lockstep::compiler::rust
