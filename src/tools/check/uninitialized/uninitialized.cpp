#include "tools/check/uninitialized/uninitialized.h"

#include <fmt/core.h>

#include <cstring>

#include "support/printf_format.h"

namespace lockstep::check {
namespace {

using ir::Opcode;
using ir::Space;

constexpr const char* kComputes = "the value is computed with, and the result stored here";
constexpr const char* kPrints = "the value is printed here";

/// Finds where vprintf's arguments lie: one after another, each aligned to its size.
class ArgumentLayout final : public PrintfArguments {
 public:
  uint64_t nextWord(unsigned bytes) override {
    end_ = alignUp(end_, bytes) + bytes;
    places.emplace_back(end_ - bytes, bytes);
    return 0;
  }
  std::string nextString(size_t /*limit*/) override {
    nextWord(8);
    return {};
  }

  std::vector<std::pair<uint32_t, unsigned>> places;

 private:
  uint32_t end_ = 0;
};

}  // namespace

Uninitialized::Uninitialized(const Scene& scene, Bounds& bounds, TaintSources& sources)
    : scene_(scene),
      bounds_(bounds),
      sources_(sources),
      registers_(scene),
      local_(uint64_t{scene.launch.localBytes} * scene.threads) {}

void Uninitialized::beginBlock() {
  registers_.beginBlock();
  local_.undefineAll();
  stackTokens_.clear();
}

void Uninitialized::undefineLocal(unsigned thread, uint32_t offset, uint32_t bytes) {
  const uint64_t perThread = scene_.launch.localBytes;
  if (uint64_t{offset} + bytes <= perThread) local_.undefine(thread * perThread + offset, bytes);
}

void Uninitialized::defineLocalMemory(unsigned wave) {
  const uint64_t perThread = scene_.launch.localBytes;
  local_.define(scene_.threadOf(wave, 0) * perThread,
                std::popcount(scene_.lanesOf(wave)) * perThread);
}

void Uninitialized::visitTainted(const engine::Event& event, const CheckSite& site) {
  constexpr const char* kDecides = "the value decides a branch here";
  registers_.catchUp(event, site);
  switch (event.operation.opcode) {
    case Opcode::Branch:
      requireOperand(event, 0, scene_.kernel.masksLanes() ? 1 : event.lanes, kDecides);
      break;
    case Opcode::SetActive:
      requireOperand(event, 0, scene_.lanesOf(event.wave), kDecides);
      break;
    case Opcode::Meet:
      requireOperand(event, 0, event.lanes, "the value is used as a mask here");
      break;
    case Opcode::Barrier:
      requireOperand(event, 2, event.lanes, "the value decides a vote here");
      break;
    case Opcode::CallIndirect:
    case Opcode::Service:
      requireOperand(event, 0, event.lanes, "the value is used in a call here");
      break;
    default:
      break;
  }
  registers_.apply(event, site);
}

void Uninitialized::checkAddress(const engine::Event& event) {
  if (registers_.isTainted(event.wave))
    requireOperand(event, 0, event.lanes, "the value is used in an address here");
}

void Uninitialized::requireOperand(const engine::Event& event, size_t index, uint64_t lanes,
                                   const char* use) {
  const Taint taint = registers_.of(event.operation.operands[index]);
  if (!taint) return;
  forEachBit(lanes, [&](unsigned lane) {
    if ((*taint)[lane].bits != 0) report((*taint)[lane], event, lane, use);
  });
}

Uninitialized::Shadow Uninitialized::shadowOf(const Access& access, unsigned lane) {
  const uint64_t address = access.addresses[lane];
  if (access.space == Space::Shared) return {&access.holder->contents, address};
  if (access.space == Space::Local) {
    return {&local_, uint64_t{scene_.threadOf(access.event.wave, lane)} * scene_.launch.localBytes +
                         address};
  }
  if (access.region == nullptr || !access.region->contents) return {};
  return {&*access.region->contents, address - access.region->allocation.address};
}

void Uninitialized::access(const Access& access) {
  if (access.opcode() == Opcode::Load) return load(access);
  access.opcode() == Opcode::Store ? store(access) : update(access);
}

LaneTaint Uninitialized::read(Shadow shadow, unsigned bytes) const {
  LaneTaint taint;
  for (unsigned byte = 0; byte < bytes; ++byte) {
    const uint64_t at = shadow.offset + byte;
    const Definedness::Word word = shadow.memory->word(at / 4);
    if ((word.defined >> at % 4 & 1) != 0) continue;
    taint.bits |= uint64_t{0xff} << 8 * byte;
    taint.source = word.source;
    taint.handling = static_cast<Handling>(word.handling);
  }
  return taint;
}

LaneTaint Uninitialized::readAt(const Access& access, unsigned lane, unsigned offset,
                                unsigned bytes) {
  const Shadow shadow = shadowOf(access, lane);
  if (shadow.memory == nullptr || shadow.memory->isSurelyDefined(shadow.offset + offset, bytes))
    return {};
  LaneTaint taint = read({shadow.memory, shadow.offset + offset}, bytes);
  taint.address = access.addresses[lane] + offset;
  taint.origin = access.site.origin();
  taint.thread = scene_.threadOf(access.event.wave, lane);
  taint.space = access.space;
  taint.bytes = bytes;
  const auto kept =
      access.space == Space::Local ? stackTokens_.find(shadow.offset + offset) : stackTokens_.end();
  taint.token = kept != stackTokens_.end() ? kept->second : tokenFor({++tokens_});
  return taint;
}

bool Uninitialized::isPlainlyDefined(const Access& access) {
  constexpr uint64_t kShortHull = 8192;
  if (access.space == Space::Local) return false;
  const unsigned first = std::countr_zero(access.lanes);
  const auto [memory, offset] = shadowOf(access, first);
  const uint64_t base = access.addresses[first] - offset;
  const uint64_t hull = access.end() - access.spread.lowest;
  return memory->isSurelyDefined(access.spread.lowest - base, hull) ||
         (hull <= kShortHull && memory->areWholeWordsDefined(access.spread.lowest - base, hull));
}

bool Uninitialized::storesTaint(const Access& access) const {
  const std::vector<ir::Value>& operands = access.event.operation.operands;
  return registers_.isTainted(access.event.wave) &&
         std::ranges::any_of(std::span(operands).subspan(1), [&](ir::Value value) {
           const Taint taint = registers_.of(value);
           bool found = false;
           forEachBit(taint ? access.lanes : 0,
                      [&](unsigned lane) { found |= (*taint)[lane].bits != 0; });
           return found;
         });
}

void Uninitialized::load(const Access& access) {
  const Definedness* memory = shadowOf(access, std::countr_zero(access.lanes)).memory;
  if (memory == nullptr || memory->isAllDefined() || isPlainlyDefined(access)) return;
  const unsigned bytes = access.bytes();
  uint64_t lanes = 0;
  forEachBit(access.lanes, [&](unsigned lane) {
    lanes |= uint64_t{!memory->isDefined(shadowOf(access, lane).offset, bytes)} << lane;
  });
  if (lanes == 0) return;

  const ir::Operation& operation = access.event.operation;
  const unsigned size = operation.access.elementBytes;
  for (unsigned element = 0; element < operation.access.count; ++element) {
    const Taint earlier = registers_.of(operation.results[element]);
    LaneTaints taints = earlier ? *earlier : LaneTaints{};
    forEachBit(lanes, [&](unsigned lane) {
      LaneTaint& taint = taints[lane] = readAt(access, lane, element * size, size);
      if (operation.access.signExtend) taint.bits = signExtend(taint.bits, 8 * size) & lowBits(32);
    });
    if (operation.access.perWave) taints.fill(LaneTaint(taints[std::countr_zero(lanes)]));
    registers_.taint(access.event.wave, operation.results[element], taints);
  }
}

void Uninitialized::store(const Access& access) {
  Definedness* memory = shadowOf(access, std::countr_zero(access.lanes)).memory;
  if (memory != nullptr && !memory->isAllDefined() && !isPlainlyDefined(access)) {
    const unsigned bytes = access.bytes();
    // Each lane has local memory of its own.
    const Spread spread = access.space != Space::Local ? access.spread : Spread();
    spread.forEachRun(spread.distinctStarts(access.lanes), [&](unsigned lane, unsigned count) {
      memory->define(shadowOf(access, lane).offset, uint64_t{count} * bytes);
    });
  }
  if (!registers_.isTainted(access.event.wave)) return;
  const ir::Operation& operation = access.event.operation;
  for (unsigned element = 0; element < operation.access.count; ++element) {
    const Taint taint = registers_.of(operation.operands[1 + element]);
    if (!taint) continue;
    forEachBit(access.lanes, [&](unsigned lane) {
      storeTaint(access, lane, element * operation.access.elementBytes, (*taint)[lane]);
    });
  }
}

void Uninitialized::storeTaint(const Access& access, unsigned lane, unsigned offset,
                               const LaneTaint& taint) {
  const unsigned size = access.event.operation.access.elementBytes;
  if ((taint.bits & lowBits(8 * size)) == 0) return;
  const bool putsBack =
      taint.space == access.space && taint.address == access.addresses[lane] + offset;
  const bool setsField = taint.handling == Handling::Masked && putsBack;
  if (access.region != nullptr) {
    if (access.region->allocation.name == "print buffer")
      return report(taint, access.event, lane, kPrints);
    if (taint.bytes == 0) return report(taint, access.event, lane, "the value is stored here");
    if (taint.handling != Handling::Copied && !setsField)
      return report(taint, access.event, lane, kComputes);
  }
  const Shadow shadow = shadowOf(access, lane);
  if (shadow.memory == nullptr) return;
  if (access.space == Space::Local) stackTokens_[shadow.offset + offset] = taint.token;
  const unsigned source = taint.source != 0 ? taint.source
                                            : sources_.add({scene_.kernel.id, taint.origin},
                                                           [&] { return describe(taint); });
  for (unsigned byte = 0; byte < size; ++byte) {
    // Memory knows only whole bytes, and one with a bit field that has been set counts as written.
    const uint64_t bits = taint.bits >> 8 * byte & 0xff;
    if (bits == 0 || (bits != 0xff && taint.handling != Handling::Computed)) continue;
    shadow.memory->undefine(shadow.offset + offset + byte, 1,
                            taint.handling == Handling::Masked ? Handling::Copied : taint.handling,
                            source);
  }
}

void Uninitialized::update(const Access& access) {
  const engine::Event& event = access.event;
  const ir::AtomicKind kind = event.operation.access.atomic;
  const unsigned bytes = access.bytes();
  if (kind == ir::AtomicKind::Exchange) {
    load(access);
    return store(access);
  }
  // A narrow atomic becomes one on its whole word, whose other bytes may hold nothing.
  if (kind != ir::AtomicKind::CompareExchange && registers_.isTainted(event.wave))
    requireOperand(event, 1, access.lanes, "the value goes into an atomic operation here");
  Definedness* memory = shadowOf(access, std::countr_zero(access.lanes)).memory;
  if (memory == nullptr || memory->isAllDefined() || isPlainlyDefined(access)) return;
  forEachBit(access.lanes, [&](unsigned lane) {
    const LaneTaint old = readAt(access, lane, 0, bytes);
    if (old.bits == 0 || (old.bits != lowBits(8 * bytes) && kind != ir::AtomicKind::Add)) return;
    report(old, event, lane, "an atomic operation computes with the value here");
    memory->define(shadowOf(access, lane).offset, bytes);
  });
}

void Uninitialized::checkPrinted(const engine::Event& event) {
  const uint64_t perThread = scene_.launch.localBytes;
  forEachBit(event.lanes, [&](unsigned lane) {
    const uint64_t packed = event.operand(1)[lane] - ir::kLocalAperture;
    if (packed >= perThread) return;
    ArgumentLayout layout;
    formatPrintf(bounds_.stringAt(event.operand(0)[lane]), layout);
    for (const auto& [offset, bytes] : layout.places) {
      if (packed + offset + bytes > perThread) return;
      const LaneTaint taint =
          read({&local_, scene_.threadOf(event.wave, lane) * perThread + packed + offset}, bytes);
      if (taint.bits != 0 && taint.source != 0) report(taint, event, lane, kPrints);
    }
  });
}

void Uninitialized::shuffleFromAbsent(const engine::Event& event, uint64_t lanes) {
  const ir::Value result = event.operation.results[0];
  const Taint earlier = registers_.of(result);
  LaneTaints taints = earlier ? *earlier : LaneTaints{};
  forEachBit(lanes, [&](unsigned lane) {
    taints[lane] = {.bits = lowBits(ir::bitWidth(result.type)),
                    .address = event.operand(1)[lane] % scene_.waveSize,
                    .origin = event.operation.origin,
                    .thread = static_cast<uint16_t>(scene_.threadOf(event.wave, lane)),
                    .handling = Handling::Computed,
                    .token = tokenFor({++tokens_})};
  });
  registers_.taint(event.wave, result, taints);
}

FindingRecord Uninitialized::describe(const LaneTaint& taint) const {
  const FindingPlace place = scene_.place(taint.origin, taint.thread);
  if (taint.bytes == 0) {
    FindingRecord record = scene_.finding(
        fmt::format("this shuffle reads lane {}, which takes no part in it", taint.address),
        {place});
    record.finding.kind = FindingKind::BarrierDivergence;
    return record;
  }
  const Diagnosis diagnosis = bounds_.locate(taint.space, taint.address, taint.bytes);
  FindingRecord record = scene_.finding(
      fmt::format("{}-byte read of uninitialised memory {}", taint.bytes, diagnosis.where),
      {place});
  record.finding.kind = FindingKind::Uninitialized;
  diagnosis.addHistory(record);
  return record;
}

void Uninitialized::report(const LaneTaint& taint, const engine::Event& event, unsigned lane,
                           const char* use) {
  const FindingKind kind = taint.source != 0  ? sources_[taint.source].finding.kind
                           : taint.bytes == 0 ? FindingKind::BarrierDivergence
                                              : FindingKind::Uninitialized;
  scene_.report({kind, taint.origin, taint.source}, 1, [&] {
    FindingRecord record = taint.source != 0 ? sources_[taint.source] : describe(taint);
    std::vector<FindingPlace>& places = record.finding.locations;
    const auto add = [&](const FindingPlace& place) {
      if (place.line != places[0].line || place.file != places[0].file || place.line == 0)
        places.push_back(place);
    };
    if (taint.source != 0 && taint.space != Space::Local)
      add(scene_.place(taint.origin, taint.thread, "a copy of the value is read here"));
    add(scene_.place(event.operation.origin, scene_.threadOf(event.wave, lane), use));
    return record;
  });
}

}  // namespace lockstep::check
