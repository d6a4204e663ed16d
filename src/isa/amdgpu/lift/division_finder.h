// Compilers divide with about ten instructions, which together round correctly. This follows the
// values in registers along straight-line code, so that the last of them can be one division. The
// others are still lifted, and an engine drops them if nothing else reads their results.
#pragma once

#include <map>

#include "isa/amdgpu/lift/vector_operation.h"

namespace lockstep::amdgpu {

class DivisionFinder {
 public:
  explicit DivisionFinder(unsigned lanes) : hasWideMasks_(lanes == 64) {}

  /// Takes each instruction in turn. Whether it is the v_div_fixup of a whole sequence.
  bool completesDivision(const Instruction& in);

 private:
  /// Equal terms are equal values. The lowest bit negates.
  using Term = uint64_t;
  enum class Kind : uint8_t { Constant, Literal, High, Pair, Scale, Flag, Rcp, Mul, Fma, Fmas };

  Term term(Kind kind, std::array<Term, 4> operands);
  Term product(Kind kind, Term a, Term b, Term addend = 0, Term flag = 0);
  Term fresh() { return next_ += 2; }
  Term inRegister(unsigned code);
  Term operand(const Instruction& in, const VectorSource& source, bool isWide);
  void noteResult(unsigned code, Term value, bool isWide);
  void follow(const Instruction& in, const Traits& traits, const VectorFields& fields);
  Term quotient(Term numerator, Term denominator, bool isWide);

  bool hasWideMasks_;
  Term next_ = 0;
  bool completed_ = false;
  std::map<std::pair<Kind, std::array<Term, 4>>, Term> terms_;
  std::map<unsigned, Term> registers_;
  std::vector<std::pair<unsigned, Term>> results_;  ///< Of the current instruction.
};

/// For a v_div_fixup that completes a division. Whether the mode allowed lifting it as one.
bool liftAsDivision(Wave& w, const Instruction& in);

}  // namespace lockstep::amdgpu
