// Instructions that only move scalars about.
#include "compiler/spirv/translation.h"

namespace lockstep::compiler::spirv {
namespace {

using namespace spv;

uint64_t firstLeafAt(const Type* type, std::span<const uint32_t> path) {
  uint64_t first = 0;
  for (const uint32_t index : path) {
    first += type->firstLeafOf(index);
    type = &type->child(index);
  }
  return first;
}

Scalars construct(Translation& t) {
  // It fails if there are too many.
  const size_t count = t.types.leavesOf(t.resultType()).size();
  Scalars leaves;
  for (const Id id : t.current->operands) {
    const Scalars& part = t.valueOf(id).leaves;
    leaves.insert(leaves.end(), part.begin(), part.end());
  }
  if (t.resultType().op == OpTypeCooperativeMatrixNV) leaves.resize(count, Scalar(leaves.at(0)));
  return leaves;
}

Scalars extract(Translation& t) {
  const Value& whole = t.operand(0);
  const uint64_t first = firstLeafAt(whole.type, t.current->from(1));
  Scalars leaves;
  for (uint64_t at = 0; at < t.resultType().leaves; ++at)
    leaves.push_back(whole.leaves.at(first + at));
  return leaves;
}

Scalars insert(Translation& t) {
  Scalars leaves = t.operand(1).leaves;
  uint64_t at = firstLeafAt(t.operand(1).type, t.current->from(2));
  for (const Scalar& leaf : t.operand(0).leaves) leaves.at(at++) = leaf;
  return leaves;
}

Scalars rearrange(Translation& t) {
  const Scalars &first = t.operand(0).leaves, &second = t.operand(1).leaves;
  Scalars leaves;
  for (const uint32_t index : t.current->from(2)) {
    leaves.push_back(index == UINT32_MAX    ? constant(t.resultKind(), 0)
                     : index < first.size() ? first[index]
                                            : second.at(index - first.size()));
  }
  return leaves;
}

Scalars transpose(const Value& matrix) {
  const uint32_t rows = matrix.type->child(0).count;
  Scalars leaves;
  for (uint32_t row = 0; row < rows; ++row) {
    for (uint32_t column = 0; column < matrix.type->count; ++column)
      leaves.push_back(matrix.leaves.at(column * rows + row));
  }
  return leaves;
}

/// A pointer keeps what is known of its memory.
bool defineLike(Translation& t, const Value& model, Scalars leaves) {
  t.define(std::move(leaves));
  Value& result = t.locals->at(t.current->result);
  result.layout = model.layout;
  result.isTable = model.isTable;
  return true;
}

}  // namespace

bool translateComposite(Translation& t) {
  Builder& code = t.code;
  switch (t.current->op) {
    case OpConstantComposite:
    case OpSpecConstantComposite:
    case OpCompositeConstruct:
      return t.define(construct(t));
    case OpCompositeExtract:
      return t.define(extract(t));
    case OpCompositeInsert:
      return t.define(insert(t));
    case OpVectorShuffle:
      return t.define(rearrange(t));
    case OpTranspose:
      return t.define(transpose(t.operand(0)));
    case OpCopyObject:
    case OpCopyLogical:
    case OpExpectKHR:
      return defineLike(t, t.operand(0), t.operand(0).leaves);
    case OpAssumeTrueKHR:
      return true;
    case OpSelect:
      t.defineEach(0, 3, [&](const Scalars& x) { return code.select(x[0], x[1], x[2]); });
      return defineLike(t, t.operand(1), t.valueOf(t.current->result).leaves);
    case OpVectorExtractDynamic: {
      const Scalars& all = t.operand(0).leaves;
      Scalar chosen = all.at(0);
      for (size_t at = 1; at < all.size(); ++at)
        chosen = code.select(code.compare("eq", t.scalar(1), at), all[at], chosen);
      return t.define({chosen});
    }
    case OpVectorInsertDynamic: {
      size_t at = 0;
      return t.defineEach(0, 3, [&](const Scalars& x) {
        return code.select(code.compare("eq", x[2], at++), x[1], x[0]);
      });
    }
    case OpBitcast:
      if (t.resultType().op == OpTypePointer && t.resultKind() != Kind::I64) return false;
      return t.define(code.regroup(t.operand(0).leaves, t.resultKind()));
    default:
      return false;
  }
}

}  // namespace lockstep::compiler::spirv
