// User objects: things of the program's that live as long as it, or some graph, refers to them.
#pragma once

#include "interfaces/driver/driver.h"
#include "interfaces/driver/graphs/objects.h"

namespace lockstep::driver {

/// Some references to one object. A copy holds as many again.
class UserObjectReferences {
 public:
  /// Takes over references that exist already.
  UserObjectReferences(std::shared_ptr<UserObject> object, uint64_t count)
      : object_(std::move(object)), count_(count) {}
  UserObjectReferences(const UserObjectReferences& other);
  UserObjectReferences(UserObjectReferences&& other) noexcept
      : object_(std::move(other.object_)), count_(std::exchange(other.count_, 0)) {}
  UserObjectReferences& operator=(UserObjectReferences other) noexcept;
  ~UserObjectReferences() { release(count_); }

  const UserObject* object() const { return object_.get(); }
  uint64_t count() const { return count_; }

  void takeOver(uint64_t count) { count_ += count; }
  void release(uint64_t count);

 private:
  std::shared_ptr<UserObject> object_;
  uint64_t count_;
};

}  // namespace lockstep::driver
