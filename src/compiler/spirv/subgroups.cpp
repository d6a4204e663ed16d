// Subgroup operations, among the lanes that flow_graph.h has brought together.
#include <bit>

#include "compiler/spirv/integers.h"
#include "compiler/spirv/translation.h"
#include "support/error.h"

namespace lockstep::compiler::spirv {
namespace {

using namespace spv;

enum class Identity : uint8_t { Zero, One, Ones, Least, Greatest };

struct Combiner {
  std::string_view name;
  Identity identity;
  bool isIntrinsic = false;
};

const std::map<Op, Combiner> kCombiners{
    {OpGroupNonUniformIAdd, {"add", Identity::Zero}},
    {OpGroupNonUniformFAdd, {"fadd", Identity::Zero}},
    {OpGroupNonUniformIMul, {"mul", Identity::One}},
    {OpGroupNonUniformFMul, {"fmul", Identity::One}},
    {OpGroupNonUniformSMin, {"smin", Identity::Greatest, true}},
    {OpGroupNonUniformUMin, {"umin", Identity::Ones, true}},
    {OpGroupNonUniformFMin, {"minnum", Identity::Greatest, true}},
    {OpGroupNonUniformSMax, {"smax", Identity::Least, true}},
    {OpGroupNonUniformUMax, {"umax", Identity::Zero, true}},
    {OpGroupNonUniformFMax, {"maxnum", Identity::Least, true}},
    {OpGroupNonUniformBitwiseAnd, {"and", Identity::Ones}},
    {OpGroupNonUniformBitwiseOr, {"or", Identity::Zero}},
    {OpGroupNonUniformBitwiseXor, {"xor", Identity::Zero}},
    {OpGroupNonUniformLogicalAnd, {"and", Identity::Ones}},
    {OpGroupNonUniformLogicalOr, {"or", Identity::Zero}},
    {OpGroupNonUniformLogicalXor, {"xor", Identity::Zero}}};

Scalar valueOf(Identity identity, Kind kind) {
  const uint64_t sign = uint64_t{1} << (bitsOf(kind) - 1);
  switch (identity) {
    case Identity::One:
      return isFloat(kind) ? real(kind, 1) : constant(kind, 1);
    case Identity::Least:
      return isFloat(kind) ? real(kind, -__builtin_inf()) : constant(kind, sign);
    case Identity::Greatest:
      return isFloat(kind) ? real(kind, __builtin_inf()) : constant(kind, sign - 1);
    default:
      return constant(kind, identity == Identity::Ones ? -1 : 0);
  }
}

/// Lanes exchange words of 32 or 64 bits.
Scalar toWord(Builder& code, const Scalar& x) {
  return code.resize(code.bitsIn(x), bitsOf(x.kind) > 32 ? Kind::I64 : Kind::I32);
}

Scalar fromWord(Builder& code, const Scalar& x, Kind kind) {
  return code.reinterpret(code.resize(x, integerOf(bitsOf(kind))), kind);
}

Scalar combineLanes(Translation& t, const Combiner& how, const Scalar& x) {
  Builder& code = t.code;
  const Instruction& in = *t.current;
  const Scalar own = toWord(code, x);
  const Scalar function = code.addFunction({own.kind, own.kind}, [&](const Scalars& words) {
    const Scalars pair{fromWord(code, words[0], x.kind), fromWord(code, words[1], x.kind)};
    return toWord(code, how.isIntrinsic ? code.intrinsic(how.name, pair)
                                        : code.binary(how.name, pair[0], pair[1]));
  });
  const auto call = [&](std::string_view name, const Scalars& operands) {
    return fromWord(
        code,
        code.call(own.kind, fmt::format("lockstep_wave_{}_u{}", name, bitsOf(own.kind)), operands),
        x.kind);
  };
  switch (in[1]) {
    case GroupOperationReduce:
    case GroupOperationClusteredReduce:
      return call("reduce", {t.lanes, own,
                             word(in[1] == GroupOperationReduce ? UINT32_MAX : t.number(in[3]) - 1),
                             function});
    case GroupOperationInclusiveScan:
    case GroupOperationExclusiveScan:
      return call("scan", {t.lanes, own, toWord(code, valueOf(how.identity, x.kind)),
                           word(in[1] == GroupOperationInclusiveScan ? 1 : 0), function});
    default:
      fail("partitioned subgroup operations are not supported");
  }
}

Scalar firstLane(Translation& t) {
  return t.code.resize(t.code.intrinsic("cttz", {t.lanes, constant(Kind::Bool, 1)}), Kind::I32);
}

/// The lane that each one reads, for the instructions that only move values.
std::optional<Scalar> sourceLane(Translation& t) {
  Builder& code = t.code;
  const Instruction& in = *t.current;
  const auto given = [&] { return code.resize(t.scalar(2), Kind::I32); };
  const auto fromOwn = [&](std::string_view operation, const Scalar& other) {
    return code.binary(operation, laneInWave(t), other);
  };
  const auto inCluster = [&](const Scalar& lane, uint32_t size) {
    const Scalar first = fromOwn("and", word(-size));
    return code.binary("or", first, code.binary("and", lane, size - 1));
  };
  switch (in.op) {
    case OpGroupNonUniformBroadcastFirst:
    case OpSubgroupFirstInvocationKHR:
      return firstLane(t);
    case OpSubgroupReadInvocationKHR:
      return code.resize(t.scalar(1), Kind::I32);
    case OpGroupNonUniformBroadcast:
    case OpGroupNonUniformShuffle:
      return given();
    case OpGroupNonUniformShuffleXor:
      return fromOwn("xor", given());
    case OpGroupNonUniformShuffleUp:
      return fromOwn("sub", given());
    case OpGroupNonUniformShuffleDown:
      return fromOwn("add", given());
    case OpGroupNonUniformQuadBroadcast:
      return inCluster(given(), 4);
    case OpGroupNonUniformQuadSwap:
      return fromOwn("xor", word(t.number(in[2]) + 1));
    case OpGroupNonUniformRotateKHR:
      return inCluster(fromOwn("add", given()),
                       in.operands.size() > 3 ? t.number(in[3]) : t.request.waveSize);
    default:
      return std::nullopt;
  }
}

Scalar allAgree(Translation& t, const Scalars& leaves) {
  Scalar same = constant(Kind::Bool, 1);
  for (const Scalar& leaf : leaves) {
    const Scalar first = shuffle(t, leaf, firstLane(t));
    same =
        t.code.binary("and", same, t.code.compare(isFloat(leaf.kind) ? "oeq" : "eq", leaf, first));
  }
  return t.code.compare("eq", ballot(t, same), t.lanes);
}

/// From a ballot's four words, the bits that stand for lanes.
Scalar maskIn(Translation& t, size_t operand) {
  const Scalar all = t.code.regroup(t.operand(operand).leaves, Kind::I64).at(0);
  return t.code.binary("and", all, lowOnes(t.code, word(t.request.waveSize), Kind::I64));
}

Scalar bitOf(Builder& code, const Scalar& mask, const Scalar& lane) {
  return code.resize(
      code.binary("lshr", mask, code.binary("and", code.resize(lane, Kind::I64), 63)), Kind::Bool);
}

Scalar countBits(Translation& t) {
  Builder& code = t.code;
  const uint32_t operation = (*t.current)[1];
  Scalar mask = maskIn(t, 2);
  if (operation != GroupOperationReduce) {
    const Scalar count =
        code.binary("add", laneInWave(t), operation == GroupOperationInclusiveScan ? 1 : 0);
    mask = code.binary("and", mask, lowOnes(code, count, Kind::I64));
  }
  return code.intrinsic("ctpop", {mask});
}

}  // namespace

Scalar ballot(Translation& t, const Scalar& predicate) {
  return t.code.call(Kind::I64, "lockstep_wave_ballot",
                     {t.lanes, t.code.resize(predicate, Kind::I32)});
}

Scalar shuffle(Translation& t, const Scalar& value, const Scalar& lane) {
  const Scalar whole = toWord(t.code, value);
  Scalars words = t.code.regroup({whole}, Kind::I32);
  for (Scalar& each : words)
    each = t.code.call(Kind::I32, "lockstep_wave_shuffle", {t.lanes, each, lane});
  return fromWord(t.code, t.code.regroup(words, whole.kind).at(0), value.kind);
}

bool translateSubgroup(Translation& t) {
  Builder& code = t.code;
  const Op op = t.current->op;
  // The extensions' instructions have no scope before their value.
  const size_t first = op >= OpSubgroupBallotKHR && op != OpGroupNonUniformRotateKHR ? 0 : 1;
  const auto defineInteger = [&](const Scalar& x) {
    return t.define({code.resize(x, t.resultKind(), true)});
  };
  if (kCombiners.contains(op))
    return t.defineEach(2, 1,
                        [&](const Scalars& x) { return combineLanes(t, kCombiners.at(op), x[0]); });
  if (const std::optional<Scalar> lane = sourceLane(t))
    return t.defineEach(first, 1, [&](const Scalars& x) { return shuffle(t, x[0], *lane); });
  switch (op) {
    case OpGroupNonUniformElect: {
      const Scalar lane = laneInWave(t);
      return t.define({code.compare("eq", lane, firstLane(t))});
    }
    case OpGroupNonUniformAll:
    case OpSubgroupAllKHR:
      return t.define({code.compare("eq", ballot(t, t.scalar(first)), t.lanes)});
    case OpGroupNonUniformAny:
    case OpSubgroupAnyKHR:
      return t.define({code.compare("ne", ballot(t, t.scalar(first)), 0)});
    case OpGroupNonUniformAllEqual:
    case OpSubgroupAllEqualKHR:
      return t.define({allAgree(t, t.operand(first).leaves)});
    case OpGroupNonUniformBallot:
    case OpSubgroupBallotKHR:
      return t.define(code.regroup({ballot(t, t.scalar(first)), wide(0)}, Kind::I32));
    case OpGroupNonUniformInverseBallot: {
      const Scalar mask = maskIn(t, 1);
      return t.define({bitOf(code, mask, laneInWave(t))});
    }
    case OpGroupNonUniformBallotBitExtract:
      return t.define({bitOf(code, maskIn(t, 1), t.scalar(2))});
    case OpGroupNonUniformBallotBitCount:
      return defineInteger(countBits(t));
    case OpGroupNonUniformBallotFindLSB:
      return defineInteger(lowestBit(code, maskIn(t, 1)));
    case OpGroupNonUniformBallotFindMSB:
      return defineInteger(highestBit(code, maskIn(t, 1)));
    default:
      return false;
  }
}

}  // namespace lockstep::compiler::spirv
