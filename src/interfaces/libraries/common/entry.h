// How the entry points of a stand-in library report failures.
#pragma once

#include <array>
#include <new>

#include "interfaces/libraries/common/virtual_gpu.h"
#include "support/c_api.h"
#include "support/messages.h"

namespace lockstep::libraries {

using c_api::ApiError;

/// A library's codes for what can go wrong in any of them.
template <class Status>
struct Statuses {
  const char* library;
  Status invalid;
  Status outOfMemory;
  Status deviceFailed;
  Status unsupported;

  void require(bool condition) const { c_api::require(condition, invalid); }

  template <class Value>
  Value& deref(Value* pointer) const {
    require(pointer != nullptr);
    return *pointer;
  }

  /// Says on standard error that `feature` is missing.
  Status lacks(std::string_view feature) const {
    note("error: the stand-in for {} does not support {}", library, feature);
    return unsupported;
  }

  [[noreturn]] void refuse(std::string_view feature) const { throw ApiError{lacks(feature)}; }

  template <class Body>
  Status guarded(Body body) const noexcept {
    try {
      body();
      return Status{};
    } catch (const ApiError& error) {
      return static_cast<Status>(error.code);
    } catch (const DriverFailure&) {
      return deviceFailed;
    } catch (const std::bad_alloc&) {
      return outOfMemory;
    } catch (const std::exception& error) {
      noteError(error);
      return deviceFailed;
    }
  }
};

/// `property` is a libraryPropertyType, and `version` has its major, minor and patch numbers.
template <class Status>
Status giveProperty(const Statuses<Status>& statuses, unsigned property, std::array<int, 3> version,
                    int* value) {
  return statuses.guarded([&] {
    statuses.require(property < version.size());
    statuses.deref(value) = version[property];
  });
}

}  // namespace lockstep::libraries

/// Defines one of the library's functions that the stand-in lacks, so that programs still load.
#define LOCKSTEP_UNSUPPORTED(statuses, name) \
  extern "C" __LOCKSTEP_API int name() { return (statuses).lacks(#name); }
