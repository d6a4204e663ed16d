#include "compiler/optimizer/debug_types.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DerivedTypes.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

using namespace llvm::dwarf;
using Kind = DebugType::Kind;

Kind kindOf(const llvm::DIBasicType& type) {
  switch (type.getEncoding()) {
    case DW_ATE_boolean:
      return Kind::Bool;
    case DW_ATE_float:
      return type.getName() == "__bf16" ? Kind::Bfloat : Kind::Float;
    case DW_ATE_signed:
    case DW_ATE_signed_char:
      return Kind::Signed;
    default:
      return Kind::Unsigned;
  }
}

bool isAlias(const llvm::DIType& type) {
  return llvm::isa<llvm::DIDerivedType>(type) && type.getTag() != DW_TAG_pointer_type &&
         type.getTag() != DW_TAG_reference_type && type.getTag() != DW_TAG_rvalue_reference_type &&
         type.getTag() != DW_TAG_ptr_to_member_type;
}

}  // namespace

uint32_t DebugTypes::add(DebugType type) {
  types_.push_back(std::move(type));
  return types_.size() - 1;
}

uint32_t DebugTypes::of(const llvm::DIType* type) {
  while (type != nullptr && isAlias(*type))
    type = llvm::cast<llvm::DIDerivedType>(type)->getBaseType();
  if (type == nullptr) return 0;
  if (const auto found = known_.find(type); found != known_.end()) return found->second;
  // A structure may point to itself.
  const uint32_t index = known_[type] =
      add({.name = type->getName().str(), .bytes = type->getSizeInBits() / 8});
  DebugType described = describe(*type);
  if (described.name.empty()) described.name = types_[index].name;
  if (described.name.empty()) described.name = "(unnamed)";
  if (described.bytes == 0) described.bytes = types_[index].bytes;
  types_[index] = std::move(described);
  return index;
}

DebugType DebugTypes::describe(const llvm::DIType& type) {
  if (const auto* basic = llvm::dyn_cast<llvm::DIBasicType>(&type)) return {kindOf(*basic)};
  if (const auto* pointer = llvm::dyn_cast<llvm::DIDerivedType>(&type)) {
    const bool isReference = type.getTag() == DW_TAG_reference_type ||
                             type.getTag() == DW_TAG_rvalue_reference_type ||
                             type.getName().starts_with("&");
    const uint32_t element = of(pointer->getBaseType());
    return {isReference ? Kind::Reference : Kind::Pointer,
            type.getName().empty() ? types_[element].name + (isReference ? " &" : " *") : "", 8,
            element};
  }
  const auto* composite = llvm::dyn_cast<llvm::DICompositeType>(&type);
  if (composite == nullptr) return {.name = "function"};
  if (type.getTag() == DW_TAG_array_type) return describeArray(*composite);
  if (type.getTag() != DW_TAG_enumeration_type) return describeStructure(*composite);
  const uint32_t base = of(composite->getBaseType());
  DebugType enumeration{base != 0 ? types_[base].kind : Kind::Signed};
  for (const llvm::DINode* node : composite->getElements()) {
    if (const auto* each = llvm::dyn_cast<llvm::DIEnumerator>(node))
      enumeration.enumerators.try_emplace(each->getValue().sextOrTrunc(64).getSExtValue(),
                                          each->getName().str());
  }
  return enumeration;
}

DebugType DebugTypes::describeArray(const llvm::DICompositeType& type) {
  uint32_t element = of(type.getBaseType());
  const std::string base = types_[element].name;
  std::string extents;
  for (unsigned index = type.getElements().size(); index-- > 0;) {
    const auto* range = llvm::dyn_cast<llvm::DISubrange>(type.getElements()[index]);
    const auto* length = range != nullptr
                             ? llvm::dyn_cast_if_present<llvm::ConstantInt*>(range->getCount())
                             : nullptr;
    const uint64_t count = length != nullptr && !length->isNegative() ? length->getZExtValue() : 0;
    extents.insert(0, count != 0 ? "[" + std::to_string(count) + "]" : "[]");
    element = add({Kind::Array, base + extents, count * types_[element].bytes, element, count});
  }
  DebugType array = types_[element];
  if (!type.getName().empty()) array.name.clear();
  return array;
}

DebugType DebugTypes::describeStructure(const llvm::DICompositeType& type) {
  // Our headers hold these as bits.
  if (type.getScope() == nullptr && type.getFile() != nullptr && isInLibrary(*type.getFile())) {
    if (type.getName() == "__half") return {Kind::Float};
    if (type.getName() == "__nv_bfloat16") return {Kind::Bfloat};
  }
  DebugType structure{Kind::Structure};
  for (const llvm::DINode* node : type.getElements()) {
    const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(node);
    if (member == nullptr || member->isStaticMember() ||
        (member->getTag() != DW_TAG_member && member->getTag() != DW_TAG_inheritance))
      continue;
    structure.members.push_back(
        {member->getName().str(), of(member->getBaseType()), member->getOffsetInBits(),
         member->isBitField() ? static_cast<uint32_t>(member->getSizeInBits()) : 0});
  }
  return structure;
}

uint32_t DebugTypes::of(llvm::Type* type, const llvm::DataLayout& layout) {
  const uint64_t bytes = layout.getTypeAllocSize(type);
  if (type->isArrayTy()) {
    const uint32_t element = of(type->getArrayElementType(), layout);
    return add(
        {Kind::Array, types_[element].name + "[]", bytes, element, type->getArrayNumElements()});
  }
  if (type->isFloatTy() || type->isDoubleTy())
    return add({Kind::Float, bytes == 4 ? "float" : "double", bytes});
  if (type->isIntegerTy())
    return add({Kind::Signed, "int" + std::to_string(8 * bytes) + "_t", bytes});
  return of(llvm::ArrayType::get(llvm::Type::getInt8Ty(type->getContext()), bytes), layout);
}

}  // namespace lockstep::compiler
