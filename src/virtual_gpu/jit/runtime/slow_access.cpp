#include "virtual_gpu/jit/runtime/slow_access.h"

#include <algorithm>
#include <cstring>

#include "support/bits.h"

namespace lockstep::jit {
namespace {

using ir::Opcode;
using ir::Space;

void expandAddresses(Context& context, const AccessSite& site, uint64_t lanes) {
  const uint64_t width = lowBits(ir::bitWidth(ir::addressType(site.access.space)));
  const unsigned runShift = std::countr_zero(site.run);
  const LaneOffsets* tables = context.runner->layout().laneOffsets();
  forEachBit(lanes, [&](unsigned lane) {
    const unsigned run = lane >> runShift;

    uint64_t address = context.runStarts[0][run] + tables[site.offsets][lane];
    for (unsigned at = 0; at < kMaxWraps && site.extensions[at].scale != 0; ++at) {
      const AccessSite::Extension& extension = site.extensions[at];
      const uint64_t regular = context.runStarts[1 + at][run] + tables[extension.offsets][lane];
      const uint64_t actual = extension.isSigned != 0 ? signExtend(regular, 32) : uint32_t(regular);
      address += extension.scale * (actual - regular);
    }
    context.addresses[lane] = address & width;
  });
}

/// Points the cache at the memory that `address` was just found in.
void refill(RangeCache& cache, const AccessSite& site, const engine::WaveMemory& memory,
            uint64_t address) {
  const engine::Launch& launch = *memory.launch;
  const Space space = site.access.space;
  engine::Range range = cache.range;
  std::byte* host = range.storageOf(range.begin);
  if (space == Space::Local) {
    range = {0, launch.localBytes};
  } else if (space == Space::Argument) {
    range = {0, launch.arguments.size()};
  } else if (space == Space::Shared) {
    range = {0, launch.sharedBytes};
  } else if (space == Space::Generic && address >> 32 == ir::kSharedAperture >> 32) {
    range = {ir::kSharedAperture, launch.sharedBytes};
    host = memory.shared;
  }
  const uint64_t skipped = alignUp(range.begin, site.alignment) - range.begin;
  const auto limitFor = [&](uint64_t bytes) {
    return range.size < skipped + bytes
               ? 0
               : ((range.size - skipped - bytes) >> std::countr_zero(site.alignment)) + 1;
  };
  cache.begin = range.begin + skipped;
  cache.hostOfZero = reinterpret_cast<uint64_t>(host) - range.begin;
  cache.spanLimit = limitFor(site.span);
  cache.laneLimit = limitFor(site.laneSpan);
}

/// Through a generic pointer, all lanes often use the same words of their stacks.
bool movesLocalRows(Context& context, const Strand& strand, const AccessSite& site,
                    uint64_t lanes) {
  const unsigned width = lanesOf(context);
  const uint64_t offset = context.runStarts[0][0] - ir::kLocalAperture;
  const ir::Access& access = site.access;
  if (!site.isUniform || access.space != Space::Generic || access.elementBytes < 4 ||
      site.opcode == Opcode::Atomic || offset >> 32 != 0 ||
      offset % std::max<unsigned>(access.alignment, 4) != 0 ||
      offset + access.bytes() > context.runner->launch().localBytes)
    return false;
  const unsigned halves = access.elementBytes / 4;
  for (unsigned word = 0; word < access.bytes() / 4; ++word) {
    auto* local = reinterpret_cast<uint32_t*>(strand.local) + (offset / 4 + word) * width;
    uint32_t* own = row<uint32_t>(context, word / halves * halves) + word % halves;
    if (site.opcode == Opcode::Load) {
      for (unsigned lane = 0; lane < width; ++lane) own[lane * halves] = local[lane];
    } else {
      forEachBit(lanes, [&](unsigned lane) { local[lane] = own[lane * halves]; });
    }
  }
  return true;
}

/// The usual miss: a regular access of whole words, in another allocation than the last.
bool movesGlobalRow(Context& context, const AccessSite& site, uint64_t lanes, RangeCache& cache) {
  const ir::Access& access = site.access;
  const unsigned width = lanesOf(context);
  const bool loads = site.opcode == Opcode::Load;
  const bool isRow =
      site.isConsecutive && (loads || (site.opcode == Opcode::Store && lanes == lowBits(width)));
  if (!(isRow || (site.isUniform && loads && access.count == 1)) || access.elementBytes < 4 ||
      ir::addressType(access.space) != ir::Type::B64 || access.order != ir::Order::Plain)
    return false;
  expandAddresses(context, site, 1 | uint64_t{1} << (width - 1));
  const uint64_t address = context.addresses[0];
  const uint64_t bytes = access.elementBytes * (isRow ? width : 1);
  // Else an index has wrapped between the two ends.
  const bool isRegular = context.addresses[width - 1] == address + bytes - access.elementBytes;
  if (!isRegular || address % std::max(access.alignment, access.elementBytes) != 0 ||
      access.alignment > access.elementBytes)
    return false;
  const engine::Range range = context.runner->launch().memory->find(address);
  if (!range.contains(address, bytes) || (!loads && !range.writable)) return false;
  std::byte* place = range.storageOf(address);
  if (!loads) {
    std::memcpy(place, context.rows.data(), bytes);
  } else if (isRow) {
    std::memcpy(context.rows.data(), place, bytes);
  } else if (access.elementBytes == 8) {
    std::fill_n(row<uint64_t>(context, 0), width, *reinterpret_cast<const uint64_t*>(place));
  } else {
    std::fill_n(row<uint32_t>(context, 0), width, *reinterpret_cast<const uint32_t*>(place));
  }
  cache.range = range;
  return true;
}

}  // namespace

void performAccess(Context& context, const Strand& strand, const AccessSite& site, uint64_t lanes) {
  if (lanes == 0) return;
  if (movesLocalRows(context, strand, site, lanes)) return;
  Runner& runner = *context.runner;
  RangeCache& cache = context.caches()[site.cache];
  const engine::WaveMemory memory = runner.memoryOf(strand);
  if (movesGlobalRow(context, site, lanes, cache))
    return refill(cache, site, memory, cache.range.begin);
  if (site.run > 1) expandAddresses(context, site, lanes);
  const engine::WaveAccess operation{site.access, lanes, context.addresses.data(), &cache.range};
  std::optional<engine::LaneFault> fault;
  if (site.opcode == Opcode::Load) {
    fault = engine::load(memory, operation, context.rows.data());
  } else if (site.opcode == Opcode::Store) {
    fault = engine::store(memory, operation, context.rows.data());
  } else {
    const void* expected =
        row<uint32_t>(context, site.access.elementBytes == 8 ? 2 * site.access.count : 1);
    fault = engine::atomic(memory, operation, context.rows.data(), expected,
                           site.wantsResults ? context.results.data() : nullptr);
  }
  if (fault) {
    runner.abandonBlock(strand, fault->lane,
                        {.kind = fault->kind,
                         .origin = site.origin,
                         .address = fault->address,
                         .access = site.access,
                         .isWrite = site.opcode != Opcode::Load});
  }
  if (site.span != 0) refill(cache, site, memory, context.addresses[std::countr_zero(lanes)]);
}

}  // namespace lockstep::jit
