// Builds the hello_constant kernel in memory, exports it as LLVM IR, compiles that to PTX, and runs
// it: the whole back end of a small compiler.
#include <lockstep/device.h>
#include <lockstep/mlir.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>

#include <iostream>

namespace {

namespace LLVM = mlir::LLVM;

mlir::OwningOpRef<mlir::ModuleOp> buildKernel(mlir::MLIRContext& context) {
  // Errors, faults and findings name an operation's location: give it that of the user's code.
  mlir::ImplicitLocOpBuilder builder(mlir::FileLineColLoc::get(&context, "hello.toy", 1, 1),
                                     &context);
  mlir::OwningOpRef<mlir::ModuleOp> module = mlir::ModuleOp::create(builder.getLoc());
  builder.setInsertionPointToEnd(module->getBody());

  const mlir::Type i32 = builder.getI32Type();
  const mlir::Type pointer = LLVM::LLVMPointerType::get(&context);
  constexpr char kFormat[] = "device: %d\n";
  auto format =
      LLVM::GlobalOp::create(builder, LLVM::LLVMArrayType::get(builder.getI8Type(), sizeof kFormat),
                             /*isConstant=*/true, LLVM::Linkage::Private, "format",
                             builder.getStringAttr(llvm::StringRef(kFormat, sizeof kFormat)));
  auto vprintf = LLVM::LLVMFuncOp::create(builder, "vprintf",
                                          LLVM::LLVMFunctionType::get(i32, {pointer, pointer}));
  auto kernel = LLVM::LLVMFuncOp::create(
      builder, "hello_constant",
      LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(&context), {pointer}));
  kernel->setAttr("gpu_kernel", builder.getUnitAttr());
  builder.setInsertionPointToStart(kernel.addEntryBlock(builder));

  const mlir::Value answer =
      LLVM::InlineAsmOp::create(builder, i32, mlir::ValueRange(), "mov.u32 $0, 42;", "=r",
                                /*has_side_effects=*/true, /*is_align_stack=*/false,
                                LLVM::TailCallKind::None, nullptr, nullptr)
          .getRes();
  const mlir::Value arguments = LLVM::AllocaOp::create(
      builder, pointer, i32, LLVM::ConstantOp::create(builder, i32, 1), /*alignment=*/8);
  LLVM::StoreOp::create(builder, answer, arguments);
  LLVM::CallOp::create(builder, vprintf,
                       mlir::ValueRange{LLVM::AddressOfOp::create(builder, format), arguments});
  LLVM::StoreOp::create(builder, answer, kernel.getArgument(0));
  LLVM::ReturnOp::create(builder, mlir::ValueRange());
  return module;
}

}  // namespace

int main() try {
  using lockstep::Emit;
  mlir::MLIRContext context;
  context.loadDialect<LLVM::LLVMDialect>();
  const mlir::OwningOpRef<mlir::ModuleOp> module = buildKernel(context);

  // Emit::Module would also do both steps at once.
  const lockstep::Compiled ll = lockstep::compile({lockstep::toSource(*module)}, Emit::LlvmIr);
  const lockstep::Compiled ptx = lockstep::compile({{"hello.ll", ll.bytes}}, Emit::Module);
  std::cout << "compiled for " << ptx.target << std::endl;

  const lockstep::Device device;
  const lockstep::Buffer out = device.allocate(sizeof(int));
  device.load(ptx.bytes).launch("hello_constant", {}, {out});
  std::cout << "host: " << out.download<int>().front() << '\n';
} catch (const lockstep::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
