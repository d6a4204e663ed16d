#include "isa/amdgpu/lift/division_finder.h"

#include <algorithm>

#include "isa/amdgpu/lift/packed.h"

namespace lockstep::amdgpu {
namespace {

constexpr unsigned kOne = 242;

bool isStep(const Traits& traits) {
  return traits.role >= Role::DivideScale && traits.role <= Role::FusedMultiplyAdd;
}

/// It changes the active lanes, the mode, or registers that it does not name.
bool spoilsEverything(const Instruction& in) {
  return in.is(Role::IndexedMove) || in.is(Role::Swap) || in.is(Role::SetMode) ||
         in.is(Role::SetRegister) || in.writes(kExec) || in.writes(kExec + 1);
}

Value divide(Wave& w, const Operands& v) { return w.binary(Opcode::FDiv, v.c, v.b); }

}  // namespace

bool DivisionFinder::completesDivision(const Instruction& in) {
  completed_ = false;
  results_.clear();
  if (in.format == Format::Vopd) {
    for (const DualHalf& half : decodeDual(in)) {
      if (isStep(half.operation.traits)) follow(in, half.operation.traits, half.fields);
    }
  } else if (isStep(in.traits)) {
    follow(in, in.traits, decodeWithoutDpp(in, vectorRow(in.name)));
  } else if (in.is(Role::Move) && in.fields.ssrc0 < kFirstTrapTemporary) {
    results_.emplace_back(in.fields.sdst, inRegister(in.fields.ssrc0));
    if (in.traits.bits == 64)
      results_.emplace_back(in.fields.sdst + 1, inRegister(in.fields.ssrc0 + 1));
  }
  for (const RegisterOperand& operand : in.registers) {
    for (unsigned at = 0; operand.written && at < operand.count; ++at)
      registers_.erase(operand.first + at);
  }
  for (const auto& [code, value] : results_) registers_[code] = value;
  if (spoilsEverything(in)) registers_.clear();
  return completed_;
}

DivisionFinder::Term DivisionFinder::term(Kind kind, std::array<Term, 4> operands) {
  return terms_.try_emplace({kind, operands}, fresh()).first->second;
}

DivisionFinder::Term DivisionFinder::product(Kind kind, Term a, Term b, Term addend, Term flag) {
  const Term sign = (a ^ b) & 1;
  return term(kind, {std::min(a, b) & ~Term{1}, (std::max(a, b) & ~Term{1}) | sign, addend, flag});
}

DivisionFinder::Term DivisionFinder::inRegister(unsigned code) {
  return registers_.try_emplace(code, fresh()).first->second;
}

DivisionFinder::Term DivisionFinder::operand(const Instruction& in, const VectorSource& source,
                                             bool isWide) {
  const unsigned code = source.code;
  const bool isInlineFloat = code >= 240 && code <= 248;
  Term value = fresh();
  if (source.absolute) return value;
  if (code == kLiteral) {
    value = term(Kind::Literal, {in.fields.literal});
  } else if (inlineInteger(code) || isInlineFloat) {
    value = term(Kind::Constant, {code});
  } else if (code < kFirstTrapTemporary || code >= kFirstVgpr) {
    value = inRegister(code);
    if (isWide && inRegister(code + 1) != term(Kind::High, {value})) {
      value = term(Kind::Pair, {value, inRegister(code + 1)});
    }
  }
  return value ^ Term{source.negate};
}

void DivisionFinder::follow(const Instruction& in, const Traits& traits,
                            const VectorFields& fields) {
  const bool isWide = traits.facts.results[0].exponent == ir::kDoubleExponent;
  const auto source = [&](size_t index) { return operand(in, fields.sources[index], isWide); };
  if (traits.role == Role::DivideFixup) {
    completed_ = source(0) == quotient(source(2), source(1), isWide);
    return;
  }
  if (fields.clamp || fields.outputScale != 0) return;
  Term result = 0;
  if (traits.role == Role::DivideScale) {
    result = term(Kind::Scale, {source(0), source(1), source(2), Term{isWide}});
    noteResult(fields.maskDestination, term(Kind::Flag, {result}), hasWideMasks_);
  } else if (traits.role == Role::DivideFmas) {
    result =
        product(Kind::Fmas, source(0), source(1), source(2), operand(in, {kVcc}, hasWideMasks_));
  } else if (traits.role == Role::Reciprocal) {
    result = term(Kind::Rcp, {source(0)});
  } else {
    result = traits.role == Role::Multiply ? product(Kind::Mul, source(0), source(1))
                                           : product(Kind::Fma, source(0), source(1), source(2));
  }
  noteResult(fields.destination, result, isWide);
}

void DivisionFinder::noteResult(unsigned code, Term value, bool isWide) {
  results_.emplace_back(code, value);
  if (isWide) results_.emplace_back(code + 1, term(Kind::High, {value}));
}

/// What LLVM's sequence gives to v_div_fixup.
DivisionFinder::Term DivisionFinder::quotient(Term numerator, Term denominator, bool isWide) {
  const Term d = term(Kind::Scale, {denominator, denominator, numerator, Term{isWide}});
  const Term n = term(Kind::Scale, {numerator, denominator, numerator, Term{isWide}});
  const auto remainder = [&](Term whole, Term guess) {
    return product(Kind::Fma, d ^ 1, guess, whole);
  };
  Term inverse = term(Kind::Rcp, {d});
  for (int step = 0; step < (isWide ? 2 : 1); ++step) {
    inverse =
        product(Kind::Fma, remainder(term(Kind::Constant, {kOne}), inverse), inverse, inverse);
  }
  Term guess = product(Kind::Mul, n, inverse);
  if (!isWide) guess = product(Kind::Fma, remainder(n, guess), inverse, guess);
  return product(Kind::Fmas, remainder(n, guess), inverse, guess, term(Kind::Flag, {n}));
}

bool liftAsDivision(Wave& w, const Instruction& in) {
  const VectorRow& fixup = vectorRow(in.name);
  const unsigned shift = fixup.result.bits == 32 ? 0 : 2;
  const uint32_t keepsDenormals = 3U << (kKeepInputDenormals + shift);
  const uint32_t matters = keepsDenormals | 3U << (kRounding + shift);
  const KnownMode mode = w.knownMode();
  if ((mode.known & matters) != matters || (mode.bits & matters) != keepsDenormals) return false;
  liftVector(w, in, {"", fixup.result, fixup.sources, divide});
  return true;
}

}  // namespace lockstep::amdgpu
