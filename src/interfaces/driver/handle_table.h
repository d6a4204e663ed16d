#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "interfaces/driver/api_error.h"

namespace lockstep::driver {

/// Owns the objects behind one kind of handle, so that a stale or wild handle is an error and not
/// a crash. Any thread may use it. Objects are destroyed outside its lock.
template <class Handle, class Object, CUresult kInvalid = CUDA_ERROR_INVALID_HANDLE>
class HandleTable {
 public:
  using Pointer = std::shared_ptr<Object>;

  static Handle handleOf(const Object& object) {
    return reinterpret_cast<Handle>(const_cast<Object*>(&object));
  }

  Handle add(const Pointer& object) {
    const Handle handle = handleOf(*object);
    addAs(handle, object);
    return handle;
  }

  /// Keeps the object that `handle` has already, if any.
  void addAs(Handle handle, const Pointer& object) {
    const std::scoped_lock lock(mutex_);
    objects_.try_emplace(handle, object);
  }

  /// Null if there is none.
  Pointer find(Handle handle) const {
    const std::scoped_lock lock(mutex_);
    const auto found = objects_.find(handle);
    return found != objects_.end() ? found->second : nullptr;
  }

  Pointer get(Handle handle) const {
    Pointer object = find(handle);
    require(object != nullptr, kInvalid);
    return object;
  }

  /// Null if there is none.
  Pointer removeIfPresent(Handle handle) {
    const std::scoped_lock lock(mutex_);
    auto entry = objects_.extract(handle);
    return entry.empty() ? nullptr : std::move(entry.mapped());
  }

  Pointer remove(Handle handle) {
    Pointer object = removeIfPresent(handle);
    require(object != nullptr, kInvalid);
    return object;
  }

  template <class Predicate>
  std::vector<Pointer> removeIf(Predicate matches) {
    std::vector<Pointer> removed;
    const std::scoped_lock lock(mutex_);
    std::erase_if(objects_, [&](const auto& entry) {
      if (!matches(*entry.second)) return false;
      removed.push_back(entry.second);
      return true;
    });
    return removed;
  }

  std::vector<Handle> handlesOf(const Object& wanted) const {
    std::vector<Handle> handles;
    const std::scoped_lock lock(mutex_);
    for (const auto& [handle, object] : objects_) {
      if (object.get() == &wanted) handles.push_back(handle);
    }
    return handles;
  }

  std::vector<Pointer> all() const {
    std::vector<Pointer> objects;
    const std::scoped_lock lock(mutex_);
    objects.reserve(objects_.size());
    for (const auto& [handle, object] : objects_) objects.push_back(object);
    return objects;
  }

 private:
  mutable std::mutex mutex_;
  std::unordered_map<Handle, Pointer> objects_;
};

}  // namespace lockstep::driver
