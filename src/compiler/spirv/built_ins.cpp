#include "compiler/spirv/integers.h"
#include "compiler/spirv/translation.h"
#include "support/bits.h"
#include "support/error.h"

namespace lockstep::compiler::spirv {
namespace {

using namespace spv;

Scalar threadIndex(Translation& t, unsigned axis) {
  if (t.interface.blockSize.at(axis) == 1) return word(0);
  return t.code.call(Kind::I32, "lockstep_thread_index", {word(axis)});
}

Scalar blockIndex(Translation& t, unsigned axis) {
  const Scalar index = t.code.call(Kind::I32, "lockstep_block_index", {word(axis)});
  return t.request.options.hasBaseGroup
             ? t.code.binary("add", index, {Kind::I32, fmt::format("%base{}", axis)})
             : index;
}

Scalar waveInBlock(Translation& t) {
  return t.code.binary("udiv", threadInBlock(t), t.request.waveSize);
}

Scalars laneMask(Translation& t, BuiltIn which) {
  Builder& code = t.code;
  const Scalar own = code.binary("shl", wide(1), code.resize(laneInWave(t), Kind::I64));
  const Scalar lower = code.binary("sub", own, 1), upToOwn = code.binary("or", lower, own);
  const Scalar all = lowOnes(code, word(t.request.waveSize), Kind::I64);
  const Scalar mask =
      which == BuiltInSubgroupEqMask   ? own
      : which == BuiltInSubgroupLtMask ? lower
      : which == BuiltInSubgroupLeMask
          ? upToOwn
          : code.binary("xor", all, which == BuiltInSubgroupGeMask ? lower : upToOwn);
  return code.regroup({mask, wide(0)}, Kind::I32);
}

}  // namespace

Scalar threadInBlock(Translation& t) {
  Scalar index = word(0);
  for (const unsigned axis : {2, 1, 0}) {
    const Scalar earlier = t.code.binary("mul", index, t.interface.blockSize.at(axis));
    index = t.code.binary("add", earlier, threadIndex(t, axis));
  }
  return index;
}

Scalar laneInWave(Translation& t) { return t.code.call(Kind::I32, "lockstep_lane_index"); }

Scalar lanesAtStart(Translation& t) {
  const unsigned size = t.request.waveSize, inLast = t.blockThreads() % size;
  Scalar all = lowOnes(t.code, word(size), Kind::I64);
  if (inLast == 0) return all;
  const Scalar isLast = t.code.compare("eq", waveInBlock(t), t.blockThreads() / size);
  return t.code.select(isLast, lowOnes(t.code, word(inLast), Kind::I64), all);
}

Scalars builtInValue(Translation& t, BuiltIn which) {
  const auto perAxis = [](const auto& one) { return Scalars{one(0), one(1), one(2)}; };
  switch (which) {
    case BuiltInLocalInvocationId:
      return perAxis([&](unsigned axis) { return threadIndex(t, axis); });
    case BuiltInWorkgroupId:
      return perAxis([&](unsigned axis) { return blockIndex(t, axis); });
    case BuiltInNumWorkgroups:
      return perAxis([&](unsigned axis) {
        return t.code.call(Kind::I32, "lockstep_grid_size", {word(axis)});
      });
    case BuiltInWorkgroupSize:
      return perAxis([&](unsigned axis) { return word(t.interface.blockSize.at(axis)); });
    case BuiltInGlobalInvocationId:
      return perAxis([&](unsigned axis) {
        const Scalar first =
            t.code.binary("mul", blockIndex(t, axis), t.interface.blockSize.at(axis));
        return t.code.binary("add", first, threadIndex(t, axis));
      });
    case BuiltInLocalInvocationIndex:
      return {threadInBlock(t)};
    case BuiltInSubgroupSize:
      return {word(t.request.waveSize)};
    case BuiltInNumSubgroups:
      return {word(divideRoundingUp(t.blockThreads(), t.request.waveSize))};
    case BuiltInSubgroupId:
      return {waveInBlock(t)};
    case BuiltInSubgroupLocalInvocationId:
      return {laneInWave(t)};
    case BuiltInSubgroupEqMask:
    case BuiltInSubgroupGeMask:
    case BuiltInSubgroupGtMask:
    case BuiltInSubgroupLeMask:
    case BuiltInSubgroupLtMask:
      return laneMask(t, which);
    case BuiltInDeviceIndex:
      return {word(0)};
    default:
      fail("built-in {} is not supported", static_cast<unsigned>(which));
  }
}

}  // namespace lockstep::compiler::spirv
