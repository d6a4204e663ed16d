#include "compiler/spirv/newer_forms.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <spirv/unified1/spirv.hpp>

#include <algorithm>
#include <set>

namespace lockstep::compiler::spirv {
namespace {

using namespace spv;
using Words = std::vector<uint32_t>;
using Operands = std::span<const uint32_t>;

// From the SPIR-V registry.
constexpr uint32_t kCooperativeMatrixCapability = 6022;
constexpr uint32_t kReplicatedCompositesCapability = 6024;
constexpr uint32_t kFloatControls2Capability = 6029;
constexpr uint32_t kMaximallyReconverges = 6023;
constexpr uint32_t kFastMathDefault = 6028;
enum NewerOp : uint32_t {
  kExtInstWithForwardRefs = 4433,
  kMatrixType = 4456,
  kMatrixLoad,
  kMatrixStore,
  kMatrixProduct,
  kMatrixLength,
  kConstantReplicate = 4461,
  kSpecConstantReplicate,
  kConstructReplicate,
};

constexpr size_t kBoundWord = 3;
constexpr uint32_t kLongestReplica = 1 << 15;

class Rewriter {
 public:
  Rewriter(Operands header, NewerFacts& facts)
      : out_(header.begin(), header.end()), facts_(facts) {}

  void take(uint32_t op, Operands in) {
    remember(op, in);
    if (op == OpFunction && constantsEnd_ == 0) constantsEnd_ = out_.size();
    if (!takeDeclaration(op, in) && !takeDebugInfo(op, in) && !takeMatrix(op, in) &&
        !takeReplica(op, in))
      emit(op, {}, in);
  }

  Words finish(Operands malformedRest) {
    out_.insert(out_.end(), malformedRest.begin(), malformedRest.end());
    Words rest(out_.begin() + (constantsEnd_ != 0 ? constantsEnd_ : out_.size()), out_.end());
    out_.resize(out_.size() - rest.size());
    if (boolType_ == 0 && !facts_.matrixLayouts.empty()) emit(OpTypeBool, {boolType_ = newId()});
    for (const auto& [id, layout] : facts_.matrixLayouts) emit(OpConstantFalse, {boolType_, id});
    out_.insert(out_.end(), rest.begin(), rest.end());
    return std::move(out_);
  }

 private:
  uint32_t newId() { return out_[kBoundWord]++; }

  void emit(uint32_t op, const Words& first, Operands rest = {}) {
    out_.push_back((1 + first.size() + rest.size()) << WordCountShift | op);
    out_.insert(out_.end(), first.begin(), first.end());
    out_.insert(out_.end(), rest.begin(), rest.end());
  }

  void emitExtension(std::string_view name) {
    Words words(name.size() / 4 + 1);
    std::ranges::copy(name, reinterpret_cast<char*>(words.data()));
    emit(OpExtension, words);
  }

  void remember(uint32_t op, Operands in) {
    if (op == OpExtension) facts_.extensions.push_back(textIn(in));
    if (op == OpTypeBool && !in.empty()) boolType_ = in[0];
    if (in.size() < 2) return;
    if (op == OpExtInstImport && textIn(in.subspan(1)).find("DebugInfo") != std::string::npos)
      debugSets_.insert(in[0]);
    if (op == OpTypeStruct) lengths_[in[0]] = in.size() - 1;
    if (in.size() < 3) return;
    if (op == OpConstant) numbers_[in[1]] = in[2];
    if (op == OpTypeVector || op == OpTypeMatrix) lengths_[in[0]] = in[2];
    if (op == OpTypeArray) lengths_[in[0]] = numbers_[in[2]];
    if (op == kMatrixType) lengths_[in[0]] = 1;
  }

  /// Lanes always reconverge as early as they can, and only contraction changes a float's bits.
  bool takeDeclaration(uint32_t op, Operands in) {
    if (in.empty()) return false;
    if (op == OpCapability) {
      facts_.forbidsContraction |= in[0] == kFloatControls2Capability;
      if (in[0] == kCooperativeMatrixCapability) emit(op, {CapabilityCooperativeMatrixNV});
      return in[0] == kCooperativeMatrixCapability || in[0] == kFloatControls2Capability ||
             in[0] == kReplicatedCompositesCapability;
    }
    if (op == OpExtension && textIn(in) == "SPV_KHR_cooperative_matrix") {
      emitExtension("SPV_NV_cooperative_matrix");
      // Types that differ only in their use become alike.
      emitExtension("SPV_VALIDATOR_ignore_type_decl_unique");
      return true;
    }
    if (op == OpSource) emit(op, {SourceLanguageUnknown}, in.subspan(1));
    if (op == OpSource || in.size() < 2) return op == OpSource;
    if (op == OpDecorate) return in[1] == DecorationFPFastMathMode && facts_.forbidsContraction;
    return (op == OpExecutionMode || op == OpExecutionModeId) &&
           (in[1] == kMaximallyReconverges || in[1] == kFastMathDefault);
  }

  /// Only the lines are kept.
  bool takeDebugInfo(uint32_t op, Operands in) {
    if ((op != OpExtInst && op != kExtInstWithForwardRefs) || in.size() < 4 ||
        !debugSets_.contains(in[2]))
      return false;
    if (in[3] == NonSemanticShaderDebugInfo100DebugSource && in.size() > 4) files_[in[1]] = in[4];
    if (in[3] == NonSemanticShaderDebugInfo100DebugLine && in.size() > 7 && files_.contains(in[4]))
      emit(OpLine, {files_[in[4]], numbers_[in[5]], numbers_[in[7]]});
    return true;
  }

  uint32_t standInForLayout(uint32_t layout) {
    const uint32_t id = newId();
    facts_.matrixLayouts[id] = layout;
    return id;
  }

  bool takeMatrix(uint32_t op, Operands in) {
    if (op == kMatrixType && in.size() == 6) {
      emit(OpTypeCooperativeMatrixNV, {}, in.first(5));
    } else if (op == kMatrixLoad && in.size() >= 5) {
      emit(OpCooperativeMatrixLoadNV, {in[0], in[1], in[2], in[4], standInForLayout(in[3])},
           in.subspan(5));
    } else if (op == kMatrixStore && in.size() >= 4) {
      emit(OpCooperativeMatrixStoreNV, {in[0], in[1], in[3], standInForLayout(in[2])},
           in.subspan(4));
    } else if (op == kMatrixProduct && in.size() >= 5) {
      facts_.productFlags[in[1]] = in.size() > 5 ? in[5] : 0;
      emit(OpCooperativeMatrixMulAddNV, {}, in.first(5));
    } else if (op == kMatrixLength) {
      emit(OpCooperativeMatrixLengthNV, {}, in);
    } else if (op == OpSpecConstantOp && in.size() == 4 && in[2] == kMatrixLength) {
      emit(op, {in[0], in[1], OpCooperativeMatrixLengthNV, in[3]});
    } else {
      return false;
    }
    return true;
  }

  bool takeReplica(uint32_t op, Operands in) {
    if (op < kConstantReplicate || op > kConstructReplicate || in.size() != 3 ||
        lengths_[in[0]] > kLongestReplica)
      return false;
    emit(op == kConstantReplicate       ? OpConstantComposite
         : op == kSpecConstantReplicate ? OpSpecConstantComposite
                                        : OpCompositeConstruct,
         {in[0], in[1]}, Words(lengths_[in[0]], in[2]));
    return true;
  }

  Words out_;
  NewerFacts& facts_;
  size_t constantsEnd_ = 0;
  uint32_t boolType_ = 0;
  std::set<uint32_t> debugSets_;
  std::map<uint32_t, uint32_t> numbers_, lengths_, files_;
};

}  // namespace

std::string textIn(Operands words) {
  const std::string_view all(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return std::string(all.substr(0, all.find('\0')));
}

Words inOlderForms(Operands words, NewerFacts& facts) {
  Rewriter rewriter(words.first(kHeaderWords), facts);
  Operands rest = words.subspan(kHeaderWords);
  while (!rest.empty()) {
    const size_t count = rest[0] >> WordCountShift;
    if (count == 0 || count > rest.size()) break;
    rewriter.take(rest[0] & OpCodeMask, rest.subspan(1, count - 1));
    rest = rest.subspan(count);
  }
  return rewriter.finish(rest);
}

}  // namespace lockstep::compiler::spirv
