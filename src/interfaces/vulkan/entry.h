// The habits of Vulkan's C interface.
#pragma once

#include <vulkan/vk_icd.h>
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

namespace lockstep::vulkan {

struct Failure {
  VkResult result;
};

/// Says on standard error that it is not supported, and throws.
[[noreturn]] void refuse(std::string_view what);

/// Turns exceptions into results.
VkResult attempt(const std::function<VkResult()>& body) noexcept;

/// The loader owns the first word of these objects.
struct Dispatchable {
  VK_LOADER_DATA loaderData{ICD_LOADER_MAGIC};
};

/// A handle is the address of its object, which the program owns from here to destroy().
template <class Object, class Make>
VkResult create(Object** handle, Make make) {
  *handle = nullptr;
  return attempt([&] {
    *handle = std::unique_ptr<Object>(new Object(make())).release();
    return VK_SUCCESS;
  });
}

template <class Object>
void destroy(Object* handle) {
  const std::unique_ptr<Object> owner(handle);
}

template <class Structure>
const Structure* findInChain(const void* next, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(next);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<const Structure*>(link);
}

template <class Structure>
Structure* findOutput(void* next, VkStructureType type) {
  return const_cast<Structure*>(findInChain<Structure>(next, type));
}

/// Gives the number of items, or as many as there is room for.
template <class Out, class Items, class Assign>
VkResult enumerate(const Items& items, uint32_t* count, Out* out, Assign assign) {
  const auto all = static_cast<uint32_t>(std::size(items));
  *count = out == nullptr ? all : std::min(*count, all);
  for (uint32_t index = 0; out != nullptr && index < *count; ++index)
    assign(out[index], items[index]);
  return *count < all ? VK_INCOMPLETE : VK_SUCCESS;
}

template <class Out, class Items>
VkResult enumerate(const Items& items, uint32_t* count, Out* out) {
  return enumerate(items, count, out, [](Out& to, const Out& from) { to = from; });
}

}  // namespace lockstep::vulkan
