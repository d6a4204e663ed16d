// Where each memref lives, and how a kernel is given one.
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/GPU/IR/GPUDialect.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

#include "compiler/address_spaces.h"
#include "compiler/function_marks.h"
#include "compiler/mlir/lowering.h"
#include "compiler/mlir/portable_builder.h"

namespace lockstep::compiler {
namespace {

namespace LLVM = mlir::LLVM;
namespace memref = mlir::memref;
using mlir::Value;

/// Private memory gets generic addresses: the optimizer moves the stack where the target keeps it.
mlir::Attribute numbered(mlir::Attribute space) {
  if (const auto named = mlir::dyn_cast_if_present<mlir::gpu::AddressSpaceAttr>(space)) {
    if (named.getValue() == mlir::gpu::AddressSpace::Private) return {};
    const bool isShared = named.getValue() == mlir::gpu::AddressSpace::Workgroup;
    return mlir::Builder(space.getContext())
        .getI64IntegerAttr(isShared ? kSharedSpace : kGlobalSpace);
  }
  const auto number = mlir::dyn_cast_if_present<mlir::IntegerAttr>(space);
  return number && number.getValue() == kPrivateSpace ? mlir::Attribute() : space;
}

unsigned spaceOf(mlir::MemRefType type) {
  const auto number = mlir::dyn_cast_if_present<mlir::IntegerAttr>(numbered(type.getMemorySpace()));
  return number ? number.getValue().getZExtValue() : 0;
}

void numberSpaces(mlir::ModuleOp module) {
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([](mlir::MemRefType type) -> mlir::Type {
    return mlir::MemRefType::Builder(type).setMemorySpace(numbered(type.getMemorySpace()));
  });
  replacer.addReplacement([](mlir::UnrankedMemRefType type) -> mlir::Type {
    return mlir::UnrankedMemRefType::get(type.getElementType(), numbered(type.getMemorySpace()));
  });
  replacer.recursivelyReplaceElementsIn(module, true, false, true);
}

/// Each place that allocates shared memory has one variable for the whole block.
template <class Allocation>
mlir::LogicalResult makeSharedVariable(Allocation allocation, mlir::SymbolTable& symbols) {
  const mlir::MemRefType type = allocation.getType();
  if (!type.hasStaticShape() || !type.getLayout().isIdentity()) {
    return allocation.emitOpError(
        "needs a fixed shape and a plain layout for shared memory; or use "
        "gpu.dynamic_shared_memory");
  }
  mlir::OpBuilder builder(allocation.getContext());
  // Vector accesses assume their own alignment.
  const int64_t alignment = std::max<int64_t>(allocation.getAlignment().value_or(0), 16);
  const mlir::StringAttr name = symbols.insert(memref::GlobalOp::create(
      builder, allocation.getLoc(), "workgroup", builder.getStringAttr("private"), type,
      builder.getUnitAttr(), false, builder.getI64IntegerAttr(alignment)));
  builder.setInsertionPoint(allocation);
  allocation.replaceAllUsesWith(
      memref::GetGlobalOp::create(builder, allocation.getLoc(), type, name).getResult());
  allocation.erase();
  return mlir::success();
}

/// MLIR would call a library of the host's for any copy that is not contiguous.
void copyWithLoops(memref::CopyOp copy) {
  if (!mlir::isa<mlir::MemRefType>(copy.getSource().getType()) ||
      !mlir::isa<mlir::MemRefType>(copy.getTarget().getType())) {
    return;
  }
  mlir::ImplicitLocOpBuilder builder(copy.getLoc(), copy);
  llvm::SmallVector<Value> sizes;
  for (int64_t axis = 0; axis < copy.getSource().getType().getRank(); ++axis) {
    sizes.push_back(memref::DimOp::create(builder, copy.getSource(), axis));
  }
  const auto all = [&](int64_t number) {
    return llvm::SmallVector<Value>(sizes.size(),
                                    mlir::arith::ConstantIndexOp::create(builder, number));
  };
  const llvm::SmallVector<Value> starts = all(0);
  mlir::scf::buildLoopNest(builder, copy.getLoc(), starts, sizes, all(1),
                           [&](mlir::OpBuilder& body, mlir::Location place, mlir::ValueRange at) {
                             const Value element =
                                 memref::LoadOp::create(body, place, copy.getSource(), at);
                             memref::StoreOp::create(body, place, element, copy.getTarget(), at);
                           });
  copy.erase();
}

/// In a loop, the stack would grow with each iteration.
void hoistToEntry(memref::AllocaOp allocation) {
  auto function = allocation->getParentOfType<mlir::func::FuncOp>();
  if (!function || allocation->getParentOp() == function || allocation->getNumOperands() != 0)
    return;
  allocation->moveBefore(&function.front(), function.front().begin());
}

/// A memref of no dimensions at an address, as MLIR's conversion represents it.
Value elementAt(mlir::ImplicitLocOpBuilder& builder, Value address, mlir::MemRefType type) {
  const auto fields = LLVM::LLVMStructType::getLiteral(
      builder.getContext(), {address.getType(), address.getType(), builder.getI64Type()});
  Value descriptor = LLVM::ZeroOp::create(builder, fields);
  for (const int64_t field : {0, 1}) {
    descriptor = LLVM::InsertValueOp::create(builder, descriptor, address, llvm::ArrayRef(field));
  }
  const mlir::Type element =
      mlir::MemRefType::get({}, type.getElementType(), nullptr, type.getMemorySpace());
  return mlir::UnrealizedConversionCastOp::create(builder, element, descriptor).getResult(0);
}

/// Appends the parameters that stand for a memref, and puts it together from them.
Value unpack(mlir::ImplicitLocOpBuilder& builder, mlir::Block& entry, mlir::MemRefType type) {
  const Value address = entry.addArgument(
      LLVM::LLVMPointerType::get(builder.getContext(), spaceOf(type)), builder.getLoc());
  const auto knownOrPassed = [&](int64_t number) -> mlir::OpFoldResult {
    if (mlir::ShapedType::isStatic(number)) return builder.getIndexAttr(number);
    return entry.addArgument(builder.getIndexType(), builder.getLoc());
  };
  const auto valueOf = [&](int64_t number, mlir::OpFoldResult given) -> Value {
    if (mlir::ShapedType::isDynamic(number)) return mlir::cast<Value>(given);
    return mlir::arith::ConstantIndexOp::create(builder, number);
  };
  const auto [typeStrides, typeOffset] = type.getStridesAndOffset();
  const auto sizes = llvm::map_to_vector(type.getShape(), knownOrPassed);
  llvm::SmallVector<mlir::OpFoldResult> strides(sizes.size());
  if (!type.getLayout().isIdentity()) {
    strides = llvm::map_to_vector(typeStrides, knownOrPassed);
  }
  for (size_t axis = sizes.size(); type.getLayout().isIdentity() && axis-- != 0;) {
    if (mlir::ShapedType::isStatic(typeStrides[axis])) {
      strides[axis] = builder.getIndexAttr(typeStrides[axis]);
      continue;
    }
    const Value inner = valueOf(typeStrides[axis + 1], strides[axis + 1]);
    strides[axis] = mlir::arith::MulIOp::create(builder, inner,
                                                valueOf(type.getDimSize(axis + 1), sizes[axis + 1]))
                        .getResult();
  }
  return memref::ReinterpretCastOp::create(builder, type, elementAt(builder, address, type),
                                           knownOrPassed(typeOffset), sizes, strides);
}

/// As kParametersMark has it.
std::string describePointerTo(mlir::Type element) {
  if (const auto vector = mlir::dyn_cast<mlir::VectorType>(element))
    element = vector.getElementType();
  if (element.isIndex()) return "*i64";
  if (element.isBF16()) return "*bf16";
  if (!element.isIntOrFloat() || element.getIntOrFloatBitWidth() > 64) return "*?";
  const unsigned bits = element.getIntOrFloatBitWidth();
  if (bits <= 8) return "*i8";
  return (element.isInteger() ? "*i" : "*f") + std::to_string(bits);
}

mlir::LogicalResult unpackParameters(mlir::func::FuncOp kernel) {
  mlir::Block& entry = kernel.front();
  auto builder = mlir::ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), &entry);
  const unsigned count = entry.getNumArguments();
  llvm::SmallVector<mlir::DictionaryAttr> attributes;
  std::vector<std::string> types;
  for (unsigned index = 0; index < count; ++index) {
    mlir::BlockArgument old = entry.getArgument(index);
    auto type = mlir::dyn_cast<mlir::MemRefType>(old.getType());
    if (mlir::isa<mlir::BaseMemRefType>(old.getType()) &&
        (!type || !type.isStrided() || spaceOf(type) == kSharedSpace)) {
      return mlir::emitError(old.getLoc(),
                             "a kernel's memref parameter needs a rank, strides and global memory");
    }
    old.replaceAllUsesWith(type ? unpack(builder, entry, type)
                                : entry.addArgument(old.getType(), old.getLoc()));
    attributes.push_back(kernel.getArgAttrDict(index));
    attributes.resize(entry.getNumArguments() - count);
    if (type) types.push_back(describePointerTo(type.getElementType()));
    types.resize(attributes.size());
  }
  kernel->setAttr(kParametersMark, builder.getStringAttr(llvm::join(types, ",")));
  entry.eraseArguments(0, count);
  kernel.setType(builder.getFunctionType(entry.getArgumentTypes(), kernel.getResultTypes()));
  kernel.setAllArgAttrs(attributes);
  return mlir::success();
}

/// The portable operation gives a generic address.
void findDynamicShared(mlir::gpu::DynamicSharedMemoryOp old, mlir::SymbolTable& symbols) {
  constexpr llvm::StringLiteral kName = "lockstep_dynamic_shared";
  mlir::ImplicitLocOpBuilder builder(old.getLoc(), old.getContext());
  auto function = symbols.lookup<LLVM::LLVMFuncOp>(kName);
  if (!function) {
    const auto type = LLVM::LLVMFunctionType::get(LLVM::LLVMPointerType::get(old.getContext()), {});
    symbols.insert(function = LLVM::LLVMFuncOp::create(builder, kName, type));
  }
  builder.setInsertionPoint(old);
  const Value address = LLVM::AddrSpaceCastOp::create(
      builder, LLVM::LLVMPointerType::get(old.getContext(), kSharedSpace),
      LLVM::CallOp::create(builder, function, mlir::ValueRange()).getResult());
  const mlir::MemRefType type = old.getType();
  const mlir::OpFoldResult size = mlir::arith::IndexCastUIOp::create(
                                      builder, builder.getIndexType(),
                                      PortableBuilder(old, symbols).call("dynamic_shared_size", 32))
                                      .getResult();
  const mlir::OpFoldResult stride = builder.getIndexAttr(1);
  old.replaceAllUsesWith(memref::ReinterpretCastOp::create(
                             builder, type, elementAt(builder, address, type),
                             builder.getIndexAttr(0), llvm::ArrayRef(size), llvm::ArrayRef(stride))
                             .getResult());
  old.erase();
}

}  // namespace

mlir::LogicalResult placeMemory(mlir::ModuleOp module) {
  module.getContext()->loadDialect<mlir::scf::SCFDialect>();
  mlir::SymbolTable symbols(module);
  const mlir::WalkResult result = module.walk([&](mlir::Operation* operation) -> mlir::WalkResult {
    if (auto heap = mlir::dyn_cast<memref::AllocOp>(operation)) {
      if (spaceOf(heap.getType()) == kSharedSpace) return makeSharedVariable(heap, symbols);
    } else if (auto stack = mlir::dyn_cast<memref::AllocaOp>(operation)) {
      if (spaceOf(stack.getType()) == kSharedSpace) return makeSharedVariable(stack, symbols);
      hoistToEntry(stack);
    } else if (auto release = mlir::dyn_cast<memref::DeallocOp>(operation)) {
      const auto type = mlir::dyn_cast<mlir::MemRefType>(release.getMemref().getType());
      if (type && spaceOf(type) == kSharedSpace) release.erase();
    } else if (auto copy = mlir::dyn_cast<memref::CopyOp>(operation)) {
      copyWithLoops(copy);
    } else if (auto dynamic = mlir::dyn_cast<mlir::gpu::DynamicSharedMemoryOp>(operation)) {
      findDynamicShared(dynamic, symbols);
    }
    return mlir::WalkResult::advance();
  });
  numberSpaces(module);
  return mlir::failure(result.wasInterrupted());
}

mlir::LogicalResult unpackMemRefParameters(mlir::ModuleOp module) {
  for (mlir::func::FuncOp function : module.getOps<mlir::func::FuncOp>()) {
    if (function.isDeclaration()) continue;
    if (isMarkedAsKernel(function)) {
      if (failed(unpackParameters(function))) return mlir::failure();
    } else if (function.isPrivate()) {
      function->setAttr("llvm.linkage",
                        LLVM::LinkageAttr::get(module.getContext(), LLVM::Linkage::Internal));
    }
  }
  return mlir::success();
}

}  // namespace lockstep::compiler
