// For the functions that the build makes: each passes its arguments from one API to its twin.
#pragma once

namespace lockstep {

/// To be specialised for the types that differ. Its result lasts until the call returns.
template <class To, class From>
struct Conversion {
  static To of(From value) { return value; }
};

template <class To, class From>
auto as(From value) {
  return Conversion<To, From>::of(value);
}

}  // namespace lockstep
