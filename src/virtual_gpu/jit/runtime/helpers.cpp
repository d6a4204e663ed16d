#include "virtual_gpu/jit/runtime/helpers.h"

#include <chrono>

#include "support/bits.h"
#include "virtual_gpu/engine/cross_lane.h"
#include "virtual_gpu/engine/matrix/products.h"
#include "virtual_gpu/engine/units/units.h"
#include "virtual_gpu/engine/wave_memory.h"
#include "virtual_gpu/jit/runtime/runner.h"
#include "virtual_gpu/jit/runtime/slow_access.h"

namespace lockstep::jit {
namespace {

using ir::Opcode;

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
