// hipRAND's host API, over whichever cuRAND goes with the driver.
#include <curand.h>
#include <hiprand/hiprand.h>

#include <bit>

#include "support/conversions.h"

namespace lockstep {

/// Handles, and enumerations that both number alike.
template <class To, class From>
  requires(!std::is_convertible_v<From, To>)
struct Conversion<To, From> {
  static To of(From value) {
    constexpr int kShift = int{HIPRAND_RNG_PSEUDO_DEFAULT} - CURAND_RNG_PSEUDO_DEFAULT;
    if constexpr (std::is_same_v<To, curandRngType_t>) {
      return value == HIPRAND_RNG_PSEUDO_PHILOX4_32_10 ? CURAND_RNG_PSEUDO_PHILOX4_32_10
             : value == HIPRAND_RNG_PSEUDO_MRG32K3A    ? CURAND_RNG_PSEUDO_MRG32K3A
             : value == HIPRAND_RNG_PSEUDO_MTGP32      ? CURAND_RNG_PSEUDO_MTGP32
             : value == HIPRAND_RNG_PSEUDO_MT19937     ? CURAND_RNG_PSEUDO_MT19937
                                                       : static_cast<To>(value - kShift);
    } else if constexpr (std::is_pointer_v<To>) {
      return reinterpret_cast<To>(value);
    } else {
      return std::bit_cast<To>(value);
    }
  }
};

}  // namespace lockstep

using lockstep::as;  // NOLINT(misc-unused-using-decls): the made functions use it

#include <hip_rand.inc>
