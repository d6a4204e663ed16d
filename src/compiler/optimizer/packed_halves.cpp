// Where an array of halves is both used in pairs and read singly, LLVM splits it into halves. A
// loop then takes each pair apart and puts it together again on every trip.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

using namespace llvm::PatternMatch;
using llvm::PHINode;
using llvm::Value;

constexpr unsigned kHalfBits = 16;
constexpr unsigned kLowHalf = 0xffff;

/// The word whose halves these are, or null.
Value* wordOf(Value* low, Value* high, llvm::Type* type) {
  Value* word = nullptr;
  const bool splits = match(high, m_TruncOrSelf(m_LShr(m_Value(word), m_SpecificInt(kHalfBits)))) &&
                      word->getType() == type && match(low, m_TruncOrSelf(m_Specific(word)));
  return splits ? word : nullptr;
}

Value* pack(Value* low, Value* high, llvm::Type* type, llvm::Instruction* before) {
  llvm::IRBuilder<> builder(before);
  return builder.CreateOr(builder.CreateAnd(builder.CreateZExt(low, type), kLowHalf),
                          builder.CreateShl(builder.CreateZExt(high, type), kHalfBits));
}

PHINode* joinPhis(llvm::Instruction& join) {
  Value* low = nullptr;
  Value* high = nullptr;
  const auto lowHalf =
      m_CombineOr(m_And(m_Value(low), m_SpecificInt(kLowHalf)), m_ZExt(m_Value(low)));
  if (!join.getType()->isIntegerTy(2 * kHalfBits) ||
      !match(&join, m_c_Or(lowHalf, m_Shl(m_ZExtOrSelf(m_Value(high)), m_SpecificInt(kHalfBits)))))
    return nullptr;
  const auto isNarrow = [](const Value* half) {
    return half->getType()->getIntegerBitWidth() < kHalfBits;
  };
  auto* lows = llvm::dyn_cast<PHINode>(low);
  auto* highs = llvm::dyn_cast<PHINode>(high);
  if (lows == nullptr || highs == nullptr || lows->getParent() != highs->getParent() ||
      isNarrow(lows) || isNarrow(highs) ||
      (low->getType() != join.getType() && !low->getType()->isIntegerTy(kHalfBits)))
    return nullptr;
  llvm::SmallVector<Value*> words;
  for (llvm::BasicBlock* from : lows->blocks())
    words.push_back(wordOf(lows->getIncomingValueForBlock(from),
                           highs->getIncomingValueForBlock(from), join.getType()));
  // The one edge that may lack a word is the way into the loop.
  if (words.size() < 2 || llvm::count(words, nullptr) > 1) return nullptr;
  PHINode* joined = PHINode::Create(join.getType(), words.size(), "", lows->getIterator());
  for (const auto [word, from] : llvm::zip(words, lows->blocks())) {
    joined->addIncoming(word != nullptr ? word
                                        : pack(lows->getIncomingValueForBlock(from),
                                               highs->getIncomingValueForBlock(from),
                                               join.getType(), from->getTerminator()),
                        from);
  }
  return joined;
}

}  // namespace

bool keepHalvesPacked(llvm::Function& function) {
  llvm::SmallVector<llvm::WeakTrackingVH> replaced;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (PHINode* joined = joinPhis(instruction)) {
      instruction.replaceAllUsesWith(joined);
      replaced.emplace_back(&instruction);
    }
  }
  const bool changes = !replaced.empty();
  llvm::RecursivelyDeleteTriviallyDeadInstructions(replaced);
  return changes;
}

}  // namespace lockstep::compiler
