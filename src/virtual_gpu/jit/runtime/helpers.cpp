#include "virtual_gpu/jit/runtime/helpers.h"

#include <chrono>

#include "support/bits.h"
#include "virtual_gpu/engine/cross_lane.h"
#include "virtual_gpu/engine/matrix/products.h"
#include "virtual_gpu/engine/units/units.h"
#include "virtual_gpu/engine/wave_memory.h"
#include "virtual_gpu/jit/runtime/runner.h"

namespace lockstep::jit {
namespace {

using ir::Opcode;
using ir::Space;

unsigned lanesOf(const Context& context) { return context.runner->program().lanes; }

/// Rows are packed by their element size, as engine::WaveAccess wants them.
template <class Element>
Element* row(Context& context, unsigned index) {
  return reinterpret_cast<Element*>(context.rows.data()) + size_t{index} * lanesOf(context);
}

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
    return range.size < skipped + bytes ? 0 : (range.size - skipped - bytes) / site.alignment + 1;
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

void performAccess(Context& context, const Strand& strand, const AccessSite& site, uint64_t lanes) {
  if (lanes == 0) return;
  if (movesLocalRows(context, strand, site, lanes)) return;
  if (site.run > 1) expandAddresses(context, site, lanes);
  Runner& runner = *context.runner;
  RangeCache& cache = context.caches()[site.cache];
  const engine::WaveMemory memory = runner.memoryOf(strand);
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

const AccessSite& asSite(const void* description) {
  return *static_cast<const AccessSite*>(description);
}

#define HELPER(name)                                           \
  __attribute__((preserve_most)) void name(                    \
      Context* context, [[maybe_unused]] const Strand* strand, \
      [[maybe_unused]] const void* description, [[maybe_unused]] uint64_t word)

HELPER(access) { performAccess(*context, *strand, asSite(description), word); }

HELPER(service) {
  const AccessSite& site = asSite(description);
  Runner& runner = *context->runner;
  const auto fault = engine::serve(
      runner.memoryOf(*strand), static_cast<ir::Service>(site.span), runner.block(), strand->wave,
      word, std::span(context->rows).first(site.run * lanesOf(*context)), context->results.data());
  if (!fault) return;
  runner.abandonBlock(*strand, fault->lane,
                      {.kind = fault->kind, .origin = site.origin, .address = fault->address});
}

HELPER(trap) {
  const AccessSite& site = asSite(description);
  const unsigned lane = word == 0 ? 0 : std::countr_zero(word);
  if (site.span == kInvalidCall) {
    context->runner->abandonBlock(*strand, lane,
                                  {.kind = engine::FaultKind::InvalidCall,
                                   .origin = site.origin,
                                   .address = context->rows[lane]});
  }
  context->runner->abandonBlock(
      *strand, lane, {.origin = site.origin, .trap = static_cast<ir::TrapReason>(site.span)});
}

HELPER(keepVariable) {
  context->runner->keepVariable(word, std::span(context->rows).first(lanesOf(*context)));
}

HELPER(handOver) {
  const uint64_t place = *static_cast<const uint64_t*>(description);
  context->runner->handOver(*strand, place >> 32, static_cast<ir::BlockId>(place), word);
}

HELPER(evaluate) {
  const auto& operation = *static_cast<const ir::PureOperation*>(description);
  const uint64_t* a = row<uint64_t>(*context, 0);
  const uint64_t* b = row<uint64_t>(*context, 1);
  const uint64_t* c = row<uint64_t>(*context, 2);
  const ir::CanonicalNans nans = context->runner->program().nans;
  const Opcode opcode = operation.opcode;
  const bool divides = opcode >= Opcode::DivS && opcode <= Opcode::RemU;
  const bool keepsRest = opcode >= Opcode::RemS;
  for (unsigned lane = 0; lane < word; ++lane) {
    const bool isPlain = divides && b[lane] != 0 && (a[lane] | b[lane]) >> 63 == 0;
    context->results[lane] = !isPlain    ? ir::evaluate(operation, nans, a[lane], b[lane], c[lane])
                             : keepsRest ? a[lane] % b[lane]
                                         : a[lane] / b[lane];
  }
}

uint32_t* narrowResults(Context& context) {
  return reinterpret_cast<uint32_t*>(context.results.data());
}

HELPER(permute) {
  const unsigned lanes = lanesOf(*context);
  const uint32_t* values = row<uint32_t>(*context, 0);
  const uint32_t* sources = row<uint32_t>(*context, 1);
  for (unsigned lane = 0; lane < lanes; ++lane) {
    narrowResults(*context)[lane] = values[sources[lane] & (lanes - 1)];
  }
}

HELPER(permuteTo) {
  engine::permuteTo(lanesOf(*context), word, row<uint32_t>(*context, 0), row<uint32_t>(*context, 1),
                    narrowResults(*context));
}

HELPER(match) { engine::match(lanesOf(*context), context->rows.data(), context->results.data()); }

HELPER(reduce) {
  engine::reduce(context->runner->program(), static_cast<Opcode>(word), row<uint32_t>(*context, 0),
                 row<uint64_t>(*context, 1), narrowResults(*context));
}

HELPER(clock) {
  const std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  context->results[0] = now.count();
}

HELPER(multiply) {
  static_assert(sizeof context->rows >= engine::kMostMatrixBytes);
  engine::multiply(std::bit_cast<ir::MatrixProduct>(word), context->runner->program(),
                   reinterpret_cast<std::byte*>(context->rows.data()));
}

HELPER(request) {
  const auto& site = *static_cast<const UnitSite*>(description);
  const engine::WaveMemory memory = context->runner->memoryOf(*strand);
  if (!engine::serve({memory, site.access, site.details, static_cast<uint32_t>(site.origin),
                      strand->wave, static_cast<uint32_t>(word),
                      reinterpret_cast<engine::UnitRow*>(context->rows.data())}))
    context->runner->leave();
}

#undef HELPER

}  // namespace

std::span<const HelperSymbol> helperSymbols() {
  static constexpr std::array kSymbols{
      HelperSymbol{"lockstep.access", access},
      HelperSymbol{"lockstep.service", service},
      HelperSymbol{"lockstep.trap", trap},
      HelperSymbol{"lockstep.keep_variable", keepVariable},
      HelperSymbol{"lockstep.hand_over", handOver},
      HelperSymbol{"lockstep.evaluate", evaluate},
      HelperSymbol{"lockstep.permute", permute},
      HelperSymbol{"lockstep.permute_to", permuteTo},
      HelperSymbol{"lockstep.match", match},
      HelperSymbol{"lockstep.reduce", reduce},
      HelperSymbol{"lockstep.clock", clock},
      HelperSymbol{"lockstep.multiply", multiply},
      HelperSymbol{"lockstep.request", request},
  };
  return kSymbols;
}

}  // namespace lockstep::jit
