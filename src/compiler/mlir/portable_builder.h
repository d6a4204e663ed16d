#pragma once

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>

namespace lockstep::compiler {

/// Writes calls of the portable operations, and the arithmetic around them, before an operation.
class PortableBuilder : public mlir::ImplicitLocOpBuilder {
 public:
  PortableBuilder(mlir::Operation* before, mlir::SymbolTable& symbols)
      : ImplicitLocOpBuilder(before->getLoc(), before), symbols_(symbols) {}

  template <class Operation, class... Operands>
  mlir::Value make(Operands&&... operands) {
    return Operation::create(*this, std::forward<Operands>(operands)...);
  }

  mlir::Value number(int64_t value, unsigned bits = 32) {
    return make<mlir::arith::ConstantIntOp>(value, bits);
  }

  /// Widens with zeros, or cuts.
  mlir::Value resize(mlir::Value value, unsigned bits) {
    const unsigned given = value.getType().getIntOrFloatBitWidth();
    if (given == bits) return value;
    if (given < bits) return make<mlir::arith::ExtUIOp>(getIntegerType(bits), value);
    return make<mlir::arith::TruncIOp>(getIntegerType(bits), value);
  }

  /// Calls lockstep_NAME, which returns an integer of so many bits, or for 0 nothing.
  mlir::Value call(const llvm::Twine& name, unsigned bits, mlir::ValueRange operands = {}) {
    const std::string symbol = ("lockstep_" + name).str();
    auto function = symbols_.lookup<mlir::func::FuncOp>(symbol);
    if (!function) {
      llvm::SmallVector<mlir::Type, 1> results;
      if (bits != 0) results.push_back(getIntegerType(bits));
      function = addFunction(symbol, getFunctionType(operands.getTypes(), results));
    }
    auto result = mlir::func::CallOp::create(*this, function, operands);
    return bits != 0 ? result.getResult(0) : mlir::Value();
  }

  /// A private function without a body. It gets another name if this one is taken.
  mlir::func::FuncOp addFunction(llvm::StringRef name, mlir::FunctionType type) {
    auto function = mlir::func::FuncOp::create(getLoc(), name, type);
    function.setPrivate();
    symbols_.insert(function);
    return function;
  }

  /// The address of a C string.
  mlir::Value text(llvm::StringRef contents) {
    mlir::OpBuilder detached(getContext());
    auto variable = mlir::LLVM::GlobalOp::create(
        detached, getLoc(), mlir::LLVM::LLVMArrayType::get(getI8Type(), contents.size() + 1), true,
        mlir::LLVM::Linkage::Private, "text", getStringAttr(contents.str() + '\0'), 1, 1);
    symbols_.insert(variable);
    return make<mlir::LLVM::AddrSpaceCastOp>(mlir::LLVM::LLVMPointerType::get(getContext()),
                                             make<mlir::LLVM::AddressOfOp>(variable));
  }

  mlir::SymbolTable& symbols() { return symbols_; }

 private:
  mlir::SymbolTable& symbols_;
};

/// Replaces the results of a shuffle, a broadcast or a reduction. False for any other operation, or
/// for a type that cannot move between lanes.
bool lowerWaveOperation(PortableBuilder& builder, mlir::Operation* operation);

}  // namespace lockstep::compiler
