// The instruction set GLSL.std.450.
#include <spirv/unified1/GLSL.std.450.h>

#include <numbers>

#include "compiler/spirv/floats.h"
#include "compiler/spirv/integers.h"
#include "support/error.h"

namespace lockstep::compiler::spirv {
namespace {

constexpr size_t kFirst = 2;  ///< The operands follow the set and the function.

using Spellings = std::map<uint32_t, std::string_view>;

const Spellings kIntrinsics{{GLSLstd450Round, "roundeven"}, {GLSLstd450RoundEven, "roundeven"},
                            {GLSLstd450Trunc, "trunc"},     {GLSLstd450FAbs, "fabs"},
                            {GLSLstd450Floor, "floor"},     {GLSLstd450Ceil, "ceil"},
                            {GLSLstd450Sin, "sin"},         {GLSLstd450Cos, "cos"},
                            {GLSLstd450Tan, "tan"},         {GLSLstd450Asin, "asin"},
                            {GLSLstd450Acos, "acos"},       {GLSLstd450Atan, "atan"},
                            {GLSLstd450Sinh, "sinh"},       {GLSLstd450Cosh, "cosh"},
                            {GLSLstd450Tanh, "tanh"},       {GLSLstd450Atan2, "atan2"},
                            {GLSLstd450Pow, "pow"},         {GLSLstd450Exp, "exp"},
                            {GLSLstd450Log, "log"},         {GLSLstd450Exp2, "exp2"},
                            {GLSLstd450Log2, "log2"},       {GLSLstd450Sqrt, "sqrt"},
                            {GLSLstd450FMin, "minnum"},     {GLSLstd450NMin, "minnum"},
                            {GLSLstd450FMax, "maxnum"},     {GLSLstd450NMax, "maxnum"}};
const Spellings kIntegerIntrinsics{{GLSLstd450UMin, "umin"},
                                   {GLSLstd450SMin, "smin"},
                                   {GLSLstd450UMax, "umax"},
                                   {GLSLstd450SMax, "smax"}};
const Spellings kLibraryFunctions{
    {GLSLstd450Asinh, "asinh"}, {GLSLstd450Acosh, "acosh"}, {GLSLstd450Atanh, "atanh"}};

Real clamp(const Real& x, const Real& least, const Real& most) {
  return x.apply("maxnum", least).apply("minnum", most);
}

Real length(const Reals& x) { return x.size() == 1 ? x[0].apply("fabs") : dot(x, x).apply("sqrt"); }

template <class Leaf>
Reals eachOf(const Reals& like, const Leaf& leaf) {
  Reals result;
  for (size_t at = 0; at < like.size(); ++at) result.push_back(leaf(at));
  return result;
}

std::optional<Scalar> perComponent(Translation& t, uint32_t which, const Scalars& in) {
  Builder& code = t.code;
  const Reals x = realsOf(t, in);
  const Real& a = x.at(0);
  if (kIntrinsics.contains(which))
    return x.size() == 1 ? a.apply(kIntrinsics.at(which)) : a.apply(kIntrinsics.at(which), x[1]);
  if (kIntegerIntrinsics.contains(which)) return code.intrinsic(kIntegerIntrinsics.at(which), in);
  if (kLibraryFunctions.contains(which)) {
    const std::string name = fmt::format("__lockstep_{}f", kLibraryFunctions.at(which));
    return Real(t, code.call(Kind::F32, name, {a.convert(Kind::F32)})).convert(a.kind());
  }
  switch (which) {
    case GLSLstd450SAbs:
      return code.intrinsic("abs", {a, constant(Kind::Bool, 0)});
    case GLSLstd450FSign:
      return a.unless(a.is("one", a.like(0)), a.like(1).apply("copysign", a));
    case GLSLstd450SSign:
      return code.intrinsic(
          "smin", {code.intrinsic("smax", {a, constant(a.kind(), -1)}), constant(a.kind(), 1)});
    case GLSLstd450Fract:
      return a - a.apply("floor");
    case GLSLstd450Radians:
      return a * (std::numbers::pi / 180);
    case GLSLstd450Degrees:
      return a * (180 / std::numbers::pi);
    case GLSLstd450InverseSqrt:
      return a.like(1) / a.apply("sqrt");
    case GLSLstd450FClamp:
    case GLSLstd450NClamp:
      return clamp(a, x.at(1), x.at(2));
    case GLSLstd450UClamp:
      return code.intrinsic("umin", {code.intrinsic("umax", {a, in.at(1)}), in.at(2)});
    case GLSLstd450SClamp:
      return code.intrinsic("smin", {code.intrinsic("smax", {a, in.at(1)}), in.at(2)});
    case GLSLstd450FMix:
      return a * (a.like(1) - x.at(2)) + x[1] * x[2];
    case GLSLstd450Step:
      return a.like(1).unless(x.at(1).is("olt", a), a.like(0));
    case GLSLstd450SmoothStep: {
      const Real part = clamp((x.at(2) - a) / (x[1] - a), a.like(0), a.like(1));
      return part * part * (part * -2 + 3);
    }
    case GLSLstd450Fma:
      return a.fusedWith(x.at(1), x.at(2));
    case GLSLstd450Ldexp:
      return code.intrinsic("ldexp", {a, code.resize(in.at(1), Kind::I32, true)});
    case GLSLstd450FindILsb:
      return code.resize(lowestBit(code, a), t.resultKind(), true);
    case GLSLstd450FindUMsb:
      return code.resize(highestBit(code, a), t.resultKind(), true);
    case GLSLstd450FindSMsb: {
      const Scalar sign = code.binary("ashr", a, bitsOf(a.kind()) - 1);
      return code.resize(highestBit(code, code.binary("xor", a, sign)), t.resultKind(), true);
    }
    default:
      return std::nullopt;
  }
}

Reals withoutRowAndColumn(const Reals& matrix, size_t size, size_t row, size_t column) {
  Reals rest;
  for (size_t at = 0; at < matrix.size(); ++at) {
    if (at % size != row && at / size != column) rest.push_back(matrix[at]);
  }
  return rest;
}

Real determinant(const Reals& matrix, size_t size);

Real cofactor(const Reals& matrix, size_t size, size_t row, size_t column) {
  const Real minor = determinant(withoutRowAndColumn(matrix, size, row, column), size - 1);
  return (row + column) % 2 == 0 ? minor : -minor;
}

Real determinant(const Reals& matrix, size_t size) {
  if (size <= 1) return matrix.at(0);
  Reals cofactors;
  for (size_t row = 0; row < size; ++row) cofactors.push_back(cofactor(matrix, size, row, 0));
  return dot(cofactors, matrix);
}

Reals refract(const Reals& incident, const Reals& normal, const Real& eta) {
  const Real cosine = dot(normal, incident), one = eta.like(1), zero = eta.like(0);
  const Real k = one - eta * eta * (one - cosine * cosine);
  const Real factor = eta * cosine + k.apply("sqrt");
  return eachOf(incident, [&](size_t at) {
    return (eta * incident[at] - factor * normal.at(at)).unless(k.is("olt", zero), zero);
  });
}

/// Empty if it is no function of whole vectors or matrices.
Reals geometric(Translation& t, uint32_t which) {
  const auto operand = [&](size_t index) { return realsOf(t, t.operand(kFirst + index).leaves); };
  const Reals a = operand(0), b = t.current->operands.size() > kFirst + 1 ? operand(1) : Reals();
  const size_t size = t.operand(kFirst).type->count;
  switch (which) {
    case GLSLstd450Length:
      return {length(a)};
    case GLSLstd450Distance:
      return {length(eachOf(a, [&](size_t at) { return a[at] - b.at(at); }))};
    case GLSLstd450Cross:
      return eachOf(a, [&](size_t at) {
        return a.at((at + 1) % 3) * b.at((at + 2) % 3) - b.at((at + 1) % 3) * a.at((at + 2) % 3);
      });
    case GLSLstd450Normalize:
      return eachOf(a, [&, whole = length(a)](size_t at) { return a[at] / whole; });
    case GLSLstd450FaceForward: {
      const Scalar faces = dot(operand(2), b).is("olt", a.at(0).like(0));
      return eachOf(a, [&](size_t at) { return (-a[at]).unless(faces, a[at]); });
    }
    case GLSLstd450Reflect:
      return eachOf(a, [&, twice = dot(b, a) * 2](size_t at) { return a[at] - twice * b.at(at); });
    case GLSLstd450Refract:
      return refract(a, b, operand(2).at(0).convert(t.resultKind()));
    case GLSLstd450Determinant:
      return {determinant(a, size)};
    case GLSLstd450MatrixInverse:
      return eachOf(a, [&, whole = determinant(a, size)](size_t at) {
        return cofactor(a, size, at / size, at % size) / whole;
      });
    default:
      return {};
  }
}

Scalars packNormalised(Translation& t, Kind piece, bool isSigned) {
  const double scale = (1U << (bitsOf(piece) - (isSigned ? 1 : 0))) - 1;
  Scalars pieces;
  for (const Real& x : realsOf(t, t.operand(kFirst).leaves)) {
    const Real scaled = clamp(x, x.like(isSigned ? -1 : 0), x.like(1)) * scale;
    pieces.push_back(toInteger(t.code, scaled.apply("roundeven"), piece, true));
  }
  return t.code.regroup(pieces, Kind::I32);
}

Scalars unpackNormalised(Translation& t, Kind piece, bool isSigned) {
  const double scale = (1U << (bitsOf(piece) - (isSigned ? 1 : 0))) - 1;
  Scalars leaves = t.code.regroup({t.scalar(kFirst)}, piece);
  for (Scalar& leaf : leaves) {
    const Real x(t, t.code.cast(isSigned ? "sitofp" : "uitofp", leaf, Kind::F32));
    leaf = isSigned ? (x / x.like(scale)).apply("maxnum", x.like(-1)) : x / x.like(scale);
  }
  return leaves;
}

Scalars converted(Translation& t, Scalars leaves, Kind to) {
  for (Scalar& leaf : leaves) leaf = Real(t, leaf).convert(to);
  return leaves;
}

Scalars packed(Translation& t, uint32_t which) {
  const Scalars& in = t.operand(kFirst).leaves;
  switch (which) {
    case GLSLstd450PackSnorm4x8:
    case GLSLstd450PackUnorm4x8:
      return packNormalised(t, Kind::I8, which == GLSLstd450PackSnorm4x8);
    case GLSLstd450PackSnorm2x16:
    case GLSLstd450PackUnorm2x16:
      return packNormalised(t, Kind::I16, which == GLSLstd450PackSnorm2x16);
    case GLSLstd450UnpackSnorm4x8:
    case GLSLstd450UnpackUnorm4x8:
      return unpackNormalised(t, Kind::I8, which == GLSLstd450UnpackSnorm4x8);
    case GLSLstd450UnpackSnorm2x16:
    case GLSLstd450UnpackUnorm2x16:
      return unpackNormalised(t, Kind::I16, which == GLSLstd450UnpackSnorm2x16);
    case GLSLstd450PackHalf2x16:
      return t.code.regroup(converted(t, in, Kind::F16), Kind::I32);
    case GLSLstd450UnpackHalf2x16:
      return converted(t, t.code.regroup(in, Kind::F16), Kind::F32);
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32:
      return t.code.regroup(in, t.resultKind());
    default:
      return {};
  }
}

std::pair<Scalar, Scalar> takeApart(Builder& code, const Scalar& x, Kind second) {
  const bool inFraction = isFloat(second);
  const Scalar whole = inFraction || x.kind != Kind::F16 ? x : code.cast("fpext", x, Kind::F32);
  const Kind other = inFraction ? second : Kind::I32;
  const std::string pair = fmt::format("{{{}, {}}}", spell(whole.kind), spell(other));
  const Scalar both = code.value(x.kind, fmt::format("call {} @llvm.{}({})", pair,
                                                     inFraction ? "modf" : "frexp", whole.typed()));
  const Scalar first =
      code.value(whole.kind, fmt::format("extractvalue {} {}, 0", pair, both.text));
  const Scalar rest = code.value(other, fmt::format("extractvalue {} {}, 1", pair, both.text));
  return {code.cast("fptrunc", first, x.kind), inFraction ? rest : code.resize(rest, second, true)};
}

/// The second part goes through a pointer, or is the second member of the result.
Scalars inTwoParts(Translation& t, bool throughPointer) {
  Value rest{
      throughPointer ? &t.types[t.operand(kFirst + 1).type->pointee] : &t.resultType().child(1),
      {}};
  Scalars leaves;
  for (const Scalar& x : t.operand(kFirst).leaves) {
    auto [first, second] = takeApart(t.code, x, rest.type->kind);
    leaves.push_back(std::move(first));
    rest.leaves.push_back(std::move(second));
  }
  if (throughPointer) {
    storeTo(t, t.operand(kFirst + 1), rest);
  } else {
    leaves.insert(leaves.end(), rest.leaves.begin(), rest.leaves.end());
  }
  return leaves;
}

}  // namespace

void translateGlslFunction(Translation& t) {
  const uint32_t which = (*t.current)[1];
  const bool hasPointer = which == GLSLstd450Modf || which == GLSLstd450Frexp;
  Scalars whole = hasPointer || which == GLSLstd450ModfStruct || which == GLSLstd450FrexpStruct
                      ? inTwoParts(t, hasPointer)
                      : packed(t, which);
  if (whole.empty()) whole = scalarsOf(geometric(t, which));
  if (!whole.empty()) {
    t.define(std::move(whole));
    return;
  }
  t.defineEach(kFirst, t.current->operands.size() - kFirst, [&](const Scalars& in) {
    const std::optional<Scalar> result = perComponent(t, which, in);
    if (!result) fail("function {} of GLSL.std.450 is not for compute shaders", which);
    return *result;
  });
}

}  // namespace lockstep::compiler::spirv
