#include "virtual_gpu/jit/resumption.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "support/bits.h"
#include "virtual_gpu/jit/graph/liveness.h"

namespace lockstep::jit {
namespace {

using Saved = Resumption::Saved;

/// Any two numbers have a stride, but a larger one is no use to an access.
constexpr int64_t kLongestStride = 1 << 16;

class BlockReader {
 public:
  BlockReader(const Resumption& resumption, const ir::Program& program,
              const engine::PausedBlock& block, Dim3 blockSize)
      : program_(program), block_(block), threads_(blockSize.volume()) {
    for (const engine::PausedWave& wave : block.waves) {
      std::vector<uint64_t>& lanes = lanesAt_.emplace_back(resumption.standpoints.size());
      for (const auto& [standpoint, group] : wave.groups) {
        const auto found = std::ranges::lower_bound(resumption.standpoints, standpoint);
        isCovered_ = found != resumption.standpoints.end() && *found == standpoint;
        if (!isCovered_) return;
        lanes[found - resumption.standpoints.begin()] |= group;
      }
    }
  }

  bool isCovered() const { return isCovered_; }

  bool dividesWaves() const {
    for (unsigned wave = 0; wave < lanesAt_.size(); ++wave) {
      const uint64_t all =
          lowBits(std::min<uint64_t>(threads_ - uint64_t{wave} * program_.lanes, program_.lanes));
      if (std::ranges::any_of(lanesAt_[wave],
                              [&](uint64_t some) { return some != 0 && some != all; }))
        return true;
    }
    return false;
  }

  uint64_t standpointOf(unsigned wave, unsigned lane) const {
    const auto holds = [&](uint64_t lanes) { return (lanes >> lane & 1) != 0; };
    return std::ranges::find_if(lanesAt_[wave], holds) - lanesAt_[wave].begin();
  }

  /// The lanes whose values count. Machine code also keeps data in those that hold no thread.
  uint64_t lanesOf(const Saved& saved, unsigned wave) const {
    uint64_t lanes = 0;
    for (size_t at = 0; at < saved.isLiveAt.size(); ++at)
      lanes |= saved.isLiveAt[at] ? lanesAt_[wave][at] : 0;
    const bool byMask = program_.divergence == ir::Divergence::ByMask;
    return lanes != 0 && byMask ? lowBits(program_.lanes) : lanes;
  }

  engine::Row rowOf(const Saved& saved, unsigned wave) const {
    return block_.rowOf(wave, saved.function, saved.variable).value();
  }

  /// What the first lane would hold.
  uint64_t startOf(const Saved& saved, unsigned wave, uint64_t stride) const {
    const unsigned first = std::countr_zero(lanesOf(saved, wave)) % program_.lanes;
    return rowOf(saved, wave)[first] - first * stride;
  }

  bool hasStride(const Saved& saved, uint64_t stride) const {
    uint64_t errors = 0;
    for (unsigned wave = 0; wave < lanesAt_.size(); ++wave) {
      const engine::Row row = rowOf(saved, wave);
      const uint64_t start = startOf(saved, wave, stride);
      forEachBit(lanesOf(saved, wave),
                 [&](unsigned lane) { errors |= row[lane] - start - lane * stride; });
    }
    return (errors & lowBits(ir::bitWidth(saved.type))) == 0;
  }

  /// From the first two neighbours.
  int64_t likelyStride(const Saved& saved) const {
    for (unsigned wave = 0; wave < lanesAt_.size() && saved.type != Type::B1; ++wave) {
      const uint64_t lanes = lanesOf(saved, wave);
      if ((lanes & lanes >> 1) == 0) continue;
      const unsigned lane = std::countr_zero(lanes & lanes >> 1);
      const engine::Row row = rowOf(saved, wave);
      const int64_t stride = signExtend(row[lane + 1] - row[lane], ir::bitWidth(saved.type));
      return stride >= -kLongestStride && stride <= kLongestStride ? stride : 0;
    }
    return 0;
  }

 private:
  const ir::Program& program_;
  const engine::PausedBlock& block_;
  uint64_t threads_;
  std::vector<std::vector<uint64_t>> lanesAt_;  ///< By wave and standpoint.
  bool isCovered_ = true;
};

std::vector<Saved> findSavedVariables(const ir::Program& program, const engine::PausedBlock& block,
                                      std::span<const engine::Standpoint> standpoints) {
  const std::optional<ir::Program> shortened = cutOffFailures(program);
  const ir::Program& source = shortened ? *shortened : program;
  const Flattened flat = flatten(source, chooseRoutines(source), 0, standpoints);
  if (std::ranges::count(flat.standpoints, kNone) != 0)
    throw Declined("its lanes stand in a function that is not inlined");
  const Liveness liveness = findLiveVariables(flat.function, program.divergence);
  std::vector<Saved> all;
  for (const ir::Variable variable : flat.function.variables) {
    const auto [function, original] = flat.sources[variable.id];
    if (function == kNone || !block.rowOf(0, function, original)) continue;
    Saved saved{
        .flat = variable.id, .function = function, .variable = original, .type = variable.type};
    for (const BlockId at : flat.standpoints)
      saved.isLiveAt.push_back(std::ranges::binary_search(liveness.liveIn[at], variable.id));
    if (std::ranges::count(saved.isLiveAt, true) != 0) all.push_back(std::move(saved));
  }
  return all;
}

}  // namespace

std::vector<Stride> Resumption::strides() const {
  std::vector<Stride> all{dividesWaves ? std::nullopt : Stride(0), 0};
  for (const Saved& each : saved) all.push_back(each.stride);
  return all;
}

std::string Resumption::toText() const {
  std::string text;
  for (const engine::Standpoint& standpoint : standpoints) {
    for (const auto [function, block, operation] : standpoint.path)
      text += fmt::format("{}.{}.{} ", function, block, operation);
    text += fmt::format("barrier {}\n", standpoint.barrier.value_or(kNone));
  }
  for (const Stride stride : strides()) text += stride ? fmt::format("{} ", *stride) : "? ";
  return text;
}

Resumption planResumption(const ir::Program& program, const engine::PausedBlock& block,
                          Dim3 blockSize, const Resumption* earlier) {
  const Resumption none;
  const Resumption& before = earlier != nullptr ? *earlier : none;
  Resumption plan{.standpoints = before.standpoints};
  for (const engine::PausedWave& wave : block.waves) {
    for (const engine::PausedWave::Group& group : wave.groups)
      plan.standpoints.push_back(group.standpoint);
  }
  std::ranges::sort(plan.standpoints);
  plan.standpoints.erase(std::ranges::unique(plan.standpoints).begin(), plan.standpoints.end());
  plan.saved = findSavedVariables(program, block, plan.standpoints);

  const BlockReader reader(plan, program, block, blockSize);
  plan.dividesWaves = before.dividesWaves || reader.dividesWaves();
  for (Saved& saved : plan.saved) {
    const auto known = std::ranges::find(before.saved, saved.flat, &Saved::flat);
    saved.stride = known != before.saved.end() ? known->stride : reader.likelyStride(saved);
    if (saved.stride && !reader.hasStride(saved, *saved.stride)) saved.stride.reset();
  }
  return plan;
}

std::optional<std::vector<uint64_t>> packParameters(const Resumption& resumption,
                                                    const ir::Program& program,
                                                    const engine::PausedBlock& block,
                                                    Dim3 blockSize) {
  const BlockReader reader(resumption, program, block, blockSize);
  const auto holds = [&](const Saved& saved) {
    return !saved.stride || reader.hasStride(saved, *saved.stride);
  };
  if (!reader.isCovered() || (reader.dividesWaves() && !resumption.dividesWaves) ||
      !std::ranges::all_of(resumption.saved, holds))
    return std::nullopt;

  std::vector<uint64_t> words;
  const auto addRow = [&](Type type, const auto& valueIn) {
    words.resize(words.size() + program.lanes);
    auto* row = reinterpret_cast<std::byte*>(&words[words.size() - program.lanes]);
    const size_t bytes = type == Type::B64 ? 8 : 4;
    for (unsigned lane = 0; lane < program.lanes; ++lane) {
      const uint64_t value = valueIn(lane);
      std::memcpy(row + lane * bytes, &value, bytes);
    }
  };
  for (unsigned wave = 0; wave < block.waves.size(); ++wave) {
    addRow(Type::B32, [&](unsigned lane) { return reader.standpointOf(wave, lane); });
    addRow(Type::B64, [&](unsigned) { return block.waves[wave].active; });
    for (const Saved& saved : resumption.saved) {
      const engine::Row row = reader.rowOf(saved, wave);
      const uint64_t start = reader.startOf(saved, wave, saved.stride.value_or(0));
      addRow(saved.type, [&](unsigned lane) { return saved.stride ? start : row[lane]; });
    }
  }
  return words;
}

}  // namespace lockstep::jit
