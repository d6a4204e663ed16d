// The C library functions that compilers call by name: clang for <cmath>'s overloads and complex
// arithmetic, rustc for slices.
#include "library.h"
#include "lockstep/device/math_library.h"

using __lockstep::size_t;
using __lockstep::u8;

#define FROM_LIBRARY(R, name, parameters, arguments) \
  EXPORT R name parameters { return __lockstep_##name arguments; }
#define FROM_BUILT_IN(R, name, parameters, arguments)             \
  EXPORT R name parameters { return __builtin_##name arguments; } \
  EXPORT R __lockstep_##name parameters { return __builtin_##name arguments; }
__LOCKSTEP_BOTH_PRECISIONS(__LOCKSTEP_BUILT_IN_MATH, FROM_BUILT_IN)
__LOCKSTEP_BOTH_PRECISIONS(__LOCKSTEP_REPLACEABLE_MATH, FROM_LIBRARY)
__LOCKSTEP_BOTH_PRECISIONS(__LOCKSTEP_LIBRARY_MATH, FROM_LIBRARY)

EXPORT int memcmp(const void* first, const void* second, size_t size) {
  auto *a = static_cast<const u8*>(first), *b = static_cast<const u8*>(second);
  for (size_t i = 0; i < size; ++i) {
    if (a[i] != b[i]) return a[i] - b[i];
  }
  return 0;
}

EXPORT int bcmp(const void* first, const void* second, size_t size) {
  return memcmp(first, second, size);
}

EXPORT size_t strlen(const char* text) {
  size_t length = 0;
  while (text[length]) ++length;
  return length;
}

EXPORT void __cxa_pure_virtual() { __builtin_trap(); }
EXPORT void __cxa_deleted_virtual() { __builtin_trap(); }
