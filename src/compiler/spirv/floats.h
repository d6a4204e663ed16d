// Arithmetic that follows the entry point's float controls, and the instruction's decorations.
#pragma once

#include "compiler/spirv/translation.h"

namespace lockstep::compiler::spirv {

class Real {
 public:
  Real(Translation& t, Scalar value) : t_(&t), value_(std::move(value)) {}

  operator const Scalar&() const { return value_; }
  Kind kind() const { return value_.kind; }
  /// A constant of the same kind.
  Real like(double value) const { return {*t_, real(kind(), value)}; }

  Real operator+(const Real& other) const { return arithmetic("add", {*this, other}); }
  Real operator-(const Real& other) const { return arithmetic("sub", {*this, other}); }
  Real operator*(const Real& other) const { return arithmetic("mul", {*this, other}); }
  Real operator/(const Real& other) const { return arithmetic("div", {*this, other}); }
  Real operator+(double other) const { return *this + like(other); }
  Real operator*(double other) const { return *this * like(other); }
  Real operator-() const;
  Real fusedWith(const Real& factor, const Real& addend) const {
    return arithmetic("fma", {*this, factor, addend});
  }

  /// One of LLVM's intrinsics.
  Real apply(std::string_view name) const;
  Real apply(std::string_view name, const Real& other) const;
  /// With a predicate of fcmp.
  Scalar is(std::string_view predicate, const Real& other) const;
  Real unless(const Scalar& condition, const Real& instead) const;
  Real convert(Kind to) const;

 private:
  Real arithmetic(std::string_view name, Scalars operands) const;

  Translation* t_;
  Scalar value_;
};

using Reals = std::vector<Real>;

Reals realsOf(Translation& t, const Scalars& leaves);
inline Scalars scalarsOf(const Reals& reals) { return {reals.begin(), reals.end()}; }
Real dot(const Reals& a, const Reals& b);

/// Out of range, it gives some value.
Scalar toInteger(Builder& code, const Scalar& x, Kind to, bool isSigned);

}  // namespace lockstep::compiler::spirv
