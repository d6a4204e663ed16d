// A cooperative matrix is dealt out to the lanes in the order of its rows, whatever its use.
// Products are made of shuffles, and summed in order of k.
#include "compiler/spirv/floats.h"
#include "support/error.h"

namespace lockstep::compiler::spirv {
namespace {

using namespace spv;

struct Position {
  Scalar row, column;
};

Position positionOf(Translation& t, const Type& matrix, size_t leaf, const Scalar& lane) {
  const Scalar index = t.code.binary("add", lane, leaf * t.request.waveSize);
  return {t.code.binary("udiv", index, matrix.columns),
          t.code.binary("urem", index, matrix.columns)};
}

/// `stride` is the operand that comes before the layout.
Value pointerTo(Translation& t, const Type& matrix, size_t leaf, size_t stride) {
  Builder& code = t.code;
  const Instruction& in = *t.current;
  const std::map<Id, Id>& layouts = t.module.newer.matrixLayouts;
  const uint64_t layout =
      t.number(layouts.contains(in[stride + 1]) ? layouts.at(in[stride + 1]) : in[stride + 1]);
  if (layout > 1) fail("only row-major and column-major cooperative matrices are supported");
  Value pointer = t.operand(0);
  auto [line, inLine] = positionOf(t, matrix, leaf, laneInWave(t));
  if (layout == 1) std::swap(line, inLine);
  const Scalar lineBytes = code.binary("mul", code.resize(t.scalar(stride), Kind::I64),
                                       t.types[pointer.type->pointee].naturalBytes);
  advance(t, pointer, code.binary("mul", code.resize(line, Kind::I64), lineBytes));
  advance(t, pointer, code.binary("mul", code.resize(inLine, Kind::I64), bytesOf(matrix.kind)));
  return pointer;
}

/// Fetches elements of one operand for all lanes at once.
class Reader {
 public:
  Reader(Translation& t, const Value& matrix) : t_(t), matrix_(matrix) {}

  /// `indexFor` gives the element that a lane wants.
  Scalar read(const std::function<Scalar(const Scalar&)>& indexFor) {
    const unsigned size = t_.request.waveSize;
    std::vector<uint64_t> wanted;
    std::set<uint64_t> leaves;
    for (unsigned lane = 0; lane < size; ++lane) {
      wanted.push_back(indexFor(word(lane)).bits.value());
      leaves.insert(wanted.back() / size);
    }
    if (known_.contains(wanted)) return known_.at(wanted);
    const Scalar index = indexFor(laneInWave(t_));
    const Scalar lane = t_.code.binary("urem", index, size),
                 own = t_.code.binary("udiv", index, size);
    Scalar result;
    for (const uint64_t leaf : leaves) {
      const Scalar read = shuffle(t_, matrix_.leaves.at(leaf), lane);
      result = leaf == *leaves.begin()
                   ? read
                   : t_.code.select(t_.code.compare("eq", own, leaf), read, result);
    }
    return known_[wanted] = result;
  }

 private:
  Translation& t_;
  const Value& matrix_;
  std::map<std::vector<uint64_t>, Scalar> known_;
};

uint32_t flagsOfProduct(Translation& t) {
  const std::map<Id, uint32_t>& given = t.module.newer.productFlags;
  if (given.contains(t.current->result)) return given.at(t.current->result);
  uint32_t flags = 0;
  for (const size_t operand : {0, 1, 2})
    flags |= t.operand(operand).type->isSigned ? 1 << operand : 0;
  return flags;
}

Scalars multiplyAndAdd(Translation& t) {
  Builder& code = t.code;
  const Type& result = t.resultType();
  const uint32_t depth = t.operand(0).type->columns, flags = flagsOfProduct(t);
  const Kind kind = result.kind == Kind::F16 ? Kind::F32 : result.kind;
  const auto widen = [&](const Scalar& x, uint32_t sign) -> Scalar {
    if (isFloat(x.kind) != isFloat(kind)) fail("products of integers and floats are not supported");
    return isFloat(kind) ? Scalar(Real(t, x).convert(kind))
                         : code.resize(x, kind, (flags & sign) != 0);
  };
  Reader left(t, t.operand(0)), right(t, t.operand(1));
  Scalars leaves;
  for (size_t leaf = 0; leaf < result.leaves; ++leaf) {
    const Scalar addend = widen(t.operand(2).leaves.at(leaf), kSignedC);
    Scalar sum = isFloat(kind) ? addend : constant(kind, 0);
    for (uint32_t k = 0; k < depth; ++k) {
      const Scalar a = widen(left.read([&](const Scalar& lane) {
        return code.binary("add", code.binary("mul", positionOf(t, result, leaf, lane).row, depth),
                           k);
      }),
                             kSignedA);
      const Scalar b = widen(right.read([&](const Scalar& lane) {
        return code.binary("add", positionOf(t, result, leaf, lane).column, k * result.columns);
      }),
                             kSignedB);
      sum = isFloat(kind) ? code.intrinsic("fma", {a, b, sum})
                          : code.binary("add", sum, code.binary("mul", a, b));
    }
    leaves.push_back(
        isFloat(kind) ? Scalar(Real(t, sum).convert(result.kind))
        : (flags & kSaturates) == 0
            ? code.binary("add", sum, addend)
            : code.intrinsic((flags & kSignedC) != 0 ? "sadd.sat" : "uadd.sat", {sum, addend}));
  }
  return leaves;
}

}  // namespace

bool translateCooperativeMatrix(Translation& t) {
  switch (t.current->op) {
    case OpCooperativeMatrixLengthNV:
      return t.define({word(t.types[(*t.current)[0]].count)});
    case OpCooperativeMatrixLoadNV: {
      const Type& matrix = t.resultType();
      Scalars leaves;
      for (size_t leaf = 0; leaf < matrix.leaves; ++leaf)
        leaves.push_back(loadFrom(t, pointerTo(t, matrix, leaf, 1), matrix.child(0)).at(0));
      return t.define(std::move(leaves));
    }
    case OpCooperativeMatrixStoreNV: {
      const Value& matrix = t.operand(1);
      for (size_t leaf = 0; leaf < matrix.leaves.size(); ++leaf)
        storeTo(t, pointerTo(t, *matrix.type, leaf, 2),
                {&matrix.type->child(0), {matrix.leaves[leaf]}});
      return true;
    }
    case OpCooperativeMatrixMulAddNV:
      return t.define(multiplyAndAdd(t));
    default:
      return false;
  }
}

}  // namespace lockstep::compiler::spirv
