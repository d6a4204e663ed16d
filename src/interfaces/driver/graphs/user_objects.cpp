#include "interfaces/driver/graphs/user_objects.h"

#include <algorithm>
#include <climits>

#include "interfaces/driver/graphs/graphs.h"
#include "interfaces/driver/graphs/objects.h"

namespace lockstep::driver {

struct UserObject {
  device::Device& device;
  void* data;
  CUhostFn destroy;
  std::atomic<uint64_t> references;  ///< The program's and the graphs'.
  std::atomic<uint64_t> ofProgram;
};

namespace {

void requireCount(unsigned count) { require(count != 0 && count <= INT_MAX); }

/// The caller now answers for them.
void takeFromProgram(UserObject& object, unsigned count) {
  uint64_t held = object.ofProgram;
  do {
    require(held >= count);
  } while (!object.ofProgram.compare_exchange_weak(held, held - count));
}

UserObjectReferences& referencesIn(Graph& graph, const std::shared_ptr<UserObject>& object) {
  auto& held = graph.resources.objects;
  std::erase_if(held, [](const UserObjectReferences& some) { return some.count() == 0; });
  const auto found = std::ranges::find(held, object.get(), &UserObjectReferences::object);
  return found != held.end() ? *found : held.emplace_back(object, 0);
}

}  // namespace

UserObjectReferences::UserObjectReferences(const UserObjectReferences& other)
    : object_(other.object_), count_(other.count_) {
  if (count_ != 0) object_->references += count_;
}

UserObjectReferences& UserObjectReferences::operator=(UserObjectReferences other) noexcept {
  std::swap(object_, other.object_);
  std::swap(count_, other.count_);
  return *this;
}

// The destructor runs on the thread for host functions, since the caller may hold locks it needs.
void UserObjectReferences::release(uint64_t count) {
  count_ -= count;
  if (count == 0 || object_->references.fetch_sub(count) != count) return;
  auto& state = lasting<GraphObjects>();
  state.userObjects.removeIfPresent(state.userObjects.handleOf(*object_));
  const auto destroy = [object = object_] { object->destroy(object->data); };
  object_->device.scheduler().submit(device::makeAction(destroy, engine::WorkKind::HostFunction),
                                     {});
}

extern "C" {

CUresult cuUserObjectCreate(CUuserObject* object, void* data, CUhostFn destroy, unsigned count,
                            unsigned flags) {
  return guarded([&] {
    require(object != nullptr && destroy != nullptr && flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    requireCount(count);
    *object = graphObjects().userObjects.add(
        std::make_shared<UserObject>(theDevice(), data, destroy, count, count));
  });
}

CUresult cuUserObjectRetain(CUuserObject handle, unsigned count) {
  return guarded([&] {
    const std::shared_ptr<UserObject> object = graphObjects().userObjects.get(handle);
    requireCount(count);
    object->references += count;
    object->ofProgram += count;
  });
}

CUresult cuUserObjectRelease(CUuserObject handle, unsigned count) {
  return guarded([&] {
    const std::shared_ptr<UserObject> object = graphObjects().userObjects.get(handle);
    requireCount(count);
    takeFromProgram(*object, count);
    UserObjectReferences(object, count).release(count);
  });
}

CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject handle, unsigned count,
                                 unsigned flags) {
  return guarded([&] {
    const std::shared_ptr<UserObject> object = graphObjects().userObjects.get(handle);
    requireCount(count);
    require(flags <= CU_GRAPH_USER_OBJECT_MOVE);
    UserObjectReferences& held = referencesIn(*graphObjects().graphs.get(graph), object);
    if (flags == CU_GRAPH_USER_OBJECT_MOVE) {
      takeFromProgram(*object, count);
    } else {
      object->references += count;
    }
    held.takeOver(count);
  });
}

CUresult cuGraphReleaseUserObject(CUgraph graph, CUuserObject object, unsigned count) {
  return guarded([&] {
    requireCount(count);
    UserObjectReferences& held =
        referencesIn(*graphObjects().graphs.get(graph), graphObjects().userObjects.get(object));
    require(count <= held.count());
    held.release(count);
  });
}

}  // extern "C"
}  // namespace lockstep::driver
