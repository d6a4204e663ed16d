#include "compiler/clang/plugin/kernel_marks.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/Basic/TargetInfo.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/function_marks.h"

namespace lockstep::compiler {
namespace {

using Numbers = std::vector<std::string>;

/// Nobody writes out a longer structure, so past this only the kinds of number matter.
constexpr size_t kMostNumbers = 64;

void add(Numbers& numbers, const std::string& name) {
  if (numbers.size() < kMostNumbers || !llvm::is_contained(numbers, name)) numbers.push_back(name);
}

void collect(clang::QualType type, const clang::ASTContext& context, Numbers& numbers);

void collectRepeated(clang::QualType type, uint64_t count, const clang::ASTContext& context,
                     Numbers& numbers) {
  Numbers element;
  collect(type, context, element);
  for (uint64_t index = 0; index < std::min<uint64_t>(count, kMostNumbers); ++index) {
    for (const std::string& name : element) add(numbers, name);
  }
}

void collectMembers(const clang::CXXRecordDecl& record, Numbers& numbers) {
  const clang::ASTContext& context = record.getASTContext();
  const std::string name = record.getNameAsString();
  const bool isHalf = name.starts_with("__half");
  if (isHalf || llvm::StringRef(name).contains("bfloat16")) {
    const int64_t bytes =
        context.getTypeSizeInChars(context.getCanonicalTagType(&record)).getQuantity();
    for (int64_t done = 0; done < bytes && done < 8; done += 2)
      add(numbers, isHalf ? "f16" : "bf16");
    return;
  }
  if (record.isUnion()) return add(numbers, "?");
  for (const clang::CXXBaseSpecifier& base : record.bases())
    collect(base.getType(), context, numbers);
  for (const clang::FieldDecl* field : record.fields())
    field->isBitField() ? add(numbers, "?") : collect(field->getType(), context, numbers);
}

void collect(clang::QualType type, const clang::ASTContext& context, Numbers& numbers) {
  if (type->isIncompleteType() || !type->isObjectType()) return add(numbers, "?");
  if (const auto* array = context.getAsConstantArrayType(type))
    return collectRepeated(array->getElementType(), array->getZExtSize(), context, numbers);
  if (const auto* vector = type->getAs<clang::VectorType>())
    return collectRepeated(vector->getElementType(), vector->getNumElements(), context, numbers);
  if (const auto* complex = type->getAs<clang::ComplexType>())
    return collectRepeated(complex->getElementType(), 2, context, numbers);
  if (const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl())
    return collectMembers(*record, numbers);
  const uint64_t bits = context.getTypeSize(type);
  add(numbers, !type->isScalarType() || bits > 64 ? "?"
               : type->isBFloat16Type()
                   ? "bf16"
                   : (type->isRealFloatingType() ? "f" : "i") + std::to_string(bits));
}

std::string describe(clang::QualType type, const clang::ASTContext& context) {
  const bool isAddress = type->isPointerType() || type->isReferenceType();
  Numbers numbers;
  collect(isAddress ? type->getPointeeType() : type, context, numbers);
  return (isAddress ? "*" : "") + (numbers.empty() ? "?" : llvm::join(numbers, "+"));
}

/// clang 22 accepts the attribute, and then passes it on only for AMD's GPUs.
std::string describeCluster(const clang::CUDAClusterDimsAttr& cluster,
                            const clang::ASTContext& context) {
  std::vector<std::string> sizes;
  for (const clang::Expr* size : {cluster.getX(), cluster.getY(), cluster.getZ()}) {
    const auto value = size != nullptr ? size->getIntegerConstantExpr(context) : std::nullopt;
    sizes.push_back(value ? llvm::toString(*value, 10) : "1");
  }
  return " nvvm.cluster_dim=" + llvm::join(sizes, ",");
}

}  // namespace

void markKernel(clang::FunctionDecl& kernel) {
  if (kernel.hasAttr<clang::SectionAttr>()) return;
  clang::ASTContext& context = kernel.getASTContext();
  std::vector<std::string> types;
  for (const clang::ParmVarDecl* parameter : kernel.parameters())
    types.push_back(describe(parameter->getType(), context));
  std::string marks = std::string(kParametersMark) + "=" + llvm::join(types, ",");
  const auto* limit = kernel.getAttr<clang::AnnotateAttr>();
  if (limit != nullptr && limit->getAnnotation() == kRegistersMark && limit->args_size() == 1) {
    if (const auto count = (*limit->args_begin())->getIntegerConstantExpr(context))
      marks += std::string(" ") + kRegistersMark + "=" + llvm::toString(*count, 10);
    kernel.dropAttr<clang::AnnotateAttr>();
  }
  if (const auto* cluster = kernel.getAttr<clang::CUDAClusterDimsAttr>();
      cluster != nullptr && context.getTargetInfo().getTriple().isNVPTX())
    marks += describeCluster(*cluster, context);
  kernel.addAttr(clang::SectionAttr::CreateImplicit(context, marks));
}

}  // namespace lockstep::compiler
