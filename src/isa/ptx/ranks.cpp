#include "isa/ptx/ranks.h"

#include <algorithm>

#include "support/text.h"

namespace lockstep::ptx {
namespace {

constexpr uint32_t kOneRank = 1U << ir::kRankShift;

}  // namespace

bool seesRanks(const Statement& statement) {
  const auto has = [&](std::string_view word) {
    return std::ranges::count(statement.modifiers, word) != 0;
  };
  // Copies to the own block were spelt with .shared::cluster before PTX 8.6.
  return statement.name == "mapa" || statement.name == "getctarank" || has("cta_group::2") ||
         (has("shared::cluster") && !isAmong(statement.name, "cp tcgen05 fence"));
}

ir::Value ownRankBits(ir::Builder& b) {
  return b.shl(b.special(ir::Special::ClusterRank), ir::kRankShift);
}

ir::Value offsetInCluster(ir::Builder& b, ir::Value address) {
  const ir::Value own = b.sub(address, ownRankBits(b));
  return b.select(b.ltU(own, kOneRank), own, b.add(address, kOneRank));
}

ir::Value addressInCluster(ir::Builder& b, ir::Value offset) {
  return b.select(b.leS(b.b32(kOneRank), offset), b.sub(offset, kOneRank),
                  b.add(offset, ownRankBits(b)));
}

}  // namespace lockstep::ptx
