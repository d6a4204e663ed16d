// Numbers of high precision, from MPFR.
#pragma once

#include <mpfr.h>

#include <type_traits>

// Far more bits than a double, so rounding it once more is as good as rounding the exact value.
class Real {
 public:
  Real(double value = 0) {
    mpfr_init2(value_, 128);
    mpfr_set_d(value_, value, MPFR_RNDN);
  }
  Real(const Real& other) : Real() { *this = other; }
  Real& operator=(const Real& other) {
    mpfr_set(value_, other.value_, MPFR_RNDN);
    return *this;
  }
  ~Real() { mpfr_clear(value_); }

  operator mpfr_ptr() { return value_; }
  operator mpfr_srcptr() const { return value_; }

  template <class T>
  T to() const {
    return std::is_same_v<T, float> ? mpfr_get_flt(value_, MPFR_RNDN)
                                    : mpfr_get_d(value_, MPFR_RNDN);
  }

 private:
  mpfr_t value_;
};

template <class Function, class... Arguments>
Real call(Function function, const Arguments&... arguments) {
  Real result;
  function(result, arguments..., MPFR_RNDN);
  return result;
}

inline Real operator+(const Real& x, const Real& y) { return call(mpfr_add, x, y); }
inline Real operator-(const Real& x, const Real& y) { return call(mpfr_sub, x, y); }
inline Real operator*(const Real& x, const Real& y) { return call(mpfr_mul, x, y); }
inline Real operator/(const Real& x, const Real& y) { return call(mpfr_div, x, y); }
