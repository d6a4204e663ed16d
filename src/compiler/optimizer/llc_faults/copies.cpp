// llc copies and fills memory in pieces of 8 bytes at most. nvcc moves a float4 as one, which shows
// in bank conflicts and in faults for misalignment. So short aligned ones are spelled out.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/optimizer/llc_faults/passes.h"

namespace lockstep::compiler {
namespace {

constexpr uint64_t kPieceBytes = 16;
constexpr uint64_t kLongest = 128;

bool widen(llvm::MemIntrinsic& call) {
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(call.getLength());
  auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&call);
  auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&call);
  if (length == nullptr || length->getZExtValue() > kLongest ||
      length->getZExtValue() % kPieceBytes != 0 || (copy == nullptr && fill == nullptr))
    return false;
  const llvm::Align to = call.getDestAlign().valueOrOne();
  const llvm::Align from = copy != nullptr ? copy->getSourceAlign().valueOrOne() : to;
  if (std::max(to, from) < kPieceBytes || std::min(to, from) < 4) return false;

  llvm::IRBuilder<> builder(&call);
  llvm::Type* type = llvm::FixedVectorType::get(builder.getInt32Ty(), 4);
  const auto at = [&](llvm::Value* start, uint64_t offset) {
    return builder.CreateConstGEP1_64(builder.getInt8Ty(), start, offset);
  };
  llvm::SmallVector<llvm::Value*> pieces;
  for (uint64_t offset = 0; offset < length->getZExtValue(); offset += kPieceBytes) {
    if (copy != nullptr) {
      pieces.push_back(builder.CreateAlignedLoad(type, at(copy->getRawSource(), offset),
                                                 commonAlignment(from, offset), call.isVolatile()));
    } else {
      llvm::Value* byte = builder.CreateZExt(fill->getValue(), builder.getInt32Ty());
      pieces.push_back(
          builder.CreateVectorSplat(4, builder.CreateMul(byte, builder.getInt32(0x01010101))));
    }
  }
  for (const auto [index, piece] : llvm::enumerate(pieces)) {
    const uint64_t offset = index * kPieceBytes;
    builder.CreateAlignedStore(piece, at(call.getRawDest(), offset), commonAlignment(to, offset),
                               call.isVolatile());
  }
  return true;
}

}  // namespace

void widenCopies(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction :
         llvm::make_early_inc_range(llvm::instructions(function))) {
      auto* call = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction);
      if (call != nullptr && widen(*call)) call->eraseFromParent();
    }
  }
}

}  // namespace lockstep::compiler
