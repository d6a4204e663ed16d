// From the chapter "Microcode Formats" of each manual.
#include "isa/amdgpu/decode/encodings.h"

#include <span>

#include "support/bits.h"

namespace lockstep::amdgpu {
namespace {

using enum Format;
using F = Fields;

struct Prefix {
  uint32_t bits;
  unsigned width;
  Format format;
};

/// The field gets `width` bits from `offset`, shifted left and added to `base`. Several rows for
/// one field add up.
struct Placement {
  unsigned Fields::* field;
  unsigned offset;
  unsigned width;
  unsigned shift = 0;
  unsigned base = 0;
  bool isSigned = false;
  bool isOptional = false;
};

constexpr Placement vgpr(unsigned Fields::* field, unsigned offset) {
  return {field, offset, 8, 0, kFirstVgpr};
}
constexpr Placement signedOffset(unsigned offset, unsigned width) {
  return {.field = &F::offset, .offset = offset, .width = width, .isSigned = true};
}
constexpr Placement optional(Placement placement) {
  placement.isOptional = true;
  return placement;
}

using Layout = std::vector<Placement>;

struct Encodings {
  std::vector<Prefix> prefixes;
  unsigned segmentBit;  ///< Where Flat, Scratch and Global differ.
  std::vector<std::pair<Format, Layout>> formats;
  std::vector<std::pair<Role, Layout>> immediates;
  // These count from the start of the DPP word.
  Layout dpp8;
  Layout dpp16;
  Layout dpp16Signs;  ///< For the formats that have none of their own.
};

Layout operator+(Layout first, const Layout& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Encodings gfx11() {
  const Layout scalar{{&F::ssrc0, 0, 8}, {&F::ssrc1, 8, 8}, {&F::sdst, 16, 7}};
  const Layout immediate{{&F::simm16, 0, 16}, {&F::sdst, 16, 7}};
  const Layout shortVector{{&F::src0, 0, 9}, vgpr(&F::src1, 9), {&F::vdst, 17, 8}};
  const Layout longVector{
      {&F::vdst, 0, 8}, {&F::clamp, 15, 1}, {&F::src0, 32, 9}, {&F::neg, 61, 3}};
  const Layout flat{{&F::dlc, 13, 1},    {&F::glc, 14, 1},    {&F::slc, 15, 1},
                    vgpr(&F::vaddr, 32), vgpr(&F::vdata, 40), {&F::sbase, 48, 7},
                    {&F::offen, 55, 1},  {&F::vdst, 56, 8}};
  const Layout bufferCaches{{&F::slc, 12, 1}, {&F::dlc, 13, 1}, {&F::glc, 14, 1}};
  const Layout hardwareRegister{{&F::id, 0, 6}, {&F::firstBit, 6, 5}, {&F::lastBit, 11, 5}};
  // clang-format off
  return {
      .prefixes = {
          {0b101111101, 9, Sop1}, {0b101111110, 9, Sopc}, {0b101111111, 9, Sopp}, {0b1011, 4, Sopk},
          {0b10, 2, Sop2}, {0b111101, 6, Smem}, {0b0111111, 7, Vop1}, {0b0111110, 7, Vopc},
          {0b0, 1, Vop2}, {0b110101, 6, Vop3}, {0b11001100, 8, Vop3p}, {0b110010, 6, Vopd},
          {0b110110, 6, Ds}, {0b110111, 6, Flat}, {0b111000, 6, Mubuf}, {0b111010, 6, Mtbuf},
          {0b111100, 6, Mimg}},
      .segmentBit = 16,
      .formats = {
          {Sop1, scalar}, {Sop2, scalar}, {Sopc, scalar}, {Sopk, immediate}, {Sopp, immediate},
          {Smem, {{&F::sbase, 0, 6, 1}, {&F::sdst, 6, 7}, {&F::dlc, 13, 1}, {&F::glc, 14, 1},
                  signedOffset(32, 21), {&F::soffset, 57, 7}}},
          {Vop1, shortVector}, {Vop2, shortVector}, {Vopc, shortVector},
          {Vop3, longVector + Layout{{&F::abs, 8, 3}, {&F::sdst, 8, 7}, {&F::opsel, 11, 4},
                                     optional({&F::src1, 41, 9}), optional({&F::src2, 50, 9}),
                                     {&F::omod, 59, 2}}},
          {Vop3p, longVector + Layout{{&F::negHi, 8, 3}, {&F::opsel, 11, 3}, {&F::opselHi, 14, 1, 2},
                                      {&F::src1, 41, 9}, {&F::src2, 50, 9}, {&F::opselHi, 59, 2}}},
          {Vopd, {{&F::src0, 0, 9}, optional(vgpr(&F::src1, 9)), {&F::src0Y, 32, 9},
                  optional(vgpr(&F::src1Y, 41)), {&F::vdstY, 49, 7, 1}, {&F::vdst, 56, 8}}},
          {Ds, {{&F::offset, 0, 16}, {&F::offset0, 0, 8}, {&F::offset1, 8, 8}, {&F::gds, 17, 1},
                optional(vgpr(&F::vaddr, 32)), optional(vgpr(&F::vdata, 40)),
                optional(vgpr(&F::vdata1, 48)), optional({&F::vdst, 56, 8})}},
          {Flat, flat + Layout{{&F::offset, 0, 12}}},
          {Scratch, flat + Layout{signedOffset(0, 13)}},
          {Global, flat + Layout{signedOffset(0, 13)}},
          {Mubuf, bufferCaches + Layout{{&F::offset, 0, 12}, vgpr(&F::vaddr, 32), vgpr(&F::vdata, 40),
                                        {&F::vdst, 40, 8}, {&F::sbase, 48, 5, 2}, {&F::tfe, 53, 1},
                                        {&F::offen, 54, 1}, {&F::idxen, 55, 1}, {&F::soffset, 56, 8}}},
          {Mtbuf, bufferCaches}, {Mimg, bufferCaches}},
      .immediates = {
          {Role::Wait, {{&F::scalarCount, 4, 6}, {&F::loadCount, 10, 6}}},
          {Role::WaitForLoads, {{&F::loadCount, 0, 6}}},
          {Role::WaitForScalars, {{&F::scalarCount, 0, 6}}},
          {Role::WaitForStores, {{&F::storeCount, 0, 6}}},
          {Role::WaitForDependencies, {{&F::vectorAluCount, 12, 4}}},
          {Role::Delay, {{&F::delay0, 0, 4}, {&F::delaySkip, 4, 3}, {&F::delay1, 7, 4}}},
          {Role::Clause, {{&F::count, 0, 6}}}, {Role::Nop, {{&F::count, 0, 4}}},
          {Role::GetRegister, hardwareRegister}, {Role::SetRegister, hardwareRegister},
          {Role::SetMode, {{&F::id, 0, 4}}}, {Role::SendMessage, {{&F::id, 0, 8}}},
          {Role::Trap, {{&F::id, 0, 8}}}},
      .dpp8 = {vgpr(&F::dppSource, 0), {&F::dppControl, 8, 24}},
      .dpp16 = {vgpr(&F::dppSource, 0), {&F::dppControl, 8, 9}, {&F::fetchInactive, 18, 1},
                {&F::boundControl, 19, 1}, {&F::bankMask, 24, 4}, {&F::rowMask, 28, 4}},
      .dpp16Signs = {{&F::neg, 20, 1}, {&F::abs, 21, 1}, {&F::neg, 22, 1, 1}, {&F::abs, 23, 1, 1}},
  };
  // clang-format on
}

template <class Key>
void replace(std::vector<std::pair<Key, Layout>>& rows,
             const std::vector<std::pair<Key, Layout>>& others) {
  rows.insert(rows.begin(), others.begin(), others.end());
}

// The others say how they differ from that. An earlier row hides a later one.
// clang-format off
Encodings gfx12() {
  Encodings all = gfx11();
  all.prefixes.insert(all.prefixes.begin(), {{0b111011, 6, Flat}, {0b110001, 6, Mubuf},
                                             {0b110100, 6, Mimg}, {0b111001, 6, Mimg}});
  all.segmentBit = 24;
  const Layout vector{{&F::scope, 50, 2}, {&F::hint, 52, 3}, vgpr(&F::vaddr, 64), signedOffset(72, 24)};
  const Layout flat = vector + Layout{{&F::sbase, 0, 7}, {&F::vdst, 32, 8}, {&F::offen, 49, 1},
                                      vgpr(&F::vdata, 55)};
  replace(all.formats, {
      {Smem, {{&F::sbase, 0, 6, 1}, {&F::sdst, 6, 7}, {&F::scope, 21, 2}, {&F::hint, 23, 2},
              signedOffset(32, 24), {&F::soffset, 57, 7}}},
      {Flat, flat}, {Scratch, flat}, {Global, flat},
      {Mubuf, vector + Layout{{&F::soffset, 0, 7}, {&F::tfe, 22, 1}, vgpr(&F::vdata, 32),
                              {&F::vdst, 32, 8}, {&F::sbase, 41, 7}, {&F::offen, 62, 1},
                              {&F::idxen, 63, 1}}},
      {Mimg, {}}});
  replace(all.immediates, {
      {Role::WaitForScalars, {{&F::scalarCount, 0, 5}}},
      {Role::WaitForShared, {{&F::sharedCount, 0, 6}}},
      {Role::WaitForLoadsAndShared, {{&F::sharedCount, 0, 6}, {&F::loadCount, 8, 6}}},
      {Role::WaitForStoresAndShared, {{&F::sharedCount, 0, 6}, {&F::storeCount, 8, 6}}}});
  return all;
}

Encodings gfx10() {
  Encodings all = gfx11();
  all.segmentBit = 14;
  const Layout flat{{&F::dlc, 12, 1}, {&F::glc, 16, 1}, {&F::slc, 17, 1}, vgpr(&F::vaddr, 32),
                    vgpr(&F::vdata, 40), {&F::sbase, 48, 7}, {&F::vdst, 56, 8}, signedOffset(0, 12)};
  replace(all.formats, {
      {Smem, {{&F::sbase, 0, 6, 1}, {&F::sdst, 6, 7}, {&F::dlc, 14, 1}, {&F::glc, 16, 1},
              signedOffset(32, 21), {&F::soffset, 57, 7}}},
      {Flat, flat}, {Scratch, flat}, {Global, flat},
      {Mubuf, {{&F::glc, 14, 1}, {&F::dlc, 15, 1}, {&F::slc, 54, 1}}}});
  replace(all.immediates, {
      {Role::Wait, {{&F::loadCount, 0, 4}, {&F::loadCount, 14, 2, 4}, {&F::scalarCount, 8, 6}}}});
  return all;
}

/// CDNA3's. The other chips of gfx9, which are only inspected, have other cache bits.
Encodings gfx9() {
  Encodings all = gfx11();
  all.prefixes.insert(all.prefixes.begin(), {{0b110000, 6, Smem}, {0b110100111, 9, Vop3p},
                                             {0b110100, 6, Vop3}});
  all.segmentBit = 14;
  const auto inAgprs = [](unsigned bit) {
    return Layout{{&F::vdata, bit, 1, 8}, {&F::vdata1, bit, 1, 8}, {&F::vdst, bit, 1, 8}};
  };
  const Layout flat = inAgprs(55) + Layout{{&F::offen, 13, 1}, {&F::scope, 16, 1}, {&F::hint, 17, 1},
                                           {&F::scope, 25, 1, 1}, vgpr(&F::vaddr, 32),
                                           vgpr(&F::vdata, 40), {&F::sbase, 48, 7}, {&F::vdst, 56, 8}};
  replace(all.formats, {
      {Smem, {{&F::sbase, 0, 6, 1}, {&F::sdst, 6, 7}, {&F::scope, 16, 1}, signedOffset(32, 21),
              {&F::soffset, 57, 7}}},
      {Ds, inAgprs(25) + Layout{{&F::offset, 0, 16}, {&F::offset0, 0, 8}, {&F::offset1, 8, 8},
                                {&F::gds, 16, 1}, optional(vgpr(&F::vaddr, 32)),
                                optional(vgpr(&F::vdata, 40)), optional(vgpr(&F::vdata1, 48)),
                                optional({&F::vdst, 56, 8})}},
      {Flat, flat + Layout{{&F::offset, 0, 12}}},
      {Scratch, flat + Layout{signedOffset(0, 13)}},
      {Global, flat + Layout{signedOffset(0, 13)}},
      {Mubuf, inAgprs(55) + Layout{{&F::offset, 0, 12}, {&F::offen, 12, 1}, {&F::idxen, 13, 1},
                                   {&F::scope, 14, 2}, {&F::toLds, 16, 1}, {&F::hint, 17, 1},
                                   vgpr(&F::vaddr, 32), vgpr(&F::vdata, 40), {&F::vdst, 40, 8},
                                   {&F::sbase, 48, 5, 2}, {&F::soffset, 56, 8}}},
      {Mtbuf, {}}, {Mimg, {}}});
  replace(all.immediates, {
      {Role::Wait, {{&F::loadCount, 0, 4}, {&F::loadCount, 14, 2, 4}, {&F::scalarCount, 8, 4}}}});
  return all;
}

/// These count from the start of the SDWA word.
constexpr Placement kSdwaSources[] = {
    {&F::select0, 16, 3}, {&F::signExtend, 19, 1}, {&F::neg, 20, 1}, {&F::abs, 21, 1},
    {&F::select1, 24, 3}, {&F::signExtend, 27, 1, 1}, {&F::neg, 28, 1, 1}, {&F::abs, 29, 1, 1}};
constexpr Placement kSdwaResult[] = {
    {&F::selectDestination, 8, 3}, {&F::unusedBits, 11, 2}, {&F::clamp, 13, 1}, {&F::omod, 14, 2}};
// clang-format on

const Encodings& encodingsOf(Generation generation) {
  // Never destroyed: a program may launch a kernel from a static destructor.
  static const auto& all = *new std::array{gfx9(), gfx10(), gfx11(), gfx12()};
  return all.at(static_cast<size_t>(generation) - static_cast<size_t>(Generation::Gfx9));
}

template <class Key>
std::span<const Placement> layoutFor(const std::vector<std::pair<Key, Layout>>& rows, Key key) {
  const auto row = std::ranges::find(rows, key, &std::pair<Key, Layout>::first);
  return row != rows.end() ? row->second : std::span<const Placement>();
}

/// No field spans two words.
void extract(std::span<const Placement> layout, std::span<const uint32_t> words, Fields& fields) {
  for (const Placement& each : layout) {
    const uint64_t bits = words[each.offset / 32] >> each.offset % 32 & lowBits(each.width);
    fields.*each.field +=
        each.base + ((each.isSigned ? signExtend(bits, each.width) : bits) << each.shift);
  }
}

void extractSdwa(const Instruction& instruction, Fields& fields) {
  const auto word = std::span(instruction.words).subspan(1);
  const auto has = [&](unsigned bit) { return (word[0] >> bit & 1) != 0; };
  fields.isSdwa = true;
  extract(kSdwaSources, word, fields);
  fields.src0 = (word[0] & 0xff) + (has(23) ? 0 : kFirstVgpr);
  if (has(31)) fields.src1 -= kFirstVgpr;
  if (instruction.format != Vopc) return extract(kSdwaResult, word, fields);
  fields.vdst = has(15) ? word[0] >> 8 & 0x7f : kVcc;
}

/// gfx942's lower scope bit, and RDNA4's lowest hint bit, make an atomic return the old value.
void settleCacheBits(const Instruction& instruction, Fields& fields) {
  const bool isNewer = instruction.generation == Generation::Gfx12;
  const bool isAtomic = instruction.traits.access == Traits::Access::Atomic;
  const unsigned returns = (isNewer ? fields.hint : fields.scope) & 1;
  fields.glc |= isAtomic ? returns : std::min(fields.scope, 1U);
  fields.slc |= isNewer && isAtomic ? fields.hint >> 1 & 1 : fields.hint == 1 ? 1 : 0;
}

void extractDpp(const Encodings& encodings, const Instruction& instruction, Fields& fields) {
  fields.dpp = fields.src0 == 233   ? Dpp::Eight
               : fields.src0 == 234 ? Dpp::EightFetchingInactive
               : fields.src0 == 250 ? Dpp::Sixteen
                                    : Dpp::None;
  if (fields.dpp == Dpp::None) return;
  const bool isShort = instruction.format < Vop3;
  const auto word = std::span(instruction.words).subspan(isShort ? 1 : 2);
  extract(fields.dpp == Dpp::Sixteen ? encodings.dpp16 : encodings.dpp8, word, fields);
  if (fields.dpp == Dpp::Sixteen && isShort) extract(encodings.dpp16Signs, word, fields);
}

}  // namespace

Format formatOf(Generation generation, uint32_t firstWord) {
  static constexpr Format kSegments[] = {Flat, Scratch, Global, Illegal};
  for (const auto& [bits, width, format] : encodingsOf(generation).prefixes) {
    if (firstWord >> (32 - width) != bits) continue;
    return format == Flat ? kSegments[firstWord >> encodingsOf(generation).segmentBit & 3] : format;
  }
  return Graphics;
}

std::vector<uint64_t> optionalFields(Generation generation, Format format) {
  std::vector<uint64_t> masks;
  for (const Placement& each : layoutFor(encodingsOf(generation).formats, format)) {
    if (each.isOptional) masks.push_back(lowBits(each.width) << each.offset);
  }
  return masks;
}

Fields fieldsOf(const Instruction& instruction) {
  constexpr unsigned kAddressOff = 0x7f, kSdwaMarker = 249;
  const Generation generation = instruction.generation;
  const Encodings& encodings = encodingsOf(generation);
  const Format format = instruction.format;
  Fields fields{.literal = instruction.words[instruction.size / 4 - 1]};
  extract(layoutFor(encodings.formats, format), instruction.words, fields);
  extract(layoutFor(encodings.immediates, instruction.traits.role), instruction.words, fields);
  if (format >= Vop1 && format <= Vop3p) extractDpp(encodings, instruction, fields);
  if (format >= Vop1 && format <= Vopc && fields.src0 == kSdwaMarker &&
      generation < Generation::Gfx11)
    extractSdwa(instruction, fields);
  settleCacheBits(instruction, fields);
  // Of a pair's destinations, one is even and one odd.
  if (format == Vopd) fields.vdstY |= ~fields.vdst & 1;
  if (format >= Flat && format <= Global && fields.sbase == kAddressOff) fields.sbase = kNull;
  return fields;
}

}  // namespace lockstep::amdgpu
