#include <algorithm>
#include <cctype>

#include "support/text.h"
#include "tools/profile/instruction_facts.h"

namespace lockstep::profile {
namespace {

using Role = ResultFacts::Role;

/// As in "@%p1 ld.global.f32 %f1, [%rd1]".
class Spelling {
 public:
  explicit Spelling(std::string_view text) : guarded(text.starts_with('@')) {
    if (guarded) text = trim(text.substr(text.find_first_not_of("@! ")));
    if (guarded) text = trim(text.substr(std::min(text.find(' '), text.size())));
    const size_t end = std::min(text.find_first_of(" ({[%"), text.size());
    words_ = split(text.substr(0, end), '.');
    operands = trim(text.substr(end));
    for (const std::string_view word : words_) {
      const bool isInteger =
          word.size() > 1 && contains("usb", word.substr(0, 1)) && std::isdigit(word[1]) != 0;
      if (isInteger || exponentOfType(word) != 0 || isOneOf(word, "tf32 e4m3x2 e5m2x2")) {
        types.push_back(word);
      }
    }
  }

  std::string_view name() const { return words_.front(); }
  bool is(std::string_view names) const { return isOneOf(name(), names); }
  bool has(std::string_view modifiers) const {
    return std::any_of(words_.begin() + 1, words_.end(),
                       [&](std::string_view word) { return isOneOf(word, modifiers); });
  }
  bool hasFloats() const { return std::ranges::any_of(types, exponentOfType); }
  uint64_t resultExponent() const { return types.empty() ? 0 : exponentOfType(types.front()); }

  /// The product of the extents in "m16n8k16".
  uint32_t shapeVolume() const {
    for (const std::string_view word : words_) {
      const size_t n = word.find('n');
      const size_t k = word.find('k');
      if (!word.starts_with('m') || k == std::string_view::npos || n > k) continue;
      const auto extent = [&](size_t from, size_t to) {
        return parseInteger<uint32_t>(word.substr(from + 1, to - from - 1)).value_or(0);
      };
      return extent(0, n) * extent(n, k) * extent(k, word.size());
    }
    return 0;
  }

  bool guarded;
  std::string_view operands;
  std::vector<std::string_view> types;

 private:
  std::vector<std::string_view> words_;
};

uint64_t InstructionMix::* kindOf(const Spelling& in) {
  if (in.is("bra brx call ret exit trap brkpt")) return &InstructionMix::control;
  if (in.is("bar barrier mbarrier membar fence nanosleep griddepcontrol pmevent") ||
      in.has("commit_group wait_group wait_all mbarrier")) {
    return &InstructionMix::wait;
  }
  if (in.is("mma") || in.has("mma")) return &InstructionMix::matrix;
  // Parameters are operands on hardware, not accesses.
  if (in.has("param param::entry param::func")) return &InstructionMix::integer;
  if (in.is("ld ldu st atom red cp ldmatrix stmatrix wmma prefetch prefetchu applypriority discard "
            "tex tld4 txq suld sust sured suq")) {
    return &InstructionMix::memory;
  }
  if (in.is("shfl vote match redux elect activemask movmatrix")) return &InstructionMix::crossLane;
  if (!in.hasFloats() || in.is("mov selp slct")) return &InstructionMix::integer;
  return in.is("div rcp sqrt rsqrt sin cos lg2 ex2 tanh") ? &InstructionMix::special
                                                          : &InstructionMix::floating;
}

/// From the PTX manual's notes on each instruction.
std::string_view errorBoundOf(const Spelling& in) {
  if (!in.has("approx full")) return {};
  const uint64_t format = in.resultExponent();
  if (format == kDoubleExponent && in.has("ftz")) return "20 bits of the fraction";
  if (format == kHalfExponent) return in.is("ex2") ? "2^-9.9 relative" : "2^-10.987 absolute";
  if (format == kBfloatExponent) return in.is("ex2") ? "2^-7 relative" : "2^-8 absolute";
  if (format == kDoubleExponent) return "not documented";
  if (in.is("rcp")) return "1 ULP";
  if (in.is("div ex2")) return "2 ULP";
  if (in.is("sqrt")) return "2^-23 relative";
  if (in.is("rsqrt")) return "2^-22.9 relative";
  if (in.is("sin cos")) return "2^-20.5 absolute within 2 pi";
  return in.is("lg2") ? "2^-22 relative, or absolute from 0.5 to 2" : "2^-11 relative";
}

void countFlops(const Spelling& in, InstructionFacts& facts) {
  const uint64_t format = in.resultExponent();
  if (format == 0) return;
  if (facts.kind == &InstructionMix::matrix) {
    // Each pair of quads makes a product of its own in this one shape.
    const bool fourProducts = in.has("m8n8k4") && format != kDoubleExponent;
    facts.precision = &Counters::matrixFlops;
    facts.flops = 2 * in.shapeVolume() * (fourProducts ? 4 : 1);
    return;
  }
  facts.precision = precisionOf(format);
  if (facts.kind == &InstructionMix::special || in.is("add sub mul")) facts.flops = 1;
  if (in.is("fma mad")) facts.flops = 2;
  if (in.types.front().ends_with("x2")) facts.flops *= 2;
}

uint64_t exponentOfUnusualConstant(std::string_view operands) {
  for (const std::string_view start : {"0f7F8", "0fFF8", "0f7FC", "0f7FF"}) {
    if (contains(operands, start)) return kSingleExponent;
  }
  return contains(operands, "0d7FF") || contains(operands, "0dFFF") ? kDoubleExponent : 0;
}

ResultFacts resultOf(const Spelling& in, const InstructionFacts& facts) {
  if (in.is("selp slct")) return {Role::Chooses, exponentOfUnusualConstant(in.operands)};
  if (in.is("mov xor abs neg copysign min max")) return {Role::Carries};
  const bool computes = facts.flops != 0 || in.is("cvt");
  return {Role::Other, computes ? in.resultExponent() : 0};
}

}  // namespace

InstructionFacts ptxFacts(std::string_view text) {
  const Spelling in(text);
  InstructionFacts facts{.kind = kindOf(in), .errorBound = errorBoundOf(in)};
  const bool callsIndirectly = in.is("call") && (in.operands.starts_with('%') ||
                                                 contains(replaceAll(in.operands, " ", ""), "),%"));
  if (in.is("brx") || callsIndirectly || (in.guarded && in.is("bra call ret exit"))) {
    facts.branch = InstructionFacts::Branch::ByLane;
  }
  facts.constantLoad = in.is("ld") && in.has("const");
  facts.texture = in.is("tex tld4 txq suld sust sured suq");
  facts.movesMatrix = in.is("ldmatrix stmatrix wmma");
  facts.hints = {
      .deviceScope = in.has("cg cv volatile L1::no_allocate") ||
                     (in.has("relaxed acquire") && !in.has("cta cluster")),
      .streaming = in.has("cs lu L1::evict_first L2::evict_first"),
  };
  countFlops(in, facts);
  facts.results.fill(resultOf(in, facts));
  return facts;
}

}  // namespace lockstep::profile
