// The API of one 16-bit format. cuda_fp16.h and cuda_bf16.h each include this, having defined:
//
//   __One, __Two          the types of a value and a pair
//   __OneRaw, __TwoRaw    their plain counterparts
//   __Other               the type of the other format
//   __Format              the format's description
//   __NAME(before, after) an identifier with the format's name in the middle
//   __NAMES(a, b, c)      one with the name in two places
//
// and, unless the program has turned them off, __CONVERSIONS, __ONE_OPERATORS and __TWO_OPERATORS.
// __BUILT_IN may name the compiler's own type, which then converts both ways.

#define __API __LOCKSTEP_HOST_DEVICE

// clang-format off
#include "types.inc"
#include "conversions.inc"
#include "arithmetic.inc"
#include "comparisons.inc"
#ifdef __LOCKSTEP_SINGLE_SOURCE__
#include "device_functions.inc"
#endif
// clang-format on

#undef __API
#undef __One
#undef __Two
#undef __OneRaw
#undef __TwoRaw
#undef __Other
#undef __BUILT_IN
#undef __Format
#undef __NAME
#undef __NAMES
#undef __CONVERSIONS
#undef __ONE_OPERATORS
#undef __TWO_OPERATORS
