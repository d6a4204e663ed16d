// How the entry points of the driver and runtime APIs check their arguments. The two APIs number
// their errors alike.
#pragma once

#include <span>
#include <string>
#include <type_traits>

namespace lockstep::c_api {

constexpr int kInvalidValue = 1;

struct ApiError {
  int code;
  std::string why = {};  ///< For a tool, where the code alone would not tell.
  bool isTold = false;   ///< The tool knows already.
};

/// Whether it is that of a kernel, which every later call then returns.
constexpr bool isKernelFault(int code) {
  constexpr int kIllegalAddress = 700, kTimeout = 702, kAssert = 710, kStackError = 714,
                kLaunchFailure = 719;
  return code == kIllegalAddress || code == kTimeout || code == kAssert ||
         (code >= kStackError && code <= kLaunchFailure);
}

inline void require(bool condition, int otherwise = kInvalidValue) {
  if (!condition) throw ApiError{otherwise};
}

/// What a pointer parameter points at. It must not be null.
template <class Value>
Value& deref(Value* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

/// What a pair of parameters describe. The pointer may be null only if the count is 0.
template <class Value>
std::span<Value> listOf(Value* first, size_t count) {
  require(first != nullptr || count == 0);
  return {first, count};
}

/// For results that the caller may decline with a null pointer.
template <class Value>
void storeIfWanted(Value* pointer, std::type_identity_t<Value> value) {
  if (pointer != nullptr) *pointer = value;
}

}  // namespace lockstep::c_api
