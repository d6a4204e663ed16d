// A plugin for clang's device pass. It edits the syntax tree where clang's code would differ from
// nvcc's in a way that LLVM IR no longer shows.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

#include "compiler/clang/plugin/host_passes.h"
#include "compiler/clang/plugin/kernel_marks.h"
#include "compiler/clang/plugin/pragma_macros.h"

namespace lockstep::compiler {
namespace {

using clang::Expr;
using clang::QualType;

class Editor final : public clang::DynamicRecursiveASTVisitor {
 public:
  explicit Editor(const clang::ASTContext& context) : context_(context) {
    ShouldVisitImplicitCode = true;
  }

  /// Each instance of a template comes by on its own.
  bool TraverseDecl(clang::Decl* declaration) override {
    return declaration == nullptr || declaration->isTemplated() ||
           clang::DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitFunctionDecl(clang::FunctionDecl* function) override {
    if (function->hasAttr<clang::CUDAGlobalAttr>() && function->doesThisDeclarationHaveABody())
      markKernel(*function);
    return true;
  }

  /// clang puts a const __device__ variable into constant memory, which is small.
  bool VisitVarDecl(clang::VarDecl* variable) override {
    const auto* constant = variable->getAttr<clang::CUDAConstantAttr>();
    const auto* device = variable->getAttr<clang::CUDADeviceAttr>();
    if (constant != nullptr && constant->isImplicit() && device != nullptr && !device->isImplicit())
      variable->dropAttr<clang::CUDAConstantAttr>();
    return true;
  }

  /// clang gives `*(float4*)&array[i]` the alignment of the array's elements, and so splits the
  /// access. nvcc takes the cast at its word: the access stays whole, and faults if misaligned.
  bool VisitCastExpr(clang::CastExpr* cast) override {
    if (cast->isInstantiationDependent()) return true;
    const QualType type = cast->getType();
    Expr* source = cast->getSubExpr();
    if (cast->getCastKind() == clang::CK_BitCast && type->isPointerType() &&
        source->getType()->isPointerType() && isAligned(type->getPointeeType())) {
      cast->setSubExpr(withoutOrigin(source, type));
    } else if (cast->getCastKind() == clang::CK_LValueBitCast && isAligned(type) &&
               source->isOrdinaryOrBitFieldObject()) {
      Expr* address = apply(clang::UO_AddrOf, source, context_.getPointerType(source->getType()));
      cast->setSubExpr(apply(clang::UO_Deref, withoutOrigin(address, context_.getPointerType(type)),
                             type, clang::VK_LValue));
    }
    return true;
  }

  /// Where both operands are constants, clang would fold these to poison at once. The results are
  /// those of the optimizer's defineArithmetic.
  bool VisitBinaryOperator(clang::BinaryOperator* operation) override {
    const clang::BinaryOperatorKind kind = operation->getOpcode();
    const bool divides = kind == clang::BO_Div || kind == clang::BO_Rem;
    const QualType type = operation->getType();
    Expr::EvalResult right;
    if ((!divides && !operation->isShiftOp()) || operation->isInstantiationDependent() ||
        !type->isIntegerType() || !operation->getRHS()->EvaluateAsInt(right, context_))
      return true;
    const llvm::APSInt& number = right.Val.getInt();
    const unsigned bits = context_.getIntWidth(type);
    const auto become = [&](clang::BinaryOperatorKind other, int64_t operand) {
      operation->setOpcode(other);
      operation->setRHS(
          clang::IntegerLiteral::Create(context_, llvm::APInt(64, operand, true).sextOrTrunc(bits),
                                        type, operation->getEndLoc()));
    };
    if (!divides && number.uge(bits)) {
      const bool keepsSign = kind == clang::BO_Shr && type->isSignedIntegerType();
      keepsSign ? become(kind, bits - 1) : become(clang::BO_And, 0);
    } else if (divides && number.isZero()) {
      become(clang::BO_Or, kind == clang::BO_Div ? -1 : 0);
    } else if (divides && number.isSigned() && number.isAllOnes()) {
      become(clang::BO_Mul, kind == clang::BO_Div ? -1 : 0);
    }
    return true;
  }

 private:
  bool isAligned(QualType type) const {
    return type->isObjectType() && !type->isIncompleteType() &&
           context_.getTypeAlignInChars(type) > clang::CharUnits::One();
  }

  /// `+(T*)pointer`. clang does not follow a pointer to its variable through the plus.
  Expr* withoutOrigin(Expr* pointer, QualType type) const {
    if (context_.hasSameType(pointer->getType(), type)) {
      const auto* operation = llvm::dyn_cast<clang::UnaryOperator>(pointer);
      if (operation != nullptr && operation->getOpcode() == clang::UO_Plus) return pointer;
    }
    return apply(clang::UO_Plus,
                 clang::ImplicitCastExpr::Create(context_, type, clang::CK_NoOp, pointer, nullptr,
                                                 clang::VK_PRValue, {}),
                 type);
  }

  Expr* apply(clang::UnaryOperatorKind kind, Expr* operand, QualType type,
              clang::ExprValueKind category = clang::VK_PRValue) const {
    return clang::UnaryOperator::Create(context_, operand, kind, type, category, clang::OK_Ordinary,
                                        operand->getBeginLoc(), /*CanOverflow=*/false, {});
  }

  const clang::ASTContext& context_;
};

class Consumer final : public clang::ASTConsumer {
 public:
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) {
      const clang::ASTContext& context = declaration->getASTContext();
      if (!context.getDiagnostics().hasErrorOccurred()) Editor(context).TraverseDecl(declaration);
    }
    return true;
  }

  /// What comes from a precompiled header was edited when that was made.
  void HandleInterestingDecl(clang::DeclGroupRef /*group*/) override {}
};

class Action final : public clang::PluginASTAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    obeyPragmasInMacros(compiler.getPreprocessor());
    if (compiler.getLangOpts().CUDAIsDevice) return std::make_unique<Consumer>();
    addHostPasses(compiler.getCodeGenOpts());
    return std::make_unique<clang::ASTConsumer>();
  }
  bool ParseArgs(const clang::CompilerInstance& /*compiler*/,
                 const std::vector<std::string>& /*arguments*/) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<Action> kRegistration("lockstep",
                                                               "compiles device code as nvcc does");

}  // namespace
}  // namespace lockstep::compiler
