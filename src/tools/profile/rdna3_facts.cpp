#include <algorithm>

#include "support/text.h"
#include "tools/profile/instruction_facts.h"

namespace lockstep::profile {
namespace {

using Branch = InstructionFacts::Branch;
using Role = ResultFacts::Role;

/// As in "v_fma_f32 v0, v1, v2, v0", or one half of a VOPD pair.
class Spelling {
 public:
  explicit Spelling(std::string_view text)
      : name(text.substr(0, text.find(' '))),
        operands(trim(text.substr(name.size()))),
        words_(split(name, '_')) {
    std::erase_if(words_, [](std::string_view word) { return word == "dual" || word == "pk"; });
  }

  bool startsWith(std::string_view starts) const {
    return std::ranges::any_of(split(starts, ' '),
                               [&](std::string_view start) { return name.starts_with(start); });
  }
  /// The word after "v_", "v_dual_" or "v_pk_".
  bool does(std::string_view verbs) const { return words_.size() > 1 && isOneOf(words_[1], verbs); }
  bool hasFlag(std::string_view flag) const { return isOneOf(flag, operands); }
  bool hasFloats() const { return std::ranges::any_of(words_, exponentOfType); }

  /// A name gives its result's type first.
  uint64_t resultExponent() const {
    for (const std::string_view word : words_) {
      if (isOneOf(word, "u8 i16 u16 i32 u32 b32")) return 0;
      if (const uint64_t exponent = exponentOfType(word)) return exponent;
    }
    return 0;
  }

  std::string_view name;
  std::string_view operands;

 private:
  std::vector<std::string_view> words_;
};

uint64_t InstructionMix::* kindOf(const Spelling& in) {
  if (in.startsWith("s_wait s_delay_alu s_clause s_nop s_sleep s_barrier s_setprio s_set_inst "
                    "s_dcache s_icache s_gl1 buffer_gl v_nop ds_nop")) {
    return &InstructionMix::wait;
  }
  if (in.startsWith("s_branch s_cbranch s_setpc s_swappc s_call s_endpgm s_trap s_sendmsg")) {
    return &InstructionMix::control;
  }
  if (in.startsWith("ds_permute ds_bpermute ds_swizzle v_readlane v_readfirstlane v_writelane "
                    "v_permlane v_mov_b32_dpp v_mov_b32_e64_dpp")) {
    return &InstructionMix::crossLane;
  }
  if (in.startsWith("s_load s_buffer_load ds_ global_ flat_ scratch_ buffer_")) {
    return &InstructionMix::memory;
  }
  if (in.does("wmma")) return &InstructionMix::matrix;
  if (!in.hasFloats()) return &InstructionMix::integer;
  return in.does("rcp rsq sqrt exp log sin cos") ? &InstructionMix::special
                                                 : &InstructionMix::floating;
}

/// Going from an `if` to its `else`, or restoring the mask, is no new branch.
Branch branchOf(const Spelling& in) {
  if (in.startsWith("s_cbranch_scc s_cbranch_vcc")) return Branch::Uniform;
  if (in.startsWith("v_cmpx s_and_saveexec s_and_not0_wrexec s_and_not1_wrexec")) {
    return Branch::ByMask;
  }
  if (!in.operands.starts_with("exec")) return Branch::None;
  if (in.startsWith("s_mov_b")) return Branch::MaybeByMask;
  const std::vector<std::string_view> operands = split(in.operands, ',');
  const auto isExec = [&](size_t index) {
    return index < operands.size() && trim(operands[index]).starts_with("exec");
  };
  const bool narrows = (in.startsWith("s_and_b") && (isExec(1) || isExec(2))) ||
                       (in.startsWith("s_and_not1_b") && isExec(1));
  return narrows ? Branch::ByMask : Branch::None;
}

/// From the notes on each instruction in the RDNA3 manual.
std::string_view errorBoundOf(const Spelling& in) {
  const uint64_t format = in.resultExponent();
  if (in.does("sin cos") || in.startsWith("v_rcp_iflag")) return "not documented";
  if (format == kDoubleExponent) return "2^29 ULP";
  return format == kSingleExponent ? "1 ULP" : "0.51 ULP";
}

uint32_t flopsOf(const Spelling& in) {
  if (!in.hasFloats()) return 0;
  if (in.does("wmma")) return 2 * 16 * 16 * 16;
  if (in.does("dot2 dot2acc")) return 4;
  const uint32_t elements = in.startsWith("v_pk_") ? 2 : 1;
  if (in.does("fma fmac fmaak fmamk") || in.startsWith("v_div_fmas")) return 2 * elements;
  return in.does("add sub subrev mul rcp rsq sqrt exp log sin cos") ? elements : 0;
}

uint64_t exponentOfUnusualConstant(std::string_view operands) {
  for (const std::string_view constant : {"0x7f800000", "0xff800000", "0x7fc00000", "0xffc00000"}) {
    if (contains(operands, constant)) return kSingleExponent;
  }
  for (const std::string_view constant : {"0x7ff00000", "0xfff00000", "0x7ff80000"}) {
    if (contains(operands, constant)) return kDoubleExponent >> 32;
  }
  return 0;
}

ResultFacts resultOf(const Spelling& in) {
  if (in.does("cndmask")) return {Role::Chooses, exponentOfUnusualConstant(in.operands)};
  if (in.does("mov xor bfi min max")) return {Role::Carries};
  if (in.startsWith("v_div_scale")) return {Role::Scales, in.resultExponent()};
  if (in.startsWith("v_div_fixup")) return {Role::Chooses, in.resultExponent()};
  const bool computes = flopsOf(in) != 0 || in.does("cvt ldexp");
  return {Role::Other, computes ? in.resultExponent() : 0};
}

}  // namespace

InstructionFacts rdna3Facts(std::string_view text) {
  constexpr std::string_view kPairing = " :: ";
  const size_t pairing = text.find(kPairing);
  const Spelling in(text.substr(0, pairing));
  InstructionFacts facts{
      .kind = kindOf(in),
      .scalar = in.startsWith("s_ buffer_gl"),
      .branch = branchOf(in),
      .constantLoad = in.startsWith("s_load s_buffer_load"),
      .hints = {in.hasFlag("glc"), in.hasFlag("slc"), in.hasFlag("dlc")},
  };
  if (!in.startsWith("v_")) return facts;

  facts.flops = flopsOf(in);
  facts.precision = in.does("wmma") ? &Counters::matrixFlops : precisionOf(in.resultExponent());
  if (facts.kind == &InstructionMix::special) facts.errorBound = errorBoundOf(in);
  facts.results.fill(resultOf(in));
  if (pairing == std::string_view::npos) return facts;

  const Spelling second(text.substr(pairing + kPairing.size()));
  if (second.hasFloats()) facts.kind = &InstructionMix::floating;
  facts.flops += flopsOf(second);
  facts.precision = &Counters::singleFlops;
  facts.results[1] = resultOf(second);
  return facts;
}

}  // namespace lockstep::profile
